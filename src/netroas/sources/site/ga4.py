"""Google Analytics 4: each day's sessions, by source, medium and campaign."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from netroas.records import Traffic
from netroas.records.values import money, text
from netroas.sources.ads.common import account_number
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.http.google_auth import EXAMPLE, GoogleClient, GoogleSettings
from netroas.sources.http.paging import pages
from netroas.sources.http.payloads import dig, word
from netroas.support import clock
from netroas.support.errors import BadRecordError, PassingError
from netroas.support.translation import t

DIMENSIONS = ("date", "sessionSource", "sessionMedium", "sessionCampaignName", "sessionCampaignId")
METRICS = ("sessions", "engagedSessions", "ecommercePurchases")
PAGE_SIZE = 100_000
# What GA4 writes where a visit had no such value.
NO_VALUE = ("(not set)", "(none)")
NO_CAMPAIGN = (*NO_VALUE, "(direct)", "(organic)", "(referral)")


class Ga4Settings(GoogleSettings, kw_only=True, frozen=True):
    sweep: timedelta = timedelta(days=14)
    final_after: timedelta = timedelta(days=12)

    def __post_init__(self) -> None:
        account_number(
            self.account, t("123456789, the property's (not the G- id of a data stream)")
        )


class Ga4(ApiSource[Ga4Settings]):
    settings_type = Ga4Settings
    finds_changes = "days"
    whole_since_edition = 2  # the row of `(other)`
    provides = "traffic"
    latency = timedelta(days=2)
    example = f"""\
account = "123456789"                # the property's id, not the G- id
{EXAMPLE}"""

    def connect(self) -> Account:
        self._property = account_number(self.settings.account)
        self._client = GoogleClient(
            self,
            "GA4",
            "https://analyticsdata.googleapis.com",
            scope="analytics.readonly",
            tries=3,  # a property is locked after ten server errors in an hour
        )
        # Only a report tells the property's zone.
        probe = self._report(clock.today(self.zone) - timedelta(days=2), ("date",), offset=0)
        return Account(id=self._property, timezone=word(probe, "metadata.timeZone"))

    def extract(self, window: Window) -> Iterator[Raw]:
        # Day by day, which keeps a big site furthest from sampling and the "(other)" row.
        for day in window.days:
            payload = {"day": str(day), "timezone": window.zone.key, "rows": self._rows(day)}
            yield Raw(str(day), payload)

    def normalise(self, payload: Json) -> Iterator[Traffic | BadRecordError]:
        # Origins that differ only in how GA4 spells "nothing" are one.
        origins: dict[tuple[str | None, ...], list[list[Decimal]]] = defaultdict(list)
        for row in payload["rows"]:
            origin = (
                _known(row.get("sessionSource"), NO_VALUE),
                _known(row.get("sessionMedium"), NO_VALUE),
                _known(row.get("sessionCampaignName"), NO_CAMPAIGN),
                _known(row.get("sessionCampaignId"), NO_CAMPAIGN),
            )
            try:
                figures = [money(row.get(metric) or 0) or Decimal(0) for metric in METRICS]
                origins[origin].append(figures)
            except BadRecordError as error:
                yield BadRecordError("visits from {origin}: {error}", origin=origin[0], error=error)
        for (source, medium, campaign, campaign_id), rows in origins.items():
            sessions, engaged, purchases = map(sum, zip(*rows, strict=True))
            yield Traffic(
                day=date.fromisoformat(payload["day"]),
                timezone=payload["timezone"],
                sessions=int(sessions),
                engaged_sessions=int(engaged),
                purchases=Decimal(purchases),
                campaign_id=campaign_id,
                utm_source=source,
                utm_medium=medium,
                utm_campaign=campaign,
            )

    def _rows(self, day: date) -> list[Json]:
        found = {}
        for _, page in pages(partial(self._report, day, DIMENSIONS), _next, rows="rows", first=0):
            for flag, caveat in _caveats().items():
                if dig(page, f"metadata.{flag}"):
                    self.warn(caveat)
            headers = (*page.get("dimensionHeaders", ()), *page.get("metricHeaders", ()))
            names = [header["name"] for header in headers] or DIMENSIONS + METRICS
            for row in page.get("rows") or ():
                origin = tuple(cell.get("value", "") for cell in row["dimensionValues"])
                figures = (cell.get("value") for cell in row["metricValues"])
                found[origin] = dict(zip(names, (*origin, *figures), strict=True))
        # Each row is this day's, even the one that has "(other)" for a date.
        return [found[origin] for origin in sorted(found)]

    def _report(self, day: date, dimensions: tuple[str, ...], offset: int) -> Any:
        request = {
            "dateRanges": [{"startDate": str(day), "endDate": str(day)}],
            "dimensions": [{"name": name} for name in dimensions],
            "metrics": [{"name": name} for name in METRICS],
            "orderBys": [{"dimension": {"dimensionName": name}} for name in dimensions],
            "limit": str(PAGE_SIZE),
            "offset": str(offset),
        }
        return self._client.post(f"/v1beta/properties/{self._property}:runReport", json=request)


def _caveats() -> dict[str, str]:
    return {
        "subjectToThresholding": t("GA4 may have withheld rows with few users (thresholding)."),
        "dataLossFromOtherRow": t('GA4 merged some sources and campaigns into "(other)".'),
        "samplingMetadatas": t("GA4 estimated some figures from a sample."),
        "dataTruncationReasons": t("GA4 truncated some of its data."),
        "emptyReason": t("GA4 withheld a whole report, so some days show no visits."),
    }


def _next(page: Json, offset: int) -> int | None:
    received = len(page.get("rows") or ())
    if offset + received >= int(page.get("rowCount", 0)):
        return None
    if not received:
        raise PassingError("{platform} sent fewer rows than it counted.", platform="GA4")
    return offset + received


def _known(value: str | None, placeholders: tuple[str, ...]) -> str | None:
    return None if value in placeholders else text(value)
