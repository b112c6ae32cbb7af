"""Shopify: orders by update time, through the Admin GraphQL API. Each is also its one payment."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from netroas.records import LeftOut, Payment
from netroas.records.goods import Item
from netroas.sources.base import Account, ApiSource, Json, Raw, Window
from netroas.sources.gateways.common import (
    OVERRUN,
    credential_in,
    in_utc,
    not_in_account,
    too_many,
)
from netroas.sources.gateways.shopify.items import items_of
from netroas.sources.gateways.shopify.payment import payment_of
from netroas.sources.gateways.shopify.webhook import ShopifyWebhook
from netroas.sources.http.client import Client, Reply
from netroas.sources.http.paging import listed, pages, rows_in
from netroas.sources.http.payloads import dig, entries, key_of, mapping, time_if_any, word
from netroas.sources.http.tokens import RenewingToken
from netroas.sources.webhooks import WebhookSettings
from netroas.support import clock
from netroas.support.errors import InvalidValueError, PassingError, SourceError
from netroas.support.secrets import mask

GRAPHQL = "/admin/api/2026-07/graphql.json"
LINES = (
    "pageInfo{hasNextPage endCursor} "
    "nodes{sku name quantity currentQuantity discountedTotalSet{...M}}"
)
FIELDS = (
    """\
