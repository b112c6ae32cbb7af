"""Monetizze's postback: the whole sale at each change, as a form or as JSON."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from netroas.records import LeftOut, Method, Order, OrderKind, Payment, Status
from netroas.records.values import count, tracking_in, translated
from netroas.sources.base import Json
from netroas.sources.gateways.checkouts import (
    brasilia_time,
    has_token,
    json_or_form,
    with_subscription,
    without,
)
from netroas.sources.gateways.common import ZERO, method_of, money_at, need
from netroas.sources.gateways.shares import Party, Share, earnings, takings, total
from netroas.sources.http.payloads import dig, entries, key_of, mapping, word
from netroas.sources.webhooks import Delivery, Pushed, WebhookSettings, WebhookSource
from netroas.support.translation import t

STATUSES: dict[str, Status] = {
    **dict.fromkeys(("1", "Aguardando pagamento"), "pending"),
    **dict.fromkeys(("2", "Finalizada", "6", "Completa"), "paid"),
    **dict.fromkeys(("3", "Cancelada"), "failed"),
    **dict.fromkeys(("4", "Devolvida"), "refunded"),
    **dict.fromkeys(("5", "Bloqueada"), "disputed"),
}
METHODS: dict[str, Method] = {"Cartão de crédito": "card"}
# An abandoned checkout; news of a subscription or an instalment plan; a parcel's progress.
_NO_SALE = ("7", "101", "102", "103", "104", "105", "106", "120")
_PARTIES: dict[str | None, Party] = {"Sistema": "platform", "Produtor": "own"}
_PRODUCERS_POSTBACK = "2"
_TEST_PRODUCT = "X-Wing"


class Monetizze(WebhookSource[WebhookSettings]):
    settings_type = WebhookSettings
    example = """\
# Monetizze: Ferramentas > Postback shows the account's "chave única".
webhook_secret_env = "MONETIZZE_KEY"
"""

    @staticmethod
    def webhook_help() -> str:
        return t(
            "In Monetizze, open Ferramentas > Postback, choose Server to Server, paste this "
            "address and tick every event of a sale. The secret is the chave única on that page."
        )

    def is_authentic(self, delivery: Delivery, secret: str) -> bool:
        return has_token(delivery, "chave_unica", secret)

    def event_of(self, delivery: Delivery) -> Json:
        # `json` repeats all the rest, the account's key included.
        event = without(json_or_form(delivery), "chave_unica", "json")
        return {name: _without_product_keys(value) for name, value in event.items()}

    def sales_in(self, event: Json) -> Iterator[Pushed | LeftOut]:
        key, code = key_of(event, "venda.codigo"), word(event, "tipoEvento.codigo")
        if word(event, "produto.nome") == _TEST_PRODUCT:
            yield LeftOut(key, t("a test event"))
        elif code in _NO_SALE or not (word(event, "venda.codigo") or code in STATUSES):
            yield LeftOut(key, t("an event of no sale"))
        else:
            yield Pushed(key, event)

    def normalise_event(self, payload: Json) -> Iterator[Order]:
        time = partial(brasilia_time, settings=self.settings)
        code = need(word, payload, "venda.codigo")
        said = word(payload, "venda.status") or word(payload, "venda.codigo_status")
        status = translated(said, STATUSES)
        parent = (word(payload, "venda.venda_upsell") or "").lstrip("0") or None
        is_first = (count(dig(payload, "assinatura.parcela")) or 1) == 1
        kind: OrderKind | None = "renewal" if not is_first else "upsell" if parent else None
        # Each boleto of a purchase that was split is a sale, with a code of its own.
        plan = word(payload, "recuperacao_parcelada.codigo")
        lines = entries(payload, "comissoes")
        affiliates = (word(line, "nome") for line in lines if word(line, "refAfiliado"))
        payment = Payment(
            payment_id=code,
            order_id=f"plan-{plan}" if plan else code,
            status=status,
            method=method_of(word(payload, "venda.formaPagamento"), METHODS),
            created_at=need(time, payload, "venda.dataInicio"),
            paid_at=time(payload, "venda.dataFinalizada"),
            currency="BRL",
            customer=word(payload, "comprador.email"),
            product=word(payload, "produto.nome"),
            kind=kind,
            parent_order_id=parent,
            affiliate=next(affiliates, None),
            **tracking_in(mapping(payload, "venda")),
            **_money(payload, lines, status),
        )
        return with_subscription(payment, word(payload, "assinatura.codigo"), is_first=is_first)


def _money(payload: Json, lines: list[Any], status: Status) -> Json:
    received = money_at(payload, "venda.valorRecebido")
    if word(payload, "tipoPostback.codigo") not in (_PRODUCERS_POSTBACK, None):
        return earnings(received, status)
    shares = [
        Share(_PARTIES.get(word(line, "tipo_comissao"), "other"), money_at(line, "valor") or ZERO)
        for line in lines
    ]
    price = need(money_at, payload, "venda.valor")
    net = total(shares, "own") if received is None else received
    return takings(price, shares, fee=total(shares, "platform"), net=net)


def _without_product_keys(value: Any) -> Any:
    """Monetizze has integrations take a product's `chave` for a proof too."""
    if isinstance(value, list):
        return [without(each, "chave") if isinstance(each, dict) else each for each in value]
    return without(value, "chave") if isinstance(value, dict) else value
