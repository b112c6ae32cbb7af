import pytest

from netroas import UsageError
from netroas.pipeline import files

SALES = "payment_id,status,amount,created_at"
SPEND = "day,campaign,spend"
META_RANGE = "Reporting starts,Reporting ends,Campaign name,Amount spent (BRL)"


def test_a_bad_row_refuses_the_whole_file_even_in_a_later_batch(shop, monkeypatch):
    monkeypatch.setattr(files, "_BATCH_ROWS", 2)
    rows = ("a,pending,1", "b,paid,2", "c,sold,4", "a,paid,1")
    text = "\n".join([SALES, *(f"{row},2026-03-01" for row in rows)])
    refused = shop.attempt(text)
    for part in ("file-1.csv", "row 4", "status", "sold", "--skip-bad-rows"):
        assert part in refused["error"]
    assert shop.sql("select count(*) from bronze.records") == [(0,)]
    assert shop.project.status() == {"ok": True, "sources": []}

    run = shop.load(text, skip_bad_rows=True)
    assert (run["rows_read"], run["rows_written"], run["rows_rejected"]) == (4, 3, 1)
    assert shop.total()["net_revenue"] == "3.00"
    assert "row 4" in shop.failed_checks()["no_rejected_rows"]
    assert shop.attempt(text)["state"] == "failed"

    mended = shop.load(text.replace("sold", "paid"))
    assert (mended["rows_written"], shop.warnings(), shop.failed_checks()) == (1, {}, {})
    shop.project.undo(mended["id"])
    assert "rejected_rows" in shop.warnings()


def test_a_dry_run_shows_the_reading_and_stores_nothing(shop):
    run = shop.load(f"{SALES}\na,paid,1,2026-03-01", dry_run=True)
    assert (run["id"], run["rows_written"]) == (None, 1)
    assert run["understood"]["columns"]["amount"] == "amount"
    assert shop.sql("select count(*) from control.runs") == [(0,)]


def test_undo_leaves_the_rows_that_another_file_has_too(shop):
    first = shop.load(f"{SALES}\na,paid,1,2026-03-01\nb,paid,2,2026-03-01\nc,paid,4,2026-03-01")
    second = shop.load(
        f"{SALES}\nb,paid,2,2026-03-01\nc,refunded,4,2026-03-01\nd,paid,8,2026-03-01"
    )
    for _ in range(2):
        shop.project.undo(first["id"])
        assert shop.total()["net_revenue"] == "10.00"
    shop.project.undo(second["id"])
    assert shop.report()["rows"] == []
    assert shop.load(f"{SALES}\na,paid,1,2026-03-01")["rows_written"] == 1
    with pytest.raises(UsageError, match="not an import"):
        shop.project.undo(10**20)


def test_undo_folds_only_what_the_file_changed(shop):
    shop.load(f"{SALES}\na,paid,1,2026-03-01\nb,paid,2,2026-03-01")
    second = shop.load(f"{SALES}\na,paid,1,2026-03-01\nb,refunded,2,2026-03-01")
    shop.project.undo(second["id"])
    assert shop.total()["net_revenue"] == "3.00"
    rows = shop.sql("select payment_id, count(*) from silver.sales group by 1 order by 1")
    assert rows == [("a", 1), ("b", 3)]


def test_other_options_supersede_the_earlier_reading_until_they_are_undone(shop):
    text = f"{SALES}\na,paid,1.234,01/02/2026"
    assert shop.attempt(text)["settled_by"] == ["locale"]
    shop.load(text, locale="en-US")
    again = shop.load(text, locale="pt-BR")
    assert shop.column("net_revenue", by="day") == {"2026-02-01": "1234.00"}
    assert shop.load(text, locale="pt-BR")["rows_written"] == 0
    shop.project.undo(again["id"])
    assert shop.column("net_revenue", by="day") == {"2026-01-02": "1.23"}