id name test createdAt updatedAt cancelledAt displayFinancialStatus email
  paymentGatewayNames customAttributes{key value} disputes{id status initiatedAs}
  totalPriceSet{...M} totalReceivedSet{...M} totalRefundedSet{...M}
  transactions{kind status paymentId processedAt amountSet{...M}
   fees{amount{amount currencyCode}}}
  customerJourneySummary{ready lastVisit{landingPage
   utmParameters{source medium campaign content term}}}
  lineItems(first:5){"""
    + LINES
    + "}"
)
MONEY = "fragment M on MoneyBag{shopMoney{amount currencyCode}}"
# Its cost is that of the most that it could bring, and may not pass 1,000 points.
ORDERS = (
    "query($after:String,$q:String!){orders(first:25,after:$after,sortKey:UPDATED_AT,query:$q){"
    "pageInfo{hasNextPage endCursor} nodes{" + FIELDS + "}}}" + MONEY
)
ORDER = "query($id:ID!){order(id:$id){" + FIELDS + "}}" + MONEY
MORE_LINES = (
    "query($id:ID!,$after:String){order(id:$id){lineItems(first:100,after:$after){"
    + LINES
    + "}}}"
    + MONEY
)
SCOPES = "query{currentAppInstallation{accessScopes{handle}}}"

SHORT_HISTORY = timedelta(days=60)
# Paging stops at 25,000 orders, so a new search takes over before that.
ORDERS_PER_SEARCH = 24_000


class ShopifySettings(WebhookSettings, kw_only=True, frozen=True):
    keys_of_host = ("account",)

    account: str | None = None
    token_env: str = "SHOPIFY_TOKEN"
    client_id_env: str | None = None
    client_secret_env: str | None = None

    def __post_init__(self) -> None:
        if not (
            self.base_url or re.fullmatch(r"[a-z0-9][a-z0-9-]*\.myshopify\.com", self.shop or "")
        ):
            raise InvalidValueError('account must be the shop\'s "name" or "name.myshopify.com"')
        if bool(self.client_id_env) != bool(self.client_secret_env):
            raise InvalidValueError("client_id_env and client_secret_env go together")

    @property
    def shop(self) -> str | None:
        name = (self.account or "").strip().lower().removeprefix("https://").rstrip("/")
        return name.removesuffix(".myshopify.com") + ".myshopify.com" if name else None


class Shopify(ShopifyWebhook[ShopifySettings], ApiSource[ShopifySettings]):
    settings_type = ShopifySettings
    finds_changes = "updated"
    whole_since_edition = 3  # the lines
    example = """\
account = "my-shop"          # as in my-shop.myshopify.com
token_env = "SHOPIFY_TOKEN"  # the variable that holds an Admin API token; or, for an app's keys:
# client_id_env = "SHOPIFY_CLIENT_ID"
# client_secret_env = "SHOPIFY_CLIENT_SECRET"
"""

    def connect(self) -> Account:
        settings = self.settings
        keys = settings.client_id_env or settings.token_env, settings.client_secret_env
        self._credential = credential_in(*keys)
        self._token = RenewingToken(self._sign_in, self._credential)
        self._client = self._new_client(headers=self._headers, check_reply=self._check_reply)
        first_day = clock.today(self.zone) - SHORT_HISTORY + timedelta(days=1)
        if settings.since and settings.since >= first_day:
            return Account(id=settings.shop)
        scopes = self._scopes()
        if "read_all_orders" in scopes or (not scopes and self._shows_old_orders()):
            return Account(id=settings.shop)
        self.warn(
            "Without the scope read_all_orders, Shopify shows only the last 60 days: orders "
            "from before {day}, and their refunds, are not read. Grant it, or import an "
            "export.",
            day=first_day,
        )
        return Account(id=settings.shop, history_from=first_day if scopes else None)

    def _new_client(self, **options: Any) -> Client:
        host = f"https://{self.settings.shop}"
        return Client(self, "Shopify", host, credential=self._credential, **options)

    def _headers(self) -> dict[str, str]:
        return {"X-Shopify-Access-Token": self._token.value()}

    def _sign_in(self) -> Any:
        settings, secrets = self.settings, self.context.secrets
        if not (settings.client_id_env and settings.client_secret_env):
            return {"access_token": secrets[settings.token_env]}
        form = {
            "grant_type": "client_credentials",
            "client_id": secrets[settings.client_id_env],
            "client_secret": secrets[settings.client_secret_env],
        }
        return self._new_client().post("/admin/oauth/access_token", data=form)

    def _scopes(self) -> list[str]:
        """The app's scopes, or none if Shopify does not tell. Nothing but a warning needs them."""
        client = self._new_client(headers=self._headers, check_reply=self._check_reply, tries=1)
        try:
            reply = client.post(GRAPHQL, json={"query": SCOPES, "variables": {}})
        except SourceError as error:
            self._client.slow_down(getattr(error, "wait", None) or 0)
            return []
        match reply:
            case {"data": {"currentAppInstallation": {"accessScopes": list(scopes)}}}:
                return [scope["handle"] for scope in scopes]
        return []

    def _shows_old_orders(self) -> bool:
        oldest = self._orders(datetime(2006, 1, 1, tzinfo=UTC), None)["nodes"]
        times = filter(None, (time_if_any(order, "createdAt") for order in oldest))
        return any(clock.now() - created > SHORT_HISTORY for created in times)

    def _check_reply(self, reply: Reply) -> None:
        """GraphQL's errors, throttling among them, come under HTTP 200."""
        if reply.status in (400, 404):
            raise SourceError(
                "Shopify refused the call. Check that account is the shop that "
                "issued {credential}. (HTTP {status}: {said})",
                credential=self._credential,
                status=reply.status,
                said=reply.excerpt,
            )
        if reply.status != 200 or not isinstance(reply.json, dict):
            return
        wait = _time_to_afford(reply.json)
        errors = reply.json.get("errors") or []
        for error in errors if isinstance(errors, list) else [errors]:
            said = str(error).upper()
            if "THROTTLED" in said:
                raise PassingError("Shopify is throttling.", wait=wait)
            if "INTERNAL_SERVER_ERROR" in said:
                raise PassingError("Shopify failed: {said}", said=reply.excerpt)
            if entries(error, "path")[-1:] == ["email"]:
                self.warn(
                    "Shopify withholds buyers' e-mails. "
                    "Give the app access to protected customer data."
                )
                continue
            raise SourceError(
                "Shopify refused the query. Check that the app behind {credential} has the "
                "scope read_orders. ({said})",
                credential=self._credential,
                said=mask(str(error))[:300],
            )
        self._client.slow_down(wait)

    def extract(self, window: Window) -> Iterator[Raw]:
        since, end = window.start.replace(microsecond=0), window.end + OVERRUN
        while True:
            latest, count = since, 0
            for number, page in pages(partial(self._orders, since), _next_cursor, rows="nodes"):
                for order in page["nodes"]:
                    updated = time_if_any(order, "updatedAt") or latest
                    if updated <= end:
                        yield Raw(
                            key_of(order), self._whole(order), f"{since:%FT%T}, page {number}"
                        )
                    latest, count = updated, count + 1
                if latest > end or not page["pageInfo"]["hasNextPage"]:
                    return
                if count >= ORDERS_PER_SEARCH:
                    break
            if latest <= since:
                raise too_many("Shopify", count, since)
            since = latest

    def _orders(self, since: datetime, after: str | None) -> Json:
        variables = {"q": f"updated_at:>='{in_utc(since)}'", "after": after}
        reply = self._client.post(GRAPHQL, json={"query": ORDERS, "variables": variables})
        info = mapping(reply, "data.orders.pageInfo")
        if "hasNextPage" not in info:
            raise PassingError("Shopify did not say whether it has more orders. Sync again.")
        return {"nodes": rows_in(reply, "data.orders.nodes"), "pageInfo": info}

    def fetch(self, order_id: str) -> Raw | LeftOut:
        variables = {"id": f"gid://shopify/Order/{order_id}"}
        reply = self._client.post(GRAPHQL, json={"query": ORDER, "variables": variables})
        if "order" not in mapping(reply, "data"):
            raise PassingError("Shopify failed: {said}", said=mask(str(reply))[:300])
        order = mapping(reply, "data.order")
        return Raw(key_of(order), self._whole(order)) if order else not_in_account(order_id)

    def _whole(self, order: Json) -> Json:
        """With all of its lines, and none of their cursors."""
        lines = entries(order, "lineItems.nodes")
        if after := _more_lines(mapping(order, "lineItems")):
            fetch = partial(self._lines, word(order, "id"))
            rest = listed(fetch, _more_lines, rows="nodes", first=after)
            lines = [*lines, *(line for _, line in rest)]
        return {**order, "lineItems": {"nodes": lines}}

    def _lines(self, order_id: str | None, after: str) -> Json:
        variables = {"id": order_id, "after": after}
        reply = self._client.post(GRAPHQL, json={"query": MORE_LINES, "variables": variables})
        return mapping(reply, "data.order.lineItems")

    def normalise(self, payload: Json) -> Iterator[Payment | Item | LeftOut]:
        yield (payment := payment_of(payload))
        if isinstance(payment, Payment):
            yield from items_of(payload, payment)


def _time_to_afford(reply: Json) -> float:
    """Seconds until the bucket holds enough points for the same query again."""
    match dig(reply, "extensions.cost"):
        case {
            "requestedQueryCost": cost,
            "throttleStatus": {"currentlyAvailable": available, "restoreRate": rate},
        } if cost and rate:
            return max(0.0, float((cost - available) / rate))
    return 0


def _more_lines(page: Json, cursor: str | None = None) -> str | None:
    if not dig(page, "pageInfo.hasNextPage"):
        return None
    if not (after := word(page, "pageInfo.endCursor")):
        raise PassingError("Shopify failed: {said}", said=mask(str(page))[:300])
    return after


def _next_cursor(page: Json, cursor: str | None) -> str | None:
    return page["pageInfo"].get("endCursor") or cursor
