from decimal import Decimal

import pytest

from netroas.records import AccountTotal, Spend
from netroas.support.errors import BadRecordError, PassingError, SourceError
from tests.fakes.google_ads import FakeGoogleAds, failure
from tests.fakes.server import Response
from tests.sources.days import DAY, answer_first, data_pages, edit_pages, only
from tests.sources.reading import read


@pytest.fixture
def google():
    with FakeGoogleAds() as fake:
        fake.spend(DAY, "48.730001", ad=("401", None))
        yield fake


def rows(records):
    return {(r.campaign_id, r.adset_id, r.ad_id): r.spend for r in only(Spend, records)}


def test_performance_max_and_what_ads_leave_over_stay_on_their_campaign(google):
    google.spend(DAY, "1.27", ad=None, clicks=2)
    google.spend(DAY, "300", campaign=("202", "PMax"), ad=None, purchases=Decimal("2.5"))
    records = read(google)
    rest = [row for row in only(Spend, records) if not row.ad_id]
    assert [(r.campaign, r.spend, r.clicks, r.platform_purchases) for r in rest] == [
        ("Course", Decimal("1.27"), 2, 0),
        ("PMax", 300, 20, Decimal("2.5")),
    ]
    assert AccountTotal(day=DAY, spend=Decimal("350.000001")) in records


def test_a_credit_that_only_the_campaign_shows_lowers_its_spend(google):
    google.spend(DAY, "-8", ad=None)
    assert sum(rows(read(google)).values()) == Decimal("40.730001")


def test_one_ad_id_in_two_ad_groups_is_two_rows(google):
    google.spend(DAY, "5", adset=("302", "Warm"))
    assert rows(read(google)) == {
        ("201", "301", "401"): Decimal("48.730001"),
        ("201", "302", "401"): 5,
    }


def test_a_bad_ad_row_is_rejected_and_its_campaign_keeps_the_spend(google):
    edit_pages(google, lambda stream: stream[0]["results"][0]["metrics"].update(costMicros="?"))
    records = read(google)
    assert len(only(BadRecordError, records)) == 1
    assert rows(records) == {("201", None, None): Decimal("48.730001")}


@pytest.mark.parametrize(
    "broken",
    [
        Response([{"results": []}, failure(500, "internalError", "INTERNAL_ERROR")]),
        Response(b'[{"results": []}, {"resu'),
        Response([failure(429, "quotaError", "RESOURCE_EXHAUSTED")], 429),
    ],
)
def test_a_stream_that_breaks_off_is_read_again(google, broken):
    answer_first(google, broken)
    assert list(rows(read(google))) == [("201", "301", "401")]


def test_a_fatal_error_after_good_batches_fails_the_read(google):
    answer_first(google, Response([{"results": []}, failure(400, "queryError", "BAD_FIELD")]))
    with pytest.raises(SourceError, match="BAD_FIELD"):
        read(google)
    assert len(data_pages(google)) == 1


def test_a_quota_that_lasts_hours_ends_the_run_at_once(google):
    delay = {"quotaErrorDetails": {"retryDelay": "36000s"}}
    answer_first(google, Response([failure(429, "quotaError", "EXHAUSTED", details=delay)], 429))
    with pytest.raises(PassingError, match="36000s"):
        read(google)


@pytest.mark.parametrize("version", ["v22", "v17"])
def test_a_version_that_has_ended_or_is_gone_is_named_without_googles_page(google, version):
    with pytest.raises(SourceError, match=f"version {version} .* api_version") as raised:
        read(google, api_version=version)
    assert "<" not in str(raised.value)
    assert not isinstance(raised.value, PassingError)


def test_a_query_that_keeps_running_out_of_time_is_asked_for_fewer_days(google):
    answer_first(google, *[Response([failure(504, "internalError", "DEADLINE_EXCEEDED")], 504)] * 2)
    assert list(rows(read(google))) == [("201", "301", "401")]
    assert len({request.body for request in data_pages(google)}) == 3


def test_access_through_a_manager_needs_login_customer(google):
    google.manager = "9876543210"
    with pytest.raises(SourceError, match="set login_customer"):
        read(google)
    assert rows(read(google, login_customer="987-654-3210"))


def test_a_manager_account_is_refused(google):
    google.is_manager = True
    with pytest.raises(SourceError, match="is a manager account"):
        read(google)


def test_a_developer_token_is_sent_only_if_configured(google, monkeypatch):
    read(google)
    assert "developer-token" not in google.requests[-1].headers
    monkeypatch.setenv("DEVELOPER_TOKEN", "developer-0123")
    read(google, developer_token_env="DEVELOPER_TOKEN")
    assert google.requests[-1].headers["developer-token"] == "developer-0123"
