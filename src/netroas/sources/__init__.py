"""Stage 1, extract: a module or package per platform, which says only what is peculiar to it.

A source knows no database. Its module is imported only by projects that use it.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from netroas.sources.base import Settings, Source

_CLASSES = {
    "meta_ads": "ads.meta.api.MetaAds",
    "google_ads": "ads.google.api.GoogleAds",
    "tiktok_ads": "ads.tiktok.api.TikTokAds",
    "mercado_pago": "gateways.mercado_pago.api.MercadoPago",
    "stripe": "gateways.stripe.api.Stripe",
    "hotmart": "gateways.hotmart.api.Hotmart",
    "kiwify": "gateways.kiwify.api.Kiwify",
    "pagarme": "gateways.pagarme.api.Pagarme",
    "asaas": "gateways.asaas.api.Asaas",
    "shopify": "gateways.shopify.api.Shopify",
    "monetizze": "gateways.monetizze.Monetizze",
    "cakto": "gateways.cakto.Cakto",
    "hubla": "gateways.hubla.Hubla",
    "perfect_pay": "gateways.perfect_pay.PerfectPay",
    "order_api": "gateways.order_api.OrderApi",
    "ga4": "site.ga4.Ga4",
    "search_console": "site.search_console.SearchConsole",
    "exchange_rates": "exchange_rates.ExchangeRates",
    "sheet": "files.sheet.Sheet",
    "files": "files.folder.Folder",
}
SOURCE_TYPES = tuple(_CLASSES)
# Raised whenever a reading or a fold is corrected. Every project then replays its records once.
READING_EDITION = 3


def bank_among(sources: Mapping[str, Settings]) -> str | None:
    """The name of the source of exchange rates."""
    return next((name for name, each in sources.items() if each.type == "exchange_rates"), None)


def source_class(source_type: str) -> type[Source[Any]]:
    module, name = _CLASSES[source_type].rsplit(".", 1)
    found: type[Source[Any]] = getattr(import_module(f"{__name__}.{module}"), name)
    return found
