"""TikTok Ads: the daily auction report for each ad."""

import json
from collections.abc import Hashable, Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from netroas import clock
from netroas.errors import PassingError, SourceError
from netroas.normalise.values import count, money
from netroas.secrets import mask
from netroas.sources.ads.common import AdSettings, AdSource, account_number, batches, in_halves
from netroas.sources.base import Account, Json
from netroas.sources.http.client import Client, Reply, ThrottledError, TooBigError
from netroas.sources.http.paging import pages, rows_in
from netroas.sources.http.payloads import dig, mapping, word

API = "/open_api/v1.3"
METRICS = (
    *("campaign_id", "campaign_name", "adgroup_id", "adgroup_name", "ad_name"),
    *("spend", "impressions", "clicks", "complete_payment", "total_complete_payment_rate"),
)
# Whatever was deleted is hidden by default.
ANY_STATUS = {f"{level}_status": ["STATUS_ALL"] for level in ("ad", "adgroup", "campaign")}
IDS_A_FILTER = 100
THROTTLED = (40100, 40133)
PASSING = (20001, 40132, 50000, 50002, 60001, *range(51000, 52000))
BAD_TOKEN = (40102, 40104, 40105)
NO_ACCESS = (40001, 40300)


class TikTokSettings(AdSettings, kw_only=True, frozen=True):
    account: str | int
    token_env: str = "TIKTOK_TOKEN"

    def __post_init__(self) -> None:
        account_number(self.account, "7012345678901234567")


class TikTokAds(AdSource[TikTokSettings]):
    settings_type = TikTokSettings
    channel = "tiktok"
    history = None
    example = """\
account = "7012345678901234567"  # the advertiser id
token_env = "TIKTOK_TOKEN"       # a Marketing API access token
"""

    def connect(self) -> Account:
        token = self.context.secrets[self.settings.token_env]
        self._client = Client(
            self,
            "TikTok",
            "https://business-api.tiktok.com",
            credential=f"the token in {self.settings.token_env}",
            headers=lambda: {"Access-Token": token},
            judge=self._judge,
            rate=(10, 1),
        )
        self._advertiser = account_number(self.settings.account)
        query = {
            "advertiser_ids": json.dumps([self._advertiser]),
            "fields": json.dumps(["name", "currency", "timezone", "display_timezone"]),
        }
        found = dig(self._client.get(f"{API}/advertiser/info/", query), "data.list") or [{}]
        return self.connected_to(self._advertiser, word(found[0], "currency"), _zone_name(found[0]))

    def ad_rows(self, first: date, last: date) -> list[Json]:
        try:
            return self._report(first, last, "ad", METRICS, ANY_STATUS)
        except TooBigError as cut:
            try:
                return self._by_campaign(first, last)
            except PassingError:
                raise
            except SourceError:
                raise cut from None  # fewer days may yet help, and this names the way out

    def _by_campaign(self, first: date, last: date) -> list[Json]:
        report = partial(self._report, first, last)
        campaigns = report("campaign", ["spend"], {"campaign_status": ["STATUS_ALL"]})
        ids = sorted({str(_cells(row).get("campaign_id", "")) for row in campaigns})
        if not (ids and all(ids)):
            raise SourceError("TikTok did not name its campaigns.")

        def ads_of(some: Sequence[str]) -> list[Json]:
            return report("ad", METRICS, {**ANY_STATUS, "campaign_ids": list(some)})

        return [row for some in batches(ids, IDS_A_FILTER) for row in in_halves(ads_of, some)]

    def total_rows(self, first: date, last: date) -> list[Json]:
        return self._report(first, last, "advertiser", ["spend"], {})

    def identify(self, row: Json) -> tuple[str | None, Hashable]:
        cells = _cells(row)
        return str(cells.get("stat_time_day"))[: len("2026-01-31")], cells.get("ad_id")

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
        self, first: date, last: date, level: str, metrics: Sequence[str], only: Json
    ) -> list[Json]:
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
            reply = self._client.request(
                "GET", f"{API}/report/integrated/get/", params={**query, "page": number}
            )
            if cut := reply.headers.get("x-tt-ads-throttle"):
                raise TooBigError(
                    f"TikTok cut its report at 20,000 ads. Import an export instead. ({mask(cut)})"
                )
            return mapping(reply.json, "data")

        def following(page: Json, number: int) -> int | None:
            return number + 1 if number < _counted(page, "total_page") else None

        rows: list[Json] = []
        for _, page in pages(fetch, following, rows="list", first=1):
            rows += rows_in(page, "list") if page.get("list") else ()
        if len(rows) < _counted(page, "total_number"):
            raise PassingError("TikTok sent fewer rows than it counted.")
        return rows

    def _judge(self, reply: Reply) -> None:
        """Errors come as HTTP 200, with a code."""
        code = dig(reply.json, "code")
        if code is None and reply.status == 200:
            raise PassingError(f"TikTok sent a reply without a code: {reply.excerpt}")
        if not code:
            return
        said = mask(f"(TikTok's error {code}: {reply.json.get('message')})")
        token = f"The token in {self.settings.token_env}"
        if code in THROTTLED:
            raise ThrottledError(f"TikTok is limiting calls. {said}", block=300)
        if code in PASSING or reply.status == 429 or reply.status >= 500:
            raise PassingError(f"TikTok has a passing fault. {said}")
        if code in BAD_TOKEN:
            raise SourceError(f"{token} is not valid. Authorise the app again. {said}")
        if code in NO_ACCESS:
            advice = "Check the id, and the role of the person who authorised the app."
            raise SourceError(f"{token} may not read {self._advertiser}. {advice} {said}")
        raise SourceError(f"TikTok refused the request. {said}")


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
