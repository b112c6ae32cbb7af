"""Why a record was rejected is told in the user's language."""

import pytest

from netroas.records import Payment, values
from netroas.support.errors import BadRecordError
from netroas.support.translation import speaking


@pytest.mark.parametrize(
    ("read", "reason"),
    [
        (lambda: values.required(None, "created"), "falta o campo created"),
        (lambda: values.translated("{x}", {}), "'{x}' é um valor desconhecido de status"),
        (lambda: values.money("ten"), "'ten' não é um valor"),
        (lambda: Payment(payment_id="", status="paid"), "o pagamento não tem id"),
    ],
)
def test_a_reason_is_translated(read, reason):
    with speaking("pt-BR"), pytest.raises(BadRecordError) as raised:
        read()
    assert str(raised.value) == reason
