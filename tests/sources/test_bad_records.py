"""Why a record was rejected is told in the user's language, at no cost to the good ones."""

import pytest

from netroas.records import Payment, values
from netroas.support.errors import BadRecordError
from netroas.support.translation import speaking


@pytest.mark.parametrize(
    ("read", "reason"),
    [
        (lambda: values.required(None, "creation time"), "falta o campo hora da criação"),
        (lambda: values.translated("{x}", {}), "'{x}' é um valor desconhecido de status"),
        (lambda: values.money("ten"), "'ten' não é um valor"),
        (lambda: Payment(payment_id="", status="paid"), "o pagamento não tem id"),
    ],
)
def test_a_reason_is_translated(read, reason):
    with speaking("pt-BR"), pytest.raises(BadRecordError) as raised:
        read()
    assert str(raised.value) == reason


def test_a_good_value_is_not_slowed_by_translation(monkeypatch):
    monkeypatch.delattr(values, "t")
    assert values.required(values.translated("ok", {"ok": "paid"}), "status") == "paid"
