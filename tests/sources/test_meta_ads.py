import json
from collections import Counter
from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.records import AccountTotal, Spend
from netroas.sources.http.client import Client
from netroas.support.errors import BadRecordError, PassingError, SourceError
from tests.fakes.meta_ads import FakeMetaAds, error
from tests.fakes.server import SECRET, Response, now
from tests.sources.days import DAY, answer_first, data_pages, edit_pages, only
from tests.sources.reading import Run, read


@pytest.fixture
def meta():
    with FakeMetaAds() as fake:
        fake.spend(DAY, "100")
        yield fake


def spend_by_ad(records):
    return {row.ad_id: row.spend for row in only(Spend, records)}


def test_a_purchase_counts_under_the_first_name_present_and_never_by_a_likeness(meta):
    def edit(page):
        kinds = {"onsite_web_purchase": "9", "purchase": "2", "web_in_store_purchase": "5"}
        page["data"][0]["actions"] = [{"action_type": k, "value": v} for k, v in kinds.items()]

    edit_pages(meta, edit)
    [row] = only(Spend, read(meta))
    assert (row.platform_purchases, row.platform_revenue) == (2, 0)


@pytest.mark.parametrize("gap", ["0.02", "-30"])
def test_cents_of_rounding_or_a_smaller_total_make_no_row(meta, gap):
    meta.unexplained[DAY] = Decimal(gap)
    records = read(meta)
    assert spend_by_ad(records) == {"401": 100}
    assert AccountTotal(day=DAY, spend=100 + Decimal(gap)) in records


@pytest.mark.parametrize(
    "fault", [{"spend": "lots"}, {"ad_id": None}, {"date_start": "soon"}, {"actions": "many"}]
)
def test_a_bad_row_is_rejected_and_its_spend_stays_as_unallocated(meta, fault):
    meta.spend(DAY, "30", ad=("402", "Video B"))
    edit_pages(meta, lambda page: page["data"][1].update(fault))
    records = read(meta)
    assert len(only(BadRecordError, records)) == 1
    assert spend_by_ad(records) == {"401": 100, None: 30}


def test_a_repeated_row_counts_once(meta):
    edit_pages(meta, lambda page: page["data"].extend(page["data"]))
    assert [row.spend for row in only(Spend, read(meta))] == [100]


def test_an_empty_page_may_lead_on_and_its_link_is_never_followed(meta):
    paging = {"cursors": {"after": "c0"}, "next": f"{meta.url}/next?access_token={SECRET}"}
    answer_first(meta, Response({"data": [], "paging": paging}))
    assert spend_by_ad(read(meta)) == {"401": 100}
    assert not any(SECRET in request.url for request in meta.requests)


@pytest.mark.parametrize("page", [{}, {"data": [], "paging": {"next": "somewhere"}}])
def test_a_page_that_may_hide_rows_is_an_error(meta, page):
    answer_first(meta, Response(page))
    with pytest.raises(PassingError):
        read(meta)


TOO_MUCH = [
    error(1, message="Please reduce the amount of data", error_user_msg="Peça menos", status=500),
    error(100, 1487534),
    error(2, 1504044, "Service temporarily unavailable", is_transient=False),
    error(1, 99, "An unknown error occurred", status=500),
    Response(b"<html>Gateway Time-out</html>", 504),
]


@pytest.mark.parametrize("refusal", TOO_MUCH)
def test_too_many_days_are_asked_for_in_halves(meta, refusal):
    meta.most_days, meta.too_much = 6, refusal
    meta.spend(DAY - timedelta(days=9), "7", ad=("402", "Video B"))
    assert spend_by_ad(read(meta)) == {"401": 100, "402": 7}
    assert not meta.jobs
    assert max(Counter(request.url for request in data_pages(meta)).values()) <= 2


@pytest.mark.parametrize("refusal", TOO_MUCH)
def test_a_job_whose_pages_are_too_big_is_read_in_smaller_ones(meta, refusal):
    meta.most_days, meta.most_job_rows, meta.too_much = 0, 50, refusal
    assert spend_by_ad(read(meta, days=10)) == {"401": 100}


