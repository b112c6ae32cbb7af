"""Years that were mistyped, and periods of decades."""

from netroas.pipeline import files
from tests.bad_days.limits import SALES


def test_spend_spread_over_too_many_days_is_refused_before_any_is_stored(duck_shop):
    rows = "\n".join(["campaign,spend", *(f"c{n},10" for n in range(5000))])
    run = duck_shop.attempt(rows, first_day="2006-01-01", last_day="2025-12-31")
    assert "36,525,000 lines of spend, past the limit of 2 million" in run["error"]


def test_progress_moves_on_with_each_batch_of_spread_rows(duck_shop, monkeypatch):
    monkeypatch.setattr(files, "_BATCH_ROWS", 40)
    path, done = duck_shop.file("campaign,spend\n" + "A,1\n" * 12), []
    days = {"first_day": "2026-03-01", "last_day": "2026-03-10"}
    duck_shop.project.import_files(path, **days, progress=lambda _, rows, __: done.append(rows))
    assert (done, duck_shop.total()["spend"]) == ([0, 2, 4, 12], "12.00")


def test_a_mistyped_year_is_named_and_makes_no_decades_of_empty_rows(shop):
    shop.load(f"{SALES},customer\na,paid,1,2026-03-01,ana\nb,paid,2,2026-03-03,bia")
    before = shop.report("rfm", by="customer")["rows"]
    run = shop.load(f"{SALES},customer\nslip,paid,4,2096-03-02,ana")
    assert "still to come, up to 2096-03-02" in run["warnings"][0]
    assert "trace slip" in shop.warnings(last_day="2026-03-31")["future_dates"]
    assert shop.report("rfm", by="customer")["rows"] == before

    days = {"2026-03-01": "1.00", "2026-03-02": "0.00", "2026-03-03": "2.00", "2096-03-02": "4.00"}
    assert shop.column("net_revenue", by="day") == days
    ever = {"first_day": "1980-01-01", "last_day": "2096-03-02"}
    assert shop.column("net_revenue", key="id", name="statement", by="day", **ever) == days
    shop.configure('costs.expense = [{name = "Rent", per_month = 1, since = 2026-03-01}]')
    assert shop.report("statement")["rows"][-1]["expenses"] == "0.00"


def test_spend_leads_and_rates_in_the_future_are_named_too(duck_shop):
    texts = {
        "ads": "day,campaign,spend\n2096-03-01,A,1\n2096-03-02,A,0",
        "list": "email,created_at\nana@example.com,2096-03-01",
        "rates": "day,currency,rate\n2096-03-01,USD,5",
    }
    for source, text in texts.items():
        assert "still to come" in duck_shop.load(text, source=source)["warnings"][-1]
    found = [w["message"] for w in duck_shop.report()["warnings"] if w["code"] == "future_dates"]
    assert [message.split(".")[0] for message in found] == [
        f"1 record of {name} is dated in the future, on 2096-03-01"
        for name in ("USD", "ads", "list")
    ]
