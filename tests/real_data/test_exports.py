"""Real exports with known totals."""

import csv
from decimal import Decimal

import pytest

from netroas.support.money import cents

pytestmark = pytest.mark.slow


def test_every_export_gives_its_true_total(new_shop, data):
    with (data / "exports/MANIFEST.tsv").open(encoding="utf-8") as manifest:
        exports = list(csv.DictReader(manifest, delimiter="\t"))
    assert exports
    for export in exports:
        shop = new_shop()
        shop.configure(f'currency = "{export["currency"]}"')
        days = {} if export["first_day"] else {"first_day": "2026-01-01", "last_day": "2026-01-31"}
        (run,) = shop.project.import_files(data / "exports" / export["file"], **days)["runs"]
        assert (run["error"], run["warnings"]) == (None, []), export["file"]
        assert shop.total()["spend"] == str(cents(Decimal(export["total_spend"]))), export["file"]
        assert shop.failed_checks() == {}


def test_the_cdnow_purchases_give_their_true_total(shop, data):
    shop.configure('currency = "USD"')
    shop.project.import_files(data / "cdnow/master.csv")
    assert (shop.total()["orders"], shop.total()["net_revenue"]) == (69_659, "2500315.63")
