"""Years that were mistyped, and periods of decades."""

from netroas.pipeline import files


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
