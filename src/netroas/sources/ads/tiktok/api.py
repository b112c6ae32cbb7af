"""TikTok Ads: the daily auction report for each ad."""

import json
from collections.abc import Hashable, Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from netroas.records import Spend
from netroas.records.values import count, money
from netroas.sources.ads.common import (
    TOO_MUCH,
    AdSettings,
    AdSource,
    account_number,
    batches,
    in_halves,
    spend_of,
)
from netroas.sources.base import Account, Json, ListedAccount
from netroas.sources.http.client import Client, MaybeTooBigError, Reply, TooBigError
from netroas.sources.http.faults import bad_request, passing, retired, throttled
from netroas.sources.http.paging import pages, rows_in
from netroas.sources.http.payloads import dig, mapping, word
from netroas.support import clock
from netroas.support.errors import PassingError, SourceError
from netroas.support.secrets import mask
from netroas.support.translation import t

METRICS = (
    *("campaign_id", "campaign_name", "adgroup_id", "adgroup_name", "ad_name"),
    *("spend", "impressions", "clicks", "complete_payment", "total_complete_payment_rate"),
)
IDS_A_FILTER = 100
THROTTLED = (40016, 40100, 40132, 40133, 61000)
TIMED_OUT = (50002, 51010, 52103)
PARTIAL_SUCCESS = 20001
FIRST_SERVER_FAULT = 50000
BAD_TOKEN = (40102, 40104, 40105)
NO_ACCESS = (40001, 40300, 40301)
BAD_VERSION = (40006, 40051, 41001)


class TikTokSettings(AdSettings, kw_only=True, frozen=True):
    account: str | int
    token_env: str = "TIKTOK_TOKEN"
    # Only to list the advertisers.
    app_id: str | int | None = None
    app_secret_env: str | None = None
    api_version: str = "v1.3"

    def __post_init__(self) -> None:
        account_number(self.account, "7012345678901234567")


