"""Google Ads: daily cost for each ad, and for each campaign, whose figure is the true one."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import date, timedelta

from msgspec.structs import replace

from netroas.records import Spend
from netroas.records.values import count, money, required
from netroas.sources.ads.common import AdSource, account_number, spend_of
from netroas.sources.base import Account, Json
from netroas.sources.http.faults import bad_request, retired
from netroas.sources.http.google_auth import EXAMPLE, GoogleClient, GoogleSettings
from netroas.sources.http.paging import rows_in
from netroas.sources.http.payloads import dig, mapping, word
from netroas.support.errors import PassingError, SourceError
from netroas.support.secrets import mask
from netroas.support.translation import t

CUSTOMER = "customer.id, customer.currency_code, customer.time_zone, customer.manager"
CAMPAIGN = (
    "segments.date, campaign.id, campaign.name, metrics.cost_micros, metrics.impressions, "
    "metrics.clicks, metrics.conversions, metrics.conversions_value"
)
AD = f"{CAMPAIGN}, ad_group.id, ad_group.name, ad_group_ad.ad.id, ad_group_ad.ad.name"
COUNTS = ("impressions", "clicks", "platform_purchases", "platform_revenue")


class GoogleAdsSettings(GoogleSettings, kw_only=True, frozen=True):
    login_customer: str | int | None = None
    developer_token_env: str | None = None
    api_version: str = "v26"
    sweep: timedelta = timedelta(days=32)
    final_after: timedelta = timedelta(days=30)

    def __post_init__(self) -> None:
        account_number(self.account, "123-456-7890")
        if self.login_customer:
            account_number(self.login_customer, "123-456-7890", key="login_customer")


class GoogleAds(AdSource[GoogleAdsSettings]):
    settings_type = GoogleAdsSettings
    channel = "google"
    example = f"""\
account = "123-456-7890"             # the customer id of the account that runs the ads
# login_customer = "987-654-3210"    # the manager account, if access is through one
{EXAMPLE}"""

    def connect(self) -> Account:
        settings = self.settings
        headers = {}
        if settings.login_customer:
            headers["login-customer-id"] = account_number(settings.login_customer)
        if settings.developer_token_env:
            headers["developer-token"] = self.context.secrets[settings.developer_token_env]
        self._customer = account_number(settings.account)
        self._client = GoogleClient(
            self,
            "Google Ads",
            "https://googleads.googleapis.com",
            scope="adwords",
            headers=headers,
            check_error=self._check_error,
        )
        found = self._search(f"SELECT {CUSTOMER} FROM customer")
        customer = mapping(found[0], "customer") if found else {}
        if customer.get("manager"):
            raise SourceError(
                "{account} is a manager account, which has no spend of its own. Put it in "
                "login_customer, and the id of the account that runs the ads in account.",
                account=settings.account,
            )
        return self.connected_to(
            self._customer, word(customer, "currencyCode"), word(customer, "timeZone")
        )

    def ad_rows(self, first: date, last: date) -> list[Json]:
        return self._search(
            f"SELECT {AD} FROM ad_group_ad {_between(first, last)}", can_shrink=True
        )

    def total_rows(self, first: date, last: date) -> list[Json]:
        return self._search(f"SELECT {CAMPAIGN} FROM campaign {_between(first, last)}")

    def identify(self, row: Json) -> tuple[str | None, Hashable]:
        # An ad's id can repeat across ad groups.
        key = "/".join(
            word(row, f"{part}.id") or "" for part in ("campaign", "adGroup", "adGroupAd.ad")
        )
        return word(row, "segments.date"), key

    def figures(self, row: Json) -> Json:
        # Google may leave out a metric that is zero.
        return {
            "campaign_id": required(word(row, "campaign.id"), "campaign.id"),
            "campaign": word(row, "campaign.name"),
            "adset_id": word(row, "adGroup.id"),
            "adset": word(row, "adGroup.name"),
            "ad_id": word(row, "adGroupAd.ad.id"),
            "ad": word(row, "adGroupAd.ad.name"),
            "spend": money(dig(row, "metrics.costMicros") or 0, decimals=6),
            "impressions": count(dig(row, "metrics.impressions") or 0),
            "clicks": count(dig(row, "metrics.clicks") or 0),
            "platform_purchases": money(dig(row, "metrics.conversions") or 0),
            "platform_revenue": money(dig(row, "metrics.conversionsValue") or 0),
        }

    def remainders(self, ads: list[Spend], totals: list[Spend]) -> Iterator[Spend]:
        """Each campaign less its ads. Performance Max has no ads, so all of it is a remainder."""
        ads_of = defaultdict(list)
        for ad in ads:
            ads_of[ad.campaign_id].append(ad)
        for campaign in totals:
            own = ads_of[campaign.campaign_id]
            spend = campaign.spend - spend_of(own)
            if spend or not own:
                rest = {
                    name: max(0, getattr(campaign, name) - sum(getattr(ad, name) for ad in own))
                    for name in COUNTS
                }
                yield replace(campaign, spend=spend, **rest)

    def _search(self, query: str, *, can_shrink: bool = False) -> list[Json]:
        path = f"/{self.settings.api_version}/customers/{self._customer}/googleAds:searchStream"
        stream = self._client.post(path, json={"query": query}, can_shrink=can_shrink)
        if not isinstance(stream, list):
            raise PassingError("Google Ads sent a reply that is not a stream of rows.")
        return [row for part in stream if dig(part, "results") for row in rows_in(part, "results")]

    def _check_error(self, error: Json) -> None:
        version = self.settings.api_version
        for detail in error.get("details") or ():
            for failure in detail.get("errors") or ():
                kind, code = next(iter(failure.get("errorCode", {}).items()), (None, None))
                said = mask(f"({code}: {failure.get('message')})")
                asked = word(failure, "details.quotaErrorDetails.retryDelay")
                if delay := re.fullmatch(r"(\d+(?:\.\d+)?)s", asked or ""):
                    limit = t("Google Ads is limiting calls for {time}.", time=delay[0])
                    raise PassingError(f"{limit} {said}", wait=float(delay[1]))
                if code == "UNSUPPORTED_VERSION":
                    raise retired("Google Ads", version, said)
                if advice := _advice(code):
                    refusal = t("Google Ads will not show {id}.", id=self.settings.account)
                    raise SourceError(f"{refusal} {advice} {said}")
                if kind in ("queryError", "dateRangeError"):
                    raise bad_request("Google Ads", said)
        # A version that has been removed leaves no address behind.
        if error.get("code") in (404, 501):
            raise retired("Google Ads", version, f"(HTTP {error['code']})")


def _advice(code: str | None) -> str | None:
    return {
        "USER_PERMISSION_DENIED": t(
            "If you reach it through a manager account, set login_customer."
        ),
        "CLOUD_PROJECT_NOT_APPROVED_FOR_PRODUCTION": t(
            "Apply for Explorer access for the Cloud project."
        ),
        "CUSTOMER_NOT_ENABLED": t("The account is closed, or was never set up."),
        "CUSTOMER_NOT_FOUND": t("No account has this id."),
        "NOT_ADS_USER": t("Add the credential's user to the account."),
        "DEVELOPER_TOKEN_PARAMETER_MISSING": t("Set developer_token_env."),
    }.get(code or "")


def _between(first: date, last: date) -> str:
    return f"WHERE segments.date BETWEEN '{first}' AND '{last}'"
