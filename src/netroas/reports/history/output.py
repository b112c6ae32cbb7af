"""All that reports stand on, as lines of text that are the same on either engine."""

from collections.abc import Iterator

from msgspec import Struct

from netroas.records.keys import SEPARATOR
from netroas.warehouse.engines.base import Session

NULL = "\x1e"
_PLACE = ("channel", "campaign_id", "campaign", "adset_id", "adset", "ad_id", "ad")


class Output(Struct, frozen=True):
    rows: str  # what follows `from`
    keys: tuple[str, ...]
    texts: tuple[str, ...] = ()
    amounts: tuple[str, ...] = ()


OUTPUTS = {
    "sales": Output(
        "silver.priced_sales",
        keys=("source", "payment_id"),
        texts=(
            *("order_id", "day", "sold_at", "status", "method", "order_method", "kind", "product"),
            *("affiliate", "customer", "account", *_PLACE, "reason", "counts_as_order", "evidence"),
            *("is_purchase", "created_at", "paid_at", "refunded_at", "charged_back_at"),
            *("lacks_rate", "original_currency"),
        ),
        amounts=(
            *("amount", "gross_revenue", "refunds", "chargebacks", "net_revenue", "pending"),
            *("disputed", "fees", "taxes", "product_cost", "original_amount"),
            *("units", "shipping_cost"),
        ),
    ),
    "spend": Output(
        "silver.priced_spend",
        keys=("source", "day", "channel", "campaign_id", "adset_id", "ad_id", "original_currency"),
        texts=(
            *("timezone", "campaign", "adset", "ad", "impressions", "clicks"),
            *("spread_from", "spread_to", "lacks_rate"),
        ),
        amounts=("spend", "ad_tax", "platform_purchases", "platform_revenue", "original_spend"),
    ),
    "traffic": Output(
        """
        silver.traffic
        left join (select tracking_key, description as tracking from silver.trackings) as trackings
            using (tracking_key)
        left join silver.known_attributions on tracking_key = origin_key
        """,
        keys=("source", "day", "tracking", "utm_medium"),
        texts=("timezone", "channel", "campaign_id", "campaign", "sessions", "engaged_sessions"),
        amounts=("purchases",),
    ),
    "search": Output(
        "silver.search",
        keys=("source", "day", "query", "page"),
        texts=("timezone", "clicks", "impressions"),
        amounts=("position",),
    ),
    "leads": Output(
        "silver.known_leads left join silver.known_attributions using (origin_key)",
        keys=("source", "customer", "created_at"),
        texts=("day", "is_counted", *_PLACE),
    ),
    "items": Output(
        "silver.item_costs",
        keys=("source", "payment_id", "product", "sku"),
        texts=("quantity",),
        amounts=("share_from", "share_to", "cost"),
    ),
    "rejected": Output("bronze.rejected", keys=("source", "record_key")),
}


def lines_of(session: Session, output: Output) -> Iterator[list[tuple[str, ...]]]:
    """Each row's keys, and its other values, a part at a time."""
    amounts = (f"cast({name} as numeric(38, 12))" for name in output.amounts)
    query = f"select {_joined(*output.keys)}, {_joined(*output.texts, *amounts)} from {output.rows}"
    return session.stream(query)


def _joined(*values: str) -> str:
    texts = ", ".join(f"coalesce(cast({value} as text), chr({ord(NULL)}))" for value in values)
    return f"concat_ws(chr({ord(SEPARATOR)}), {texts})" if values else "''"
