"""Google Search Console: each day's organic search, for the site, each query and each page."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from netroas.records import SearchStat
from netroas.records.values import count, money, required, text
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.http.client import ThrottledError
from netroas.sources.http.google_auth import EXAMPLE, GoogleClient, GoogleSettings
from netroas.sources.http.paging import listed
from netroas.support import clock
from netroas.support.errors import BadRecordError, InvalidValueError
from netroas.support.translation import t

ZONE = "America/Los_Angeles"  # for every site
HISTORY = timedelta(days=480)  # a few days inside 16 months
PAGE_SIZE = 25_000
MOST_ROWS_A_DAY = 50_000


class SearchConsoleSettings(GoogleSettings, kw_only=True, frozen=True):
    # Google gives a day only once it is final, and that can take over three days.
    lookback: timedelta = timedelta(days=5)
    sweep: timedelta = timedelta(days=14)
    final_after: timedelta = timedelta(days=5)

    def __post_init__(self) -> None:
        if "." not in str(self.account):
            raise InvalidValueError(
                "account is {value}, but must be a site, "
                'such as "sc-domain:example.com" or "https://example.com/"',
                value=repr(self.account),
            )

    @property
    def site(self) -> str:
        """As Google spells it: a domain has a prefix, and an address ends in a slash."""
        site = str(self.account).strip()
        if "://" in site:
            return site if site.count("/") > 2 else f"{site}/"
        return "sc-domain:" + site.removeprefix("sc-domain:")


class SearchConsole(ApiSource[SearchConsoleSettings]):
    settings_type = SearchConsoleSettings
    finds_changes = "days"
    provides = "search"
    window_days = 7
    latency = timedelta(days=3)
    example = f"""\
account = "sc-domain:example.com"    # or "https://example.com/", as Search Console lists it
{EXAMPLE}"""

    def connect(self) -> Account:
        self._client = GoogleClient(
            self,
            "Search Console",
            "https://searchconsole.googleapis.com",
            scope="webmasters.readonly",
            check_error=_check_quota,
            rate=(1200, 60),
        )
        oldest = clock.today(ZoneInfo(ZONE)) - HISTORY
        return Account(id=self.settings.site, timezone=ZONE, history_from=oldest)

    def extract(self, window: Window) -> Iterator[Raw]:
        # The site's figures are asked for by themselves: its queries leave out the rare ones.
        site = self._rows(window.first_day, window.last_day, ["date"])
        for day in window.days:
            rows = {"site": [row for row in site if row["keys"] == [str(day)]]}
            for level in ("query", "page"):
                rows[level] = self._rows(day, day, ["date", level]) if rows["site"] else []
                if len(rows[level]) >= MOST_ROWS_A_DAY:
                    self.warn(
                        "Search Console lists only a day's top {count} by {level}.",
                        count=MOST_ROWS_A_DAY,
                        level=level,
                    )
            yield Raw(str(day), {"day": str(day), "timezone": window.zone.key, **rows})

    def normalise(self, payload: Json) -> Iterator[SearchStat | BadRecordError]:
        for level in ("site", "query", "page"):
            for row in payload[level]:
                try:
                    yield _stat(payload, level, row)
                except BadRecordError as error:
                    yield BadRecordError(f"{level} {row['keys'][-1]!r}: {error}")

    def _rows(self, first: date, last: date, dimensions: list[str]) -> list[Json]:
        path = f"/webmasters/v3/sites/{quote(self.settings.site, safe='')}/searchAnalytics/query"
        request = {
            "startDate": str(first),
            "endDate": str(last),
            "dimensions": dimensions,
            "type": "web",
            "dataState": "final",
            "rowLimit": PAGE_SIZE,
        }

        def fetch(start: int) -> Any:
            page = self._client.post(path, json={**request, "startRow": start})
            return {"rows": page.get("rows") or []}

        def following(page: Json, start: int) -> int | None:
            return start + len(page["rows"]) if page["rows"] else None

        rows = listed(fetch, following, rows="rows", first=0)
        found = {tuple(row["keys"]): row for _, row in rows}
        return [found[keys] for keys in sorted(found) if str(first) <= keys[0] <= str(last)]


def _check_quota(error: Json) -> None:
    # The quota on load takes longer to clear than the one by the minute, which is a 429.
    message = str(error.get("message")).lower()
    if "load quota" in message or (error.get("code") == 403 and "quota exceeded" in message):
        raise ThrottledError(t("Search Console's load quota is spent for now."), block=900)


def _stat(payload: Json, level: str, row: Json) -> SearchStat:
    key = None if level == "site" else required(text(row["keys"][-1]), level)
    return SearchStat(
        day=date.fromisoformat(payload["day"]),
        timezone=payload["timezone"],
        clicks=count(row.get("clicks")) or 0,
        impressions=count(row.get("impressions")) or 0,
        position=required(money(row.get("position")), "position"),
        query=key if level == "query" else None,
        page=key if level == "page" else None,
    )
