"""Why a record was rejected is told in the user's language, at no cost to the good ones."""

import ast
from pathlib import Path

import pytest

import netroas
from netroas.records import Payment, values
from netroas.support.errors import BadRecordError
from netroas.support.translation import catalogue, speaking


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


def test_each_field_that_a_reason_can_name_has_its_portuguese():
    position = {"required": 1, "translated": 2}
    fields = {
        what.value
        for path in Path(netroas.__file__).parent.glob("sources/**/*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and (name := ast.unparse(node.func).removeprefix("values.")) in position
        for what in node.args[position[name] :]
        if isinstance(what, ast.Constant)
    }
    assert len(fields) > 10
    assert fields - set(catalogue("pt-BR")) == set()
