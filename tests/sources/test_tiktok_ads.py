from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.records import AccountTotal, Spend
from netroas.support.errors import PassingError, SourceError
from tests.fakes.tiktok_ads import FakeTikTokAds, reply
from tests.sources.days import DAY, answer_first, data_pages, edit_pages, only
from tests.sources.reading import Run, read

ALL_ADS = {"400": 10, "401": 11, "402": 12, "403": 13}


@pytest.fixture
def tiktok():
    with FakeTikTokAds() as fake:
        for n in range(4):
            fake.spend(DAY, 10 + n, campaign=(f"20{n % 2}", "C"), ad=(f"40{n}", "Ad"))
        yield fake


def spend_by_ad(records):
    return {row.ad_id: row.spend for row in only(Spend, records)}


@pytest.mark.parametrize("code", [40016, 40100, 61000, 50002, 51021, 20001])
def test_throttling_faults_and_partial_success_under_http_200_are_tried_again(tiktok, code):
    answer_first(tiktok, reply(code, "Not now", list=[], page_info={"total_page": 0}))
    assert spend_by_ad(read(tiktok)) == ALL_ADS


@pytest.mark.parametrize(
    ("code", "advice"), [(40105, "token in TIKTOK_TOKEN. It is not valid"), (40002, "40002: No")]
)
def test_a_fatal_error_under_http_200_is_not_taken_for_an_empty_day(tiktok, code, advice):
    answer_first(tiktok, reply(code, "No"))
    with pytest.raises(SourceError, match=advice):
        read(tiktok)
    assert len(data_pages(tiktok)) == 1


@pytest.mark.parametrize("total_has_promote", [True, False])
@pytest.mark.parametrize("unexplained", [0, 3])
def test_promote_campaigns_count_once_whether_the_advertisers_total_has_them_or_not(
    tiktok, total_has_promote, unexplained
):
    tiktok.promoted, tiktok.total_has_promote = {"201"}, total_has_promote
    tiktok.unexplained[DAY] = Decimal(unexplained)
    records = read(tiktok)
    assert spend_by_ad(records) == ALL_ADS | ({None: 3} if unexplained else {})
    assert AccountTotal(day=DAY, spend=Decimal(46 + unexplained)) in records


def test_an_advertiser_may_have_nothing_but_promote_campaigns(tiktok):
    tiktok.promoted = {"200", "201"}
    assert AccountTotal(day=DAY, spend=Decimal(46)) in read(tiktok)


def test_a_version_that_has_ended_is_named_and_another_may_be_set(tiktok):
    tiktok.version = "v1.4"
    with pytest.raises(SourceError, match=r"version v1\.3 .* api_version"):
        read(tiktok)
    assert spend_by_ad(read(tiktok, api_version="v1.4")) == ALL_ADS


def test_a_report_that_times_out_is_read_by_fewer_days_and_then_by_campaign(tiktok):
    tiktok.spend(DAY - timedelta(days=1), 7, ad=("404", "Ad"))
    tiktok.most_rows = 2
    assert spend_by_ad(read(tiktok)) == ALL_ADS | {"404": 7}


def test_time_outs_that_nothing_cures_leave_the_run_to_be_tried_again(tiktok):
    tiktok.most_rows = -1
    with pytest.raises(PassingError, match="51010"):
        read(tiktok)


def test_a_report_cut_at_the_most_ads_is_read_again_by_campaign(tiktok):
    tiktok.most_ads, tiktok.promoted = 2, {"200"}
    for row in tiktok.rows[1::2]:
        row.deleted = True
    assert spend_by_ad(read(tiktok)) == ALL_ADS


def test_a_report_that_is_cut_even_for_one_campaign_is_an_error(tiktok):
    tiktok.most_ads = 1
    with pytest.raises(SourceError, match="20,000 ads"):
        read(tiktok, days=1)


def test_a_row_that_moves_between_pages_is_found_and_counts_once(tiktok):
    def move(request):
        if len(data_pages(tiktok)) == 2 and tiktok.is_data_page(request):
            tiktok.rows.reverse()

    tiktok.intercept = move
    records = read(tiktok)
    assert spend_by_ad(records) == ALL_ADS
    assert len(only(Spend, records)) == 4


@pytest.mark.parametrize("part", ["list", "page_info"])
def test_a_page_that_lacks_its_rows_or_its_count_is_an_error(tiktok, part):
    edit_pages(tiktok, lambda page: page["data"].pop(part))
    with pytest.raises(PassingError):
        read(tiktok)


def test_a_dash_is_no_value(tiktok):
    assert {row.platform_revenue for row in only(Spend, read(tiktok))} == {None}


@pytest.mark.parametrize(
    ("offset", "zone"), [("Etc/GMT+3", "America/Sao_Paulo"), ("Etc/GMT+4", "Etc/GMT+4")]
)
def test_the_zone_takes_its_citys_name_only_where_the_two_agree(tiktok, offset, zone):
    tiktok.offset_zone = offset
    assert Run(tiktok, 10).account.timezone == zone
