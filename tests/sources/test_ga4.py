import msgspec
import pytest

from netroas.records import Traffic
from netroas.support.errors import BadRecordError, PassingError
from tests.fakes.ga4 import FakeGa4
from tests.fakes.google_auth import error
from tests.sources.days import DAY, answer_first, data_pages, edit_pages, only
from tests.sources.reading import Run, read, source_for


@pytest.fixture
def ga4():
    with FakeGa4() as fake:
        fake.visit(DAY, 130, purchases=2)
        yield fake


def test_visits_are_read_in_the_propertys_own_zone(ga4):
    ga4.timezone = "Europe/Lisbon"
    assert read(ga4, account=555) == [
        Traffic(
            day=DAY,
            timezone="Europe/Lisbon",
            sessions=130,
            engaged_sessions=65,
            purchases=2,
            utm_source="fb",
            utm_medium="cpc",
            utm_campaign="Course",
        )
    ]


def test_every_page_is_read_and_empty_days_are_still_days(ga4):
    for number in range(7):
        ga4.visit(DAY, 1, campaign=f"C{number}")
    assert [len(raw.payload["rows"]) for raw in Run(ga4, 10).raws].count(0) == 10
    assert sum(row.sessions for row in read(ga4)) == 137


def test_placeholders_are_no_campaign_and_add_up(ga4):
    ga4.visit(DAY, 4, source="google", medium="organic", campaign="(organic)")
    ga4.visit(DAY, 6, source="google", medium="organic", campaign="(not set)")
    assert {row.utm_campaign: row.sessions for row in read(ga4)} == {"Course": 130, None: 10}


def test_the_row_that_ga4_merged_belongs_to_the_day_though_it_has_no_date(ga4):
    ga4.most_rows = 1
    ga4.visit(DAY, 8, campaign="Rare")
    ga4.visit(DAY, 3, campaign="Rarer")
    run = Run(ga4, 10)
    assert {(row.day, row.utm_source): row.sessions for row in run.records} == {
        (DAY, "fb"): 130,
        (DAY, "(other)"): 11,
    }
    assert run.source.warnings == ['GA4 merged some sources and campaigns into "(other)".']


def test_a_bad_row_is_rejected_and_the_day_loads(ga4):
    ga4.visit(DAY, 4, source="google")
    edit_pages(ga4, lambda p: "rows" in p and p["rows"][0]["metricValues"][0].update(value="?"))
    records = read(ga4)
    assert len(only(BadRecordError, records)) == 1
    assert [row.sessions for row in only(Traffic, records)] == [4]


def test_fewer_rows_than_counted_is_an_error(ga4):
    edit_pages(ga4, lambda page: page.pop("rows", None))
    with pytest.raises(PassingError, match="fewer rows"):
        read(ga4)


def test_thresholding_and_sampling_warn_once_each(ga4):
    assert Run(ga4, 10).source.warnings == []
    ga4.metadata = {"subjectToThresholding": True, "samplingMetadatas": [{"samplesReadCount": "1"}]}
    thresholding, sampling = Run(ga4, 10).source.warnings
    assert "thresholding" in thresholding
    assert "sample" in sampling


def test_a_server_error_is_tried_again_only_twice(ga4):
    answer_first(ga4, *[error(503, "UNAVAILABLE")] * 5)
    with pytest.raises(PassingError):
        read(ga4)
    assert len(data_pages(ga4)) == 3


def test_a_data_streams_id_is_a_configuration_error(ga4):
    with pytest.raises(msgspec.ValidationError, match="not the G- id"):
        source_for(ga4, account="G-12AB34")