class TikTokAds(AdSource[TikTokSettings]):
    settings_type = TikTokSettings
    channel = "tiktok"
    history = None
    whole_since_edition = 2  # Promote campaigns
    example = """\
account = "7012345678901234567"  # the advertiser id
token_env = "TIKTOK_TOKEN"       # a Marketing API access token
"""

    def connect(self) -> Account:
        self._sign_in(account_number(self.settings.account))
        query = {
            "advertiser_ids": json.dumps([self._advertiser]),
            "fields": json.dumps(["name", "currency", "timezone", "display_timezone"]),
        }
        about = self._client.get(f"{self._api}/advertiser/info/", query)
        found = dig(about, "data.list") or [{}]
        return self.connected_to(self._advertiser, word(found[0], "currency"), _zone_name(found[0]))

    def accounts(self) -> list[ListedAccount]:
        settings = self.settings
        if not (settings.app_id and settings.app_secret_env):
            raise SourceError("TikTok lists its advertisers only with the app's id and secret.")
        self._sign_in("oauth2/advertiser")
        app = {"app_id": settings.app_id, "secret": self.context.secrets[settings.app_secret_env]}
        found = self._client.get(f"{self._api}/oauth2/advertiser/get/", app)
        return [
            ListedAccount(
                name=word(row, "advertiser_name"), keys={"account": str(row.get("advertiser_id"))}
            )
            for row in rows_in(found, "data.list")
        ]

    def _sign_in(self, advertiser: str) -> None:
        token = self.context.secrets[self.settings.token_env]
        self._client = Client(
            self,
            "TikTok",
            "https://business-api.tiktok.com",
            credential=t("the token in {variable}", variable=self.settings.token_env),
            headers=lambda: {"Access-Token": token},
            check_reply=self._check_reply,
            rate=(10, 1),
        )
        self._api = f"/open_api/{self.settings.api_version}"
        self._advertiser = advertiser

    def ad_rows(self, first: date, last: date) -> list[Json]:
        try:
            return self._report(first, last, "ad", METRICS)
        except TOO_MUCH as error:
            if isinstance(error, MaybeTooBigError) and first < last:
                raise
            try:
                return self._by_campaign(first, last)
            except PassingError:
                raise
            except SourceError:
                raise error from None  # fewer days may yet help, and this names the way out

    def _by_campaign(self, first: date, last: date) -> list[Json]:
        report = partial(self._report, first, last)
        campaigns = report("campaign", ["spend"])
        ids = sorted({str(_cells(row).get("campaign_id", "")) for row in campaigns})
        if not (ids and all(ids)):
            raise SourceError("TikTok did not name its campaigns.")

        def ads_of(some: Sequence[str]) -> list[Json]:
            return report("ad", METRICS, campaign_ids=some)

        return [row for some in batches(ids, IDS_A_FILTER) for row in in_halves(ads_of, some)]

    def total_rows(self, first: date, last: date) -> list[Json]:
        report = partial(self._report, first, last, metrics=["spend"])
        return report("advertiser") + report("campaign", campaign_system_origins=["PROMOTE"])

    def whole_account(self, ads: list[Spend], totals: list[Spend]) -> list[Spend]:
        """TikTok does not say whether an advertiser's total has its Promote campaigns, and takes no
        filter for them there. The ads tell: the right total is the one nearer to theirs."""
        advertiser = [total for total in totals if not total.campaign_id]
        return min(advertiser, totals, key=lambda rows: abs(spend_of(rows) - spend_of(ads)))

    def identify(self, row: Json) -> tuple[str | None, Hashable]:
        cells = _cells(row)
        day = str(cells.get("stat_time_day"))[: len("2026-01-31")]
        return day, cells.get("ad_id") or cells.get("campaign_id")

    def figures(self, row: Json) -> Json:
        cells = _cells(row)
        return {
            "campaign_id": word(cells, "campaign_id"),
            "campaign": word(cells, "campaign_name"),
            "adset_id": word(cells, "adgroup_id"),
            "adset": word(cells, "adgroup_name"),
            "ad_id": word(cells, "ad_id"),
            "ad": word(cells, "ad_name"),
            "spend": money(cells.get("spend") or 0),
            "impressions": count(cells.get("impressions")),
            "clicks": count(cells.get("clicks")),
            "platform_purchases": money(cells.get("complete_payment")),
            # Despite its name, this is the value of the purchases.
            "platform_revenue": money(cells.get("total_complete_payment_rate")),
        }

    def _report(
        self, first: date, last: date, level: str, metrics: Sequence[str], **only: Sequence[str]
    ) -> list[Json]:
        if level != "advertiser":
            # By default TikTok hides what was deleted, and what was promoted from its app. It
            # refuses the status filter of any other level.
            origins = {"campaign_system_origins": ["TT_ADS_PLATFORM", "PROMOTE"]}
            only = {f"{level}_status": ["STATUS_ALL"], **origins, **only}
        filters = [
            {"field_name": name, "filter_type": "IN", "filter_value": json.dumps(allowed)}
            for name, allowed in only.items()
        ]
        query = {
            "advertiser_id": self._advertiser,
            "report_type": "BASIC",
            "service_type": "AUCTION",
            "data_level": f"AUCTION_{level.upper()}",
            "dimensions": json.dumps([f"{level}_id", "stat_time_day"]),
            "metrics": json.dumps(metrics),
            "start_date": str(first),
            "end_date": str(last),
            "page_size": 1000,
            **({"filtering": json.dumps(filters)} if filters else {}),
        }
        rows = self._all_pages(query)
        if len({str(row.get("dimensions")) for row in rows}) < len(rows):
            # Rows moved between pages, so one may have been missed: a second look finds it.
            rows += self._all_pages(query)
        return rows

    def _all_pages(self, query: Json) -> list[Json]:
        def fetch(number: int) -> Any:
            path, page = f"{self._api}/report/integrated/get/", {**query, "page": number}
            reply = self._client.request("GET", path, params=page, can_shrink=True)
            if cut := reply.headers.get("x-tt-ads-throttle"):
                advice = t("TikTok cut its report at 20,000 ads. Import an export instead.")
                raise TooBigError(f"{advice} ({mask(cut)})")
            return mapping(reply.json, "data")

        def following(page: Json, number: int) -> int | None:
            return number + 1 if number < _counted(page, "total_page") else None

        rows: list[Json] = []
        for _, page in pages(fetch, following, rows="list", first=1):
            rows += rows_in(page, "list") if page.get("list") else ()
        if len(rows) < _counted(page, "total_number"):
            raise PassingError("{platform} sent fewer rows than it counted.", platform="TikTok")
        return rows

    def _check_reply(self, reply: Reply) -> None:
        """Errors come as HTTP 200, with a code."""
        code = dig(reply.json, "code")
        if reply.status == 404:
            raise retired("TikTok", self.settings.api_version, "(HTTP 404)")
        if code is None and reply.status == 200:
            raise PassingError("TikTok sent a reply without a code: {text}", text=reply.excerpt)
        if not code:
            return
        said = mask(f"({code}: {reply.json.get('message')})")
        if code in THROTTLED:
            raise throttled("TikTok", said, block=300)
        if code in TIMED_OUT or reply.status == 504:
            raise passing("TikTok", said, MaybeTooBigError)
        is_server_fault = isinstance(code, int) and code >= FIRST_SERVER_FAULT
        if is_server_fault or code == PARTIAL_SUCCESS or reply.status == 429 or reply.status >= 500:
            raise passing("TikTok", said)
        if code in BAD_VERSION:
            raise retired("TikTok", self.settings.api_version, said)
        if code in BAD_TOKEN:
            raise self._client.refused(t("It is not valid. Authorise the app again."), said)
        if code in NO_ACCESS:
            advice = t(
                "It may not read {account}. Check that id, and the role of who authorised the app.",
                account=self._advertiser,
            )
            raise self._client.refused(advice, said)
        raise bad_request("TikTok", said)


def _counted(page: Json, what: str) -> int:
    if "page_info" not in page and page.get("list") != []:
        raise PassingError("TikTok sent a page of its report without the page count.")
    return int(page.get("page_info", {}).get(what, 0))


def _cells(row: Json) -> Json:
    cells = mapping(row, "metrics") | mapping(row, "dimensions")
    return {name: value for name, value in cells.items() if value != "-"}


def _zone_name(advertiser: Json) -> str | None:
    """Days are in `timezone`, such as Etc/GMT+3. The city names it better, if they always agree."""
    zone, city = word(advertiser, "timezone"), word(advertiser, "display_timezone")
    if not (zone and city and city in available_timezones()):
        return zone
    seasons = (clock.now(), clock.now() - timedelta(weeks=26))
    agrees = all(
        at.astimezone(ZoneInfo(city)).utcoffset() == at.astimezone(ZoneInfo(zone)).utcoffset()
        for at in seasons
    )
    return city if agrees else zone
