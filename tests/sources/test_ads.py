"""What holds for every ad platform."""

from datetime import timedelta
from decimal import Decimal

import msgspec
import pytest

from netroas.records import AccountTotal, Spend
from netroas.support.errors import SourceError
from tests.fakes.google_ads import FakeGoogleAds
from tests.fakes.meta_ads import FakeMetaAds
from tests.fakes.tiktok_ads import FakeTikTokAds
from tests.sources.days import DAY, only
from tests.sources.reading import Run, read, source_for


@pytest.fixture(params=[FakeMetaAds, FakeGoogleAds, FakeTikTokAds])
def fake(request):
    with request.param() as fake:
        yield fake


def test_an_ads_day_is_read_in_the_accounts_own_zone_and_currency(fake):
    fake.currency, fake.timezone = "USD", "America/New_York"
    fake.spend(DAY, "152.30", purchases=3, revenue=Decimal("591.5"))
    assert only(Spend, read(fake)) == [
        Spend(
            day=DAY,
            spend=Decimal("152.30"),
            currency="USD",
            timezone="America/New_York",
            channel=fake.channel,
            campaign_id="201",
            campaign="Course",
            adset_id="301",
            adset="Cold",
            ad_id="401",
            ad="Video A",
            impressions=1000,
            clicks=20,
            platform_purchases=3,
            platform_revenue=Decimal("591.5"),
        )
    ]


def test_every_page_is_read_and_deleted_ads_keep_their_spend(fake):
    for number in range(7):
        fake.spend(DAY, 10 + number, ad=(f"40{number}", "Ad"), deleted=number % 2 == 1)
    spend = {row.ad_id: row.spend for row in only(Spend, read(fake))}
    assert spend == {f"40{number}": 10 + number for number in range(7)}


def test_spend_that_no_ad_explains_is_kept(fake):
    fake.spend(DAY, "100")
    fake.unexplained[DAY] = Decimal("12.34")
    records = read(fake)
    spend = {row.ad_id: row.spend for row in only(Spend, records)}
    assert spend == {"401": 100, None: Decimal("12.34")}
    assert AccountTotal(day=DAY, spend=Decimal("112.34")) in records


def test_each_day_is_one_raw_record_however_long_the_window_and_empty_days_too(fake):
    fake.spend(DAY - timedelta(days=50), "5")
    run = Run(fake, 70)
    source, raws = run.source, run.raws
    assert len({raw.key for raw in raws}) == len(raws) == 71
    totals = {raw.key: only(AccountTotal, source.normalise(raw.payload))[0].spend for raw in raws}
    assert {day: spend for day, spend in totals.items() if spend} == {
        str(DAY - timedelta(days=50)): 5
    }


def test_the_order_of_rows_does_not_change_a_days_payload(fake):
    for number in range(4):
        fake.spend(DAY, "10", campaign=(f"20{number}", "C"), ad=(f"40{number}", "Ad"))
    before = [raw.payload for raw in Run(fake, 10).raws]
    fake.rows.reverse()
    assert [raw.payload for raw in Run(fake, 10).raws] == before


def test_the_account_may_be_written_as_a_number(fake):
    digits = int("".join(filter(str.isdigit, fake.settings()["account"])))
    assert Run(fake, 10, account=digits).account == Run(fake, 10).account


def test_an_account_that_is_no_id_is_a_configuration_error(fake):
    with pytest.raises(msgspec.ValidationError, match="must be an id such as"):
        source_for(fake, account="My shop")


def test_someone_elses_account_is_named(fake):
    with pytest.raises(SourceError, match="999"):
        read(fake, account="999")