def test_an_unknown_error_that_passes_splits_nothing(meta):
    answer_first(meta, error(2, 1504044))
    assert spend_by_ad(read(meta)) == {"401": 100}
    assert len({request.url for request in data_pages(meta)}) == 1


def test_an_unknown_error_about_the_account_itself_has_all_its_tries(meta):
    meta.intercept = lambda _: len(meta.requests) < 5 and error(1, 99, status=500)
    assert spend_by_ad(read(meta)) == {"401": 100}


def test_an_unknown_error_that_nothing_cures_leaves_the_run_to_be_tried_again(meta):
    meta.intercept = lambda request: meta.is_data_page(request) and error(1, 99, status=500)
    with pytest.raises(PassingError):
        read(meta)
    assert len(meta.requests) < 20


@pytest.mark.parametrize("version", ["v19.0", "v72.0"])
def test_a_version_that_meta_does_not_serve_is_named(meta, version):
    with pytest.raises(SourceError, match=f"version {version} .* api_version"):
        read(meta, api_version=version)


def test_a_day_too_big_by_itself_runs_as_a_job_which_is_started_again_if_dropped(meta):
    meta.most_days = 0
    meta.job_endings = [
        {"async_status": "Job Skipped"},
        {"async_status": "Job Failed", "error_code": -2, "error_subcode": 2490547},
    ]
    assert spend_by_ad(read(meta, days=10)) == {"401": 100}
    assert len(meta.jobs) < 10


def test_the_accounts_total_can_run_as_a_job_too(meta):
    meta.intercept = lambda request: "level" in request.query and error(100, 1487534)
    assert AccountTotal(day=DAY, spend=Decimal(100)) in read(meta, days=10)


def test_a_job_that_always_fails_is_an_error(meta):
    meta.most_days = 0
    meta.job_endings = [{"async_status": "Job Failed", "error_code": 2}] * 3
    with pytest.raises(SourceError, match="passing fault"):
        read(meta)


@pytest.mark.parametrize(
    "fault",
    [
        error(17, 2446079),
        error(2, 1504043),
        error(368, is_transient=True),
        error(None, status=503),
        Response(b"<html>Bad gateway</html>", 502),
    ],
)
def test_throttling_and_passing_faults_are_tried_again(meta, fault):
    answer_first(meta, fault)
    assert spend_by_ad(read(meta)) == {"401": 100}


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (error(190, 463), "token in META_TOKEN. It has expired"),
        (error(200, status=403), "may not read act_101"),
        (error(2635), "api_version"),
        (error(2, 1504041), "refused the request"),
    ],
)
def test_a_fatal_error_says_what_to_do_and_is_not_tried_again(meta, fault, advice):
    answer_first(meta, fault)
    with pytest.raises(SourceError, match=advice):
        read(meta)
    assert len(data_pages(meta)) == 1


def test_a_long_block_ends_the_run_at_once(meta):
    usage = {"101": [{"call_count": 100, "estimated_time_to_regain_access": 40}]}
    answer_first(meta, error(80000, headers={"X-Business-Use-Case-Usage": json.dumps(usage)}))
    with pytest.raises(PassingError) as raised:
        read(meta)
    assert raised.value.wait == 40 * 60


@pytest.mark.parametrize(("used", "pauses"), [(31, 0), (92.5, 1)])
def test_calls_slow_down_near_the_usage_limit(meta, monkeypatch, used, pauses):
    waits = []
    monkeypatch.setattr(Client, "slow_down", lambda _, seconds: waits.append(seconds))
    usage = {"acc_id_util_pct": used, "reset_time_duration": 90}
    answer_first(meta, Response({"data": []}, headers={"X-Ad-Account-Usage": json.dumps(usage)}))
    read(meta)
    assert len(waits) == pauses


def test_an_app_that_requires_its_secret_gets_the_proof(meta):
    meta.app_secret, meta.most_days = "app-secret-0123", 0
    with pytest.raises(SourceError, match="app_secret_env"):
        read(meta)
    assert spend_by_ad(read(meta, app_secret_env="META_APP_SECRET")) == {"401": 100}


def test_the_oldest_day_offered_is_inside_37_months(meta):
    assert 36 * 30.5 < (now().date() - Run(meta, 10).account.history_from).days < 1123