def test_a_spend_file_replaces_the_rows_that_it_lists(shop):
    first = f"{SPEND}\n2026-03-01,A,100\n2026-03-02,A,3\n2026-03-02,A,3"
    shop.load(first)
    restated = shop.load(f"{SPEND}\n2026-03-01,A,120\n2026-03-02,A,6\n2026-03-03,B,1")
    assert restated["rows_written"] == 2
    assert shop.load(first)["rows_written"] == 0
    assert shop.total()["spend"] == "127.00"
    shop.load(f"{SPEND}\n2026-03-01,A,100")
    assert shop.total()["spend"] == "107.00"
    shop.project.undo(restated["id"])
    assert shop.total()["spend"] == "106.00"


def test_other_spend_on_a_files_days_stops_it(shop):
    shop.load(f"{SPEND}\n2026-03-01,A,100\n2026-03-01,B,50.50\n2026-03-02,B,1")
    filtered = f"{SPEND}\n2026-03-01,A,110"
    stopped = shop.attempt(filtered)
    for part in ("BRL 50.50", "--replace", "--keep", "--source"):
        assert part in stopped["error"]
    assert shop.total()["spend"] == "151.50"

    shop.load(filtered, overlap="keep")
    assert shop.column("spend") == {"A": "110.00", "B": "51.50"}
    replaced = shop.load(filtered, overlap="replace")
    assert shop.column("spend") == {"A": "110.00", "B": "1.00"}
    shop.project.undo(replaced["id"])
    assert shop.column("spend") == {"A": "110.00", "B": "51.50"}


def test_a_range_is_spread_and_a_report_that_cuts_it_says_so(shop):
    shop.load(f"{META_RANGE}\n2026-03-01,2026-03-03,A,100")
    assert (shop.total()["spend"], shop.warnings(), shop.warnings(by="month")) == ("100.00", {}, {})
    assert "estimated_spend" in shop.warnings(by="day")
    assert "estimated_spend" in shop.warnings(last_day="2026-03-02")

    shop.load(f"{META_RANGE}\n2026-03-01,2026-03-01,A,70")
    wider = f"{META_RANGE}\n2026-03-01,2026-03-04,A,200"
    assert "BRL 70.00" in shop.attempt(wider)["error"]
    shop.load(wider, overlap="keep")
    assert shop.total()["spend"] == "220.00"
    assert "BRL 150.00" in shop.warnings()["estimated_spend"]
    shop.load(wider, overlap="replace")
    assert (shop.total()["spend"], shop.warnings()) == ("200.00", {})


def test_a_second_gateway_with_the_same_ids_stops_the_import(shop):
    shop.load(f"{SALES}\n1,paid,10,2026-03-01\n2,paid,20,2026-03-01")
    shop.load(f"{SALES}\n1,paid,11,2026-03-01\n2,paid,20,2026-03-02")
    other = f"{SALES}\n1,paid,77,2026-04-01\n3,paid,5,2026-04-01"
    assert "BRL 77.00" in shop.attempt(other)["error"]
    shop.load(other, source="second")
    assert (shop.total()["net_revenue"], shop.failed_checks()) == ("113.00", {})


def test_an_export_goes_to_the_one_source_of_its_platform(shop):
    export = f"{META_RANGE}\n2026-03-01,2026-03-01,A,10"
    assert shop.load(export)["source"] == "meta"
    shop.load(export, source="second")
    assert "share 1 campaign-day," in shop.failed_checks()["double_counting"]
    assert shop.attempt(export)["settled_by"] == ["source"]
    google = "Campaign,Day,Currency code,Cost\nA,2026-03-01,BRL,9.00"
    assert "meta_ads" in shop.attempt(google, source="meta")["error"]


def test_a_database_refuses_another_project_and_older_code(shop):
    shop.configure('name = "first"')
    shop.load(f"{SALES}\na,paid,1,2026-03-01")
    shop.configure('name = "second"')
    with pytest.raises(UsageError, match="belongs to the project 'first'"):
        shop.report()
    shop.configure('name = "first"')
    with shop.session(write=True) as session:
        session.insert("control.migrations", version=9999)
    with pytest.raises(UsageError, match="newer netroas"):
        shop.attempt(f"{SALES}\nb,paid,1,2026-03-01")
