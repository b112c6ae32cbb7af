"""Meta Ads: daily insights for each ad."""

import hmac
import json
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any

from netroas.records.values import count, money
from netroas.sources.ads.common import TOO_MUCH, AdSettings, AdSource, account_number
from netroas.sources.base import Account, Json, ListedAccount
from netroas.sources.http.client import Client, MaybeTooBigError, Reply, TooBigError
from netroas.sources.http.faults import bad_request, passing, retired, throttled
from netroas.sources.http.paging import listed
from netroas.sources.http.payloads import dig, entries, mapping, word
from netroas.support.errors import PassingError, SourceError
from netroas.support.secrets import hide, mask
from netroas.support.translation import t

FIELDS = (
    "campaign_id,campaign_name,adset_id,adset_name,ad_id,ad_name,"
    "spend,impressions,inline_link_clicks,actions,action_values"
)
# Deleted and archived ads are left out unless a filter names them.
STATUSES = (
    *("ACTIVE", "PAUSED", "ADSET_PAUSED", "CAMPAIGN_PAUSED", "ARCHIVED", "DELETED", "DISAPPROVED"),
    *("IN_PROCESS", "PENDING_BILLING_INFO", "PENDING_REVIEW", "PREAPPROVED", "WITH_ISSUES"),
)
EVERY_AD = json.dumps([{"field": "ad.effective_status", "operator": "IN", "value": STATUSES}])
# One sale is listed under several of these, so only the first that is present counts.
PURCHASES = (
    *("omni_purchase", "purchase"),
    *("offsite_conversion.fb_pixel_purchase", "onsite_web_purchase"),
)
THROTTLED = (4, 17, 613, 80000, 80003, 80004, 80014)
TOO_BIG = (1487534, 1504018, 1504038)
# This, and code 1, are "unknown" errors. A report that is too heavy gets them on every try.
STRAINED = 1504044
BAD_REQUEST = (1504041, 1504042)
USAGE_HEADERS = ("x-fb-ads-insights-throttle", "x-ad-account-usage", "x-business-use-case-usage")
USED = r'"(?:\w+_util_pct|call_count|total_cputime|total_time)"\s*:\s*(\d+)'
BLOCKED_MINUTES = r'"estimated_time_to_regain_access"\s*:\s*(\d+)'
PAGE_SIZES = (500, 100, 25)
JOB_TRIES = 3
POLL_PAUSES = (1, 2, 4, 8, 15, *[30] * 119)  # an hour in all


class MetaSettings(AdSettings, kw_only=True, frozen=True):
    account: str | int
    token_env: str = "META_TOKEN"
    app_secret_env: str | None = None
    api_version: str = "v27.0"

    def __post_init__(self) -> None:
        account_number(self.account, "act_1234567890")


