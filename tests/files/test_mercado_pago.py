import pytest


def test_mercado_pagos_ledger_gives_a_movement_for_each_row(read, sample):
    result = read(sample("mercado_pago_ledger"))
    assert result["status"] == ["paid", "paid", "charged_back"]
    assert result["amount"] == ["200", None, None]
    assert result["created_at"] == ["2026-03-05 14:00", None, None]
    assert (result["refunded_amount"][1], result["chargeback_amount"][2]) == ("50", "80")
    assert result["fee"] == ["9.98", "-2.5", "0"]
    elsewhere = sample("mercado_pago_ledger").replace("10:00:00.000-04:00", "11:00:00-03:00")
    assert read(elsewhere.replace("-50.00", "-50"))["movement"] == result["movement"]


def test_mercado_pagos_sales_are_matched_by_their_keys(read):
    result = read(
        "Fecha (date_created);Ref (external_reference);Nº (operation_id);Estado (status);"
        "Tipo (operation_type);Valor (transaction_amount);Tarifa (mercadopago_fee);"
        "Custos (financing_fee)\n"
        "05/03/2026 10:00:00;o1;901;in_mediation;regular_payment;100.00;-4.99;-3.00\n"
        "05/03/2026 11:00:00;;902;approved;account_fund;500.00;0;0\n"
    )
    assert (result["payment_id"], result["order_id"]) == (["901"], ["o1"])
    assert (result["status"], result["fee"]) == (["disputed"], ["7.99"])


@pytest.mark.parametrize(
    "text",
    [
        "Nº (operation_id);E (status);V (transaction_amount);L (net_received_amount)\n"
        "901;approved;100;91.5",
        "SOURCE_ID;TRANSACTION_TYPE;TRANSACTION_AMOUNT;TRANSACTION_DATE;SETTLEMENT_NET_AMOUNT\n"
        "901;SETTLEMENT;100;2026-03-05;91.5",
    ],
)
def test_without_a_column_of_fees_the_net_tells_them(read, text):
    result = read(text)
    assert (result["amount"], result["currency"], result["fee"]) == (["100"], ["BRL"], ["8.5"])
