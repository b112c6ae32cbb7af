from decimal import Decimal

import pytest

from netroas.records import SearchStat
from netroas.sources.site import search_console
from netroas.support.errors import BadRecordError
from tests.fakes.google_auth import error
from tests.fakes.search_console import FakeSearchConsole
from tests.sources.days import DAY, answer_first, edit_pages, only
from tests.sources.reading import Run, read


@pytest.fixture
def console():
    with FakeSearchConsole() as fake:
        fake.search(DAY, 14)
        yield fake


def test_the_site_and_its_pages_keep_the_clicks_of_withheld_queries(console):
    console.search(DAY, 6, query=None)
    day = {"day": DAY, "timezone": "America/Los_Angeles", "position": Decimal("6.2")}
    assert read(console) == [
        SearchStat(**day, clicks=20, impressions=200),
        SearchStat(**day, clicks=14, impressions=140, query="bread course"),
        SearchStat(**day, clicks=20, impressions=200, page="https://example.com/"),
    ]


def test_every_page_is_read_and_a_day_at_the_row_cap_warns(console, monkeypatch):
    monkeypatch.setattr(search_console, "MOST_ROWS_A_DAY", 8)
    assert Run(console, 10).source.warnings == []
    for number in range(7):
        console.search(DAY, 1, query=f"query {number}")
    run = Run(console, 10)
    source, raws = run.source, run.raws
    assert sorted(len(raw.payload["query"]) for raw in raws) == [0] * 10 + [8]
    assert source.warnings == ["Search Console lists only a day's top 8 by query."]


def test_a_bad_row_is_rejected_and_the_day_loads(console):
    def edit(page):
        for row in page.get("rows", ()):
            if "bread course" in row["keys"]:
                row["clicks"] = "?"

    edit_pages(console, edit)
    records = read(console)
    assert (len(only(BadRecordError, records)), len(only(SearchStat, records))) == (1, 2)


@pytest.mark.parametrize(
    ("written", "site"),
    [
        ("example.com", "sc-domain:example.com"),
        ("https://example.com", "https://example.com/"),
        ("https://example.com/blog/", "https://example.com/blog/"),
    ],
)
def test_a_site_is_spelt_as_google_knows_it(console, written, site):
    console.site = site
    assert Run(console, 10, account=written).account.id == site


def test_a_spent_load_quota_is_waited_out(console):
    answer_first(console, error(403, "PERMISSION_DENIED", "Search Analytics load quota exceeded."))
    assert len(read(console)) == 3
