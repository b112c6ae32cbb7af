"""The files that the shop's ad platforms and its checkout would give at a certain time."""

import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

from netroas.demo import shop
from netroas.demo.history import History, Payment, share_of_day
from netroas.support.money import cents

_AD_HEADERS = {
    "meta": "Dia,Nome da campanha,Identificação da campanha,Nome do conjunto de anúncios,"
    "Identificação do conjunto de anúncios,Nome do anúncio,Identificação do anúncio,Moeda,"
    "Valor usado (BRL),Impressões,Cliques no link,Compras,Valor de conversão da compra",
    "google": "Day,Campaign,Campaign ID,Ad group,Ad group ID,Ad name,Ad ID,Currency code,"
    "Cost,Impr.,Clicks,Conversions,Conv. value",
    "tiktok": "By Day,Campaign name,Campaign ID,Ad group name,Ad group ID,Ad name,Ad ID,Currency,"
    "Cost,Impressions,Clicks (destination),Purchases (website),Purchase value (website)",
}
_PAYMENT_HEADER = (
    "payment_id,order_id,status,method,amount,fee,commission,created_at,updated_at,paid_at,"
    "refunded_at,charged_back_at,customer,product,kind,parent_order_id,affiliate,"
    "utm_source,utm_campaign,utm_medium,utm_content,seller_shipping_cost"
)
# A share of the amount, and a fixed part.
_FEES = {
    "card": (Decimal("0.0499"), Decimal("1.00")),
    "pix": (Decimal("0.0199"), Decimal(0)),
    "boleto": (Decimal(0), Decimal("3.49")),
}
_COMMISSION = Decimal("0.40")
_LEAD_HEADER = "email,created_at,utm_source,utm_campaign,utm_medium,utm_content"
# The shop pays this much more to the carrier than it charges.
_SHIPPING_LOSS = Decimal("1.50")
# The source of each export.
SOURCES = {name: name for name in (*_AD_HEADERS, "leads")} | dict.fromkeys(
    ("costs", "items", "checkout"), "checkout"
)


def write_export(path: Path, name: str, history: History, first: date, now: datetime) -> None:
    """What the export of this name has at `now` of the days from `first` on."""
    rows: Iterable[Sequence[object]]
    begun = (p for p in history.payments if first <= _start(p).date() and _start(p) <= now)
    if name in _AD_HEADERS:
        header, rows = _AD_HEADERS[name], _ad_rows(history, name, first, now)
    elif name == "costs":
        header = "sku,unit_cost,since"
        rows = (
            (sku, cost, age and history.today - timedelta(age))
            for sku, cost, age in shop.UNIT_COSTS
        )
    elif name == "items":
        header = "order_id,sku,product,quantity,amount"
        rows = (
            (order.id, item.sku, item.name, quantity, item.price * quantity)
            for order in dict.fromkeys(p.order for p in begun if p.order.product.sku)
            for item, quantity in order.lines
        )
    elif name == "leads":
        leads = (lead for lead in history.leads if first <= lead.at.date() and lead.at <= now)
        header = _LEAD_HEADER
        rows = ((lead.email, lead.at.isoformat(" ")[:19], *lead.utms) for lead in leads)
    else:
        header, rows = _PAYMENT_HEADER, (_payment_row(p, now) for p in sorted(begun, key=_start))
    # The byte-order mark makes Excel show the accents.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    os.utime(path, (now.timestamp(), now.timestamp()))


def _ad_rows(
    history: History, channel: str, first: date, now: datetime
) -> Iterator[Sequence[object]]:
    for ad, day, spent_cents, impressions, clicks, claimed in history.ad_days:
        if ad.campaign.channel == channel and first <= day <= now.date():
            done = share_of_day(now) if day == now.date() else 1
            values = [value for at, value in claimed if at <= now]
            yield (
                *(day, ad.campaign.name, ad.campaign_id, ad.adset, ad.adset_id, ad.name, ad.id),
                *("BRL", Decimal(round(spent_cents * done)).scaleb(-2)),
                *(round(impressions * done), round(clicks * done), len(values), cents(sum(values))),
            )


def _payment_row(payment: Payment, now: datetime) -> Sequence[object]:
    order, amount = payment.order, payment.order.amount
    life = [(at.isoformat(" ")[:19], status) for at, status in payment.life if at <= now]
    updated_at, status = life[-1]
    first_time = {status: at for at, status in reversed(life)}
    share, fixed = _FEES[payment.method]
    # The gateway keeps its fee when money goes back, and an affiliate does not.
    fee = cents(amount * share + fixed) if "paid" in first_time else None
    is_kept = status in ("paid", "disputed")
    commission = cents(amount * _COMMISSION * is_kept) if order.affiliate else None
    return (
        *(payment.id, order.id, status, payment.method, amount, fee, commission),
        *(life[0][0], updated_at, *map(first_time.get, ("paid", "refunded", "charged_back"))),
        *(order.customer, order.product.name, order.kind, order.parent_id, order.affiliate),
        *order.utms,
        order.shipping + _SHIPPING_LOSS if order.shipping else None,
    )


def _start(payment: Payment) -> datetime:
    return payment.life[0][0]