class MetaAds(AdSource[MetaSettings]):
    settings_type = MetaSettings
    channel = "meta"
    example = """\
account = "act_1234567890"            # the ad account's id
token_env = "META_TOKEN"              # a system user's token with ads_read
# app_secret_env = "META_APP_SECRET"  # only if the app has "Require App Secret" on
"""

    def connect(self) -> Account:
        self._sign_in(f"act_{account_number(self.settings.account)}")
        account = self._get(self._account, fields="account_id,currency,timezone_name")
        return self.connected_to(
            self._account, word(account, "currency"), word(account, "timezone_name")
        )

    def accounts(self) -> list[ListedAccount]:
        self._sign_in("me/adaccounts")
        return [
            ListedAccount(
                name=word(row, "name"),
                currency=word(row, "currency"),
                keys={"account": f"act_{word(row, 'account_id')}"},
            )
            for row in self._all(self._account, fields="account_id,name,currency", limit=100)
        ]

    def _sign_in(self, account: str) -> None:
        settings, secrets = self.settings, self.context.secrets
        token = secrets[settings.token_env]
        self._levels_by_job: set[str] = set()
        self._proof = {}
        if settings.app_secret_env:
            proof = hmac.new(secrets[settings.app_secret_env].encode(), token.encode(), "sha256")
            self._proof = {"appsecret_proof": hide(proof.hexdigest())}
        self._client = Client(
            self,
            "Meta",
            "https://graph.facebook.com",
            credential=t("the token in {variable}", variable=settings.token_env),
            headers=lambda: {"Authorization": f"Bearer {token}"},
            check_reply=self._check_reply,
        )
        self._account = account

    def ad_rows(self, first: date, last: date) -> list[Json]:
        return self._report(first, last, level="ad", fields=FIELDS, filtering=EVERY_AD)

    def total_rows(self, first: date, last: date) -> list[Json]:
        return self._report(first, last, level="account", fields="spend")

    def identify(self, row: Json) -> tuple[str | None, Hashable]:
        return word(row, "date_start"), word(row, "ad_id")

    def figures(self, row: Json) -> Json:
        # Meta leaves out a metric that is zero.
        return {
            "campaign_id": word(row, "campaign_id"),
            "campaign": word(row, "campaign_name"),
            "adset_id": word(row, "adset_id"),
            "adset": word(row, "adset_name"),
            "ad_id": word(row, "ad_id"),
            "ad": word(row, "ad_name"),
            "spend": money(row.get("spend") or 0),
            "impressions": count(row.get("impressions") or 0),
            "clicks": count(row.get("inline_link_clicks") or 0),
            "platform_purchases": _purchases(entries(row, "actions")),
            "platform_revenue": _purchases(entries(row, "action_values")),
        }

    def _get(self, path: str, *, can_shrink: bool = False, **query: Any) -> Any:
        path, query = f"/{self.settings.api_version}/{path}", query | self._proof
        return self._client.request("GET", path, params=query, can_shrink=can_shrink).json

    def _report(self, first: date, last: date, **asked: str) -> list[Json]:
        days = json.dumps({"since": str(first), "until": str(last)})
        query = {**asked, "time_increment": 1, "time_range": days}
        if asked["level"] not in self._levels_by_job:
            try:
                return self._insights(self._account, **query, limit=PAGE_SIZES[0], can_shrink=True)
            except TOO_MUCH:
                if first < last:
                    raise
                self._levels_by_job.add(asked["level"])  # even one day is too much to wait for
        job_id = self._finished_job(query)
        for size in PAGE_SIZES[:-1]:
            with suppress(*TOO_MUCH):
                return self._insights(job_id, limit=size, can_shrink=True)
        return self._insights(job_id, limit=PAGE_SIZES[-1])

    def _insights(self, owner: str, **asked: Any) -> list[Json]:
        return [_without_other_actions(row) for row in self._all(f"{owner}/insights", **asked)]

    def _all(self, path: str, **asked: Any) -> Iterator[Json]:
        def fetch(after: str | None) -> Any:
            return self._get(path, **(asked | {"after": after} if after else asked))

        return (row for _, row in listed(fetch, _next_cursor, rows="data"))

    def _finished_job(self, query: Json) -> str:
        path = f"/{self.settings.api_version}/{self._account}/insights"
        for _ in range(JOB_TRIES):
            job_id = str(self._client.post(path, data=query | self._proof)["report_run_id"])
            job = self._wait_for(job_id)
            if job["async_status"] == "Job Completed":
                return job_id
            problem = self._problem(
                job.get("error_code"), job.get("error_subcode"), job.get("error_message")
            )
            if problem and not isinstance(problem, PassingError):
                raise problem
        raise problem or MaybeTooBigError("Meta kept dropping the same report job.")

    def _wait_for(self, job_id: str) -> Any:
        for pause in POLL_PAUSES:
            job = self._get(job_id)
            state = job.get("async_status")
            # A job can call itself completed before it is.
            is_done = state == "Job Completed" and job.get("async_percent_completion") == 100
            if is_done or state in ("Job Failed", "Job Skipped"):
                return job
            self._client.slow_down(self._client.scaled(pause))
        raise PassingError("Meta had not finished a report job after an hour.")

    def _check_reply(self, reply: Reply) -> None:
        usage = " ".join(reply.headers.get(name, "") for name in USAGE_HEADERS)
        used = max(map(int, re.findall(USED, usage)), default=0)
        if used > 75:
            self._client.slow_down(self._client.scaled(2 * (min(used, 100) - 75)))
        if not (error := mapping(reply.json, "error")):
            return
        # The second is in the user's language, so only the first can be searched for words.
        message = " ".join(filter(None, (word(error, "message"), word(error, "error_user_msg"))))
        problem = self._problem(error.get("code"), error.get("error_subcode"), message)
        may_pass = error.get("is_transient") or reply.status == 429 or reply.status >= 500
        if may_pass and type(problem) is SourceError:
            problem = PassingError(str(problem))
        if isinstance(problem, PassingError):
            minutes = max(map(int, re.findall(BLOCKED_MINUTES, usage)), default=0)
            problem.wait = 60 * minutes
        if problem:
            raise problem

    def _problem(self, code: int | None, subcode: int | None, text: Any) -> SourceError | None:
        """Meta's HTTP status says little: even throttling is a 400."""
        said = mask(f"({code}/{subcode}: {text})")
        if subcode in TOO_BIG or "reduce the amount of data" in said:
            return TooBigError(f"{t('Meta will not give this much data at once.')} {said}")
        if code in THROTTLED:
            return throttled("Meta", said, block=300)
        if code in (1, 2, -2) and subcode not in BAD_REQUEST:
            is_strained = code == 1 or subcode == STRAINED
            return passing("Meta", said, MaybeTooBigError if is_strained else PassingError)
        # A version that Meta does not know is taken for the start of a path.
        if code == 2635 or (code == 2500 and "path components" in said):
            return retired("Meta", self.settings.api_version, said)
        if (code, subcode) == (190, 463):
            advice = t("It has expired. Create a new one with ads_read.")
        elif code in (102, 104, 190):
            advice = t("It is not valid. Create a new one with ads_read.")
        elif code in (10, 200) or (code, subcode) == (100, 33):
            advice = t(
                "It may not read {account}. Check that id, and give its user ads_read there.",
                account=self._account,
            )
        elif code and "appsecret_proof" in said:
            advice = t("Set app_secret_env to the secret of the token's app.")
        else:
            return bad_request("Meta", said) if code else None
        return self._client.refused(advice, said)


def _next_cursor(page: Json, _: object) -> str | None:
    """`next` only tells that there is more: the link itself carries the token."""
    if not dig(page, "paging.next"):
        return None
    if after := word(page, "paging.cursors.after"):
        return after
    raise PassingError("Meta has more rows, but gave no cursor to them.")


def _without_other_actions(row: Json) -> Json:
    """Likes, video views and dozens more would be most of a row, and come in no fixed order."""
    for name in ("actions", "action_values"):
        if isinstance(row.get(name), list):
            actions = {word(action, "action_type"): action for action in row[name]}
            row[name] = [actions[kind] for kind in PURCHASES if kind in actions]
    return row


def _purchases(actions: list[Any]) -> Decimal | None:
    found = {word(action, "action_type"): dig(action, "value") for action in actions}
    return money(next((found[kind] for kind in PURCHASES if kind in found), None) or 0)
