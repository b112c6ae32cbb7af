"""What an earlier netroas misread is mended on upgrade, or says how to mend it."""

from contextlib import contextmanager
from unittest.mock import patch

import polars as pl
import pytest

from netroas.sources import layouts
from netroas.sources.ads.google.export import GoogleExport
from netroas.sources.tables.sales import SalesLayout
from tests.fakes.server import ago
from tests.fakes.stripe import FakeStripe
from tests.files.test_ads import AD_GROUPS
from tests.history.reading import misreading


@contextmanager
def earlier_netroas(shop, *faults):
    for fault in faults:
        fault.start()
    try:
        yield
        with shop.session(write=True) as session:
            session.run("delete from control.editions where name = 'reading'")
    finally:
        patch.stopall()


def test_raw_records_are_read_again_unasked(shop):
    with earlier_netroas(shop, misreading(SalesLayout, amount=pl.col("amount") * 2)):
        shop.load("payment_id,status,amount,created_at\np1,paid,50,2026-03-05")
        assert shop.total()["net_revenue"] == "100.00"
    assert (shop.total()["net_revenue"], shop.warnings()) == ("50.00", {})


def test_a_file_whose_stored_rows_lack_something_warns_until_it_is_imported_again(shop):
    google = layouts.layouts()["google_ads"]
    faults = patch.object(google, "revision", 1), patch.object(GoogleExport, "review")
    with earlier_netroas(shop, *faults):
        shop.load(AD_GROUPS)
        shop.load("Day,Campaign,Impr.,Cost\n2026-04-01,Brand,1,7.00")
    assert shop.total()["spend"] == "57.00"
    assert "file-1.csv" in shop.warnings()["old_reading"]
    assert shop.warnings(first_day="2026-04-01") == {}
    shop.load(AD_GROUPS)
    assert (shop.total()["spend"], shop.warnings()) == ("87.50", {})


@pytest.mark.parametrize("source", [None, "pinterest"])
def test_a_file_that_was_taken_for_another_platforms_is_mended_by_importing_it_again(shop, source):
    text = "Date,Campaign name,Ad group name,Cost,Pin clicks\n2026-03-05,A,B,9,1"
    fault = patch("netroas.sources.ads.exports.is_of_another_platform", return_value=False)
    with earlier_netroas(shop, fault):
        shop.load(text, source=source)
    assert shop.column("spend", by="channel") == {"tiktok": "9.00"}
    assert list(shop.warnings()) == ["old_reading"]
    shop.load(text, source=source)
    assert (shop.column("spend", by="channel"), shop.warnings()) == ({None: "9.00"}, {})


def test_an_api_whose_payloads_lacked_something_is_read_again_whole(duck_shop):
    with FakeStripe() as stripe:
        duck_shop.connect(stripe, since=ago(300).date())
        stripe.sell(100, ago(250))
        with earlier_netroas(duck_shop):
            duck_shop.sync()
        assert list(duck_shop.warnings()) == ["old_reading"]
        assert duck_shop.sync()["rows_read"] == 1
    assert duck_shop.warnings() == {}
