"""Google Ads: daily cost for each ad, and for each campaign, whose figure is the true one."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import date, timedelta

from msgspec.structs import replace

from netroas.records import Spend
from netroas.records.values import count, money, required
from netroas.sources.ads.common import TODAY_EVERY, AdSource, account_number, spend_of
from netroas.sources.base import Account, Json, ListedAccount
from netroas.sources.http.faults import bad_request, retired
from netroas.sources.http.google_auth import EXAMPLE, GoogleClient, GoogleSettings
from netroas.sources.http.paging import rows_in
from netroas.sources.http.payloads import dig, mapping, word
from netroas.support.errors import PassingError, SourceError
from netroas.support.secrets import mask
from netroas.support.translation import t

ACCOUNT = ("id", "descriptive_name", "currency_code", "time_zone", "manager")
CUSTOMER = ", ".join(f"customer.{field}" for field in ACCOUNT)
CLIENT = ", ".join(f"customer_client.{field}" for field in (*ACCOUNT, "status"))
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
    today_every: timedelta = TODAY_EVERY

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
        self._sign_in()
        customer = self._turn_to(settings.account, settings.login_customer)
        if customer.get("manager"):
            raise SourceError(
                "{account} is a manager account, which has no spend of its own. Put it in "
                "login_customer, and the id of the account that runs the ads in account.",
                account=settings.account,
            )
        return self.connected_to(
            self._customer, word(customer, "currencyCode"), word(customer, "timeZone")
        )

    def accounts(self) -> list[ListedAccount]:
        self._sign_in()
        path = f"/{self.settings.api_version}/customers:listAccessibleCustomers"
        found: dict[str, ListedAccount] = {}
        refusal = None
        for name in dig(self._client.get(path), "resourceNames") or ():
            try:
                for account in self._accounts_under(name.removeprefix("customers/")):
                    found.setdefault(account.keys["account"], account)
            except PassingError:
                raise
            except SourceError as error:  # closed accounts are listed too
                refusal = error
        if refusal and not found:
            raise refusal
        return list(found.values())

    def _accounts_under(self, own: str) -> list[ListedAccount]:
        """Itself, or a manager's clients at any depth."""
        customers, manager = [self._turn_to(own, None)], ""
        if customers[0].get("manager"):
            self._headers["login-customer-id"] = manager = own
            rows = self._search(f"SELECT {CLIENT} FROM customer_client")
            clients = (mapping(row, "customerClient") for row in rows)
            customers = [
                c for c in clients if c.get("status") == "ENABLED" and not c.get("manager")
            ]
        return [
            ListedAccount(
                name=word(customer, "descriptiveName"),
                currency=word(customer, "currencyCode"),
                keys={"account": str(customer.get("id")), "login_customer": manager},
            )
            for customer in customers
        ]

    def _sign_in(self) -> None:
        self._headers: dict[str, str] = {}
        if variable := self.settings.developer_token_env:
            self._headers["developer-token"] = self.context.secrets[variable]
        self._shown_id: str | int = t("its accounts")
        self._client = GoogleClient(
            self,
            "Google Ads",
            "https://googleads.googleapis.com",
            scope="adwords",
            headers=self._headers,
            check_error=self._check_error,
        )

    def _turn_to(self, account: str | int, manager: str | int | None) -> Json:
        """Later calls are about this account. Gives what Google says of it."""
        self._customer, self._shown_id = account_number(account), account
        self._headers.pop("login-customer-id", None)
        if manager:
            self._headers["login-customer-id"] = account_number(manager)
        found = self._search(f"SELECT {CUSTOMER} FROM customer")
        return mapping(found[0], "customer") if found else {}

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
                    refusal = t("Google Ads will not show {id}.", id=self._shown_id)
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
