import pytest

from netroas.reports.history.diff import LISTED
from netroas.reports.history.output import OUTPUTS
from netroas.support.errors import UsageError
from tests.history.reading import as_json
from tests.money.test_figures import COSTS
from tests.shop import Shop

SALES = """
    payment_id,status,amount,fee,currency,created_at,product,utm_campaign,customer
    a,paid,100.1234,0.07,USD,2026-03-01T10:00:00.250Z,Course,Promoção,ana@example.com
    É,refunded,50,,BRL,2026-03-02,,,
"""
FILES = (
    SALES,
    "day,campaign,channel,spend,clicks\n2026-03-01,Promoção,meta,10.12345678,3",
    "day,currency,rate\n2026-03-01,USD,5.4321987654",
)


def filled(shop, *files):
    shop.configure(COSTS)
    for text in files:
        shop.load(text)
    return shop


def counts(result):
    return result["rows_different"], result["rows_compared"]


def test_the_engines_agree_and_a_difference_is_named(tmp_path, new_database):
    duck = filled(Shop(tmp_path / "duck"), *FILES)
    server = filled(Shop(tmp_path / "server", new_database()), *reversed(FILES))
    assert duck.project.diff(server.folder) == {
        "rows_compared": 3,
        "rows_different": 0,
        "differences": [],
    }
    server.load(
        "payment_id,status,amount,created_at,fee\nÉ,refunded,50,,0.0001\nc,paid,1,2026-03-02,"
    )
    result = as_json(duck.project.diff(server.folder))
    assert counts(result) == (2, 4)
    added, changed = result["differences"]
    assert (added["before"], added["after"]["amount"]) == (None, "1.00")
    assert changed == {
        "table": "sales",
        "key": {"source": "files", "payment_id": "É"},
        "before": {"fees": "0.00"},
        "after": {"fees": "0.0001"},
    }


def test_every_column_of_the_public_views_is_compared(duck_shop):
    derived = {"orders": "counts_as_order", "is_spread": "spread_from"}
    with duck_shop.session() as session:
        for view in ("sales", "spend"):
            output = OUTPUTS[view]
            public = {derived.get(column, column) for column in session.columns(f"gold.{view}")}
            assert public <= {*output.keys, *output.texts, *output.amounts}


def test_a_project_with_no_database_is_empty_and_gets_none(duck_shop, unmigrated_shop):
    shop = unmigrated_shop
    rows = [f"p{n},paid,1,2026-03-01" for n in range(LISTED + 1)]
    duck_shop.load("\n".join(["payment_id,status,amount,created_at", *rows]))
    files = sorted(shop.folder.iterdir())
    result = duck_shop.project.diff(shop.folder)
    assert (*counts(result), len(result["differences"])) == (LISTED + 1, LISTED + 1, LISTED)
    assert sorted(shop.folder.iterdir()) == files
    with shop.project._warehouse() as warehouse, warehouse.reading_without_changes() as session:
        assert session is None


def test_it_goes_by_each_projects_settings_and_stores_none_of_them(tmp_path, head_start):
    own, other = (filled(Shop(tmp_path / name), *FILES) for name in ("own", "other"))
    other.configure('timezone = "Pacific/Kiritimati"')
    stored = (other.folder / "netroas.duckdb").read_bytes()
    differences = as_json(own.project.diff(other.folder))["differences"]
    assert differences[0]["after"] == {"day": "2026-03-02", "taxes": "0.00", "product_cost": "0.00"}
    assert differences[-1]["after"] == {"ad_tax": "0.00"}
    assert (other.folder / "netroas.duckdb").read_bytes() == stored


def test_two_projects_that_lead_to_one_database_are_refused(tmp_path, new_database):
    url = new_database()
    with pytest.raises(UsageError, match="the same database"):
        Shop(tmp_path / "own", url).project.diff(Shop(tmp_path / "other", url).folder)
