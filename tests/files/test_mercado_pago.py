from datetime import timedelta
from decimal import Decimal
from itertools import chain

import pytest

from tests.fakes.mercado_pago import FakeMercadoPago, charge, stamp
from tests.fakes.server import now
from tests.sources import reading

HEADER = (
    "SOURCE_ID;TRANSACTION_TYPE;TRANSACTION_AMOUNT;FEE_AMOUNT;SETTLEMENT_NET_AMOUNT;"
    "SETTLEMENT_DATE;TRANSACTION_DATE;EXTERNAL_REFERENCE;ORDER_ID;BUSINESS_UNIT;"
    "PAYMENT_METHOD_TYPE;COUPON_AMOUNT;TAXES_AMOUNT;FINANCING_FEE_AMOUNT;DESCRIPTION;METADATA;"
    "TRANSACTION_CURRENCY"
)
SALES_HEADER = (
    "Nº (operation_id);Ref (external_reference);Status (status);Detalhe (status_detail);"
    "Tipo (operation_type);Valor (transaction_amount);Tarifa (mercadopago_fee);"
    "Frete (shipping_cost);Cupom (coupon_fee);Recebido (net_received_amount);"
    "Devolvido (amount_refunded);Meio (payment_type)\n"
)


def row(kind, amount, fee, net, day=2, **others):
    """A movement on a day of April, of a sale from the 2nd."""
    cells = {
        "SOURCE_ID": "71",
        "TRANSACTION_TYPE": kind,
        "TRANSACTION_AMOUNT": amount,
        "FEE_AMOUNT": fee,
        "SETTLEMENT_NET_AMOUNT": net,
        "SETTLEMENT_DATE": f"2026-04-{day:02}T12:00:00.000-03:00",
        "TRANSACTION_DATE": "2026-04-02T12:00:00.000-03:00",
        "EXTERNAL_REFERENCE": "A7",
        "TRANSACTION_CURRENCY": "BRL",
    } | others
    return ";".join(cells.get(name, "") for name in HEADER.split(";"))


def report(*rows):
    return "\n".join((HEADER, *rows))


def figures(shop, month=4):
    total = shop.total(first_day=f"2026-0{month}-01", last_day=f"2026-0{month}-28")
    return [total[name] for name in ("refunds", "chargebacks", "fees", "profit")]


SALE = row("SETTLEMENT", "400.00", "-50.00", "350.00")
LOST = row("CHARGEBACK", "-400.00", "50.00", "-350.00", 9)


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


# What follows a sale, and its refunds, chargebacks, fees and profit.
ENDINGS = {
    "equal refunds": (
        [row("REFUND", "-40.00", "5.00", "-35.00", day) for day in (5, 6)],
        ["80.00", "0.00", "40.00", "280.00"],
    ),
    "lost claim": (
        [
            row("DISPUTE", "-400.00", "28.00", "-372.00", 5),
            row("DISPUTE", "0.00", "-31.00", "-31.00", 5),
        ],
        ["400.00", "0.00", "53.00", "-53.00"],
    ),
    "won claim": (
        [
            row("DISPUTE", "-400.00", "50.00", "-350.00", 5),
            row("DISPUTE", "400.00", "-50.00", "350.00", 8),
        ],
        ["0.00", "0.00", "50.00", "350.00"],
    ),
    "lost chargeback": ([LOST], ["0.00", "400.00", "0.00", "0.00"]),
    "won chargeback": (
        [LOST, row("CHARGEBACK_CANCEL", "400.00", "-50.00", "350.00", 20)],
        ["0.00", "0.00", "50.00", "350.00"],
    ),
}


def moved(movement, month):
    """As one of another sale, in that month."""
    own = movement.replace("71;", f"7{month};").replace("A7", f"A{month}")
    return own.replace("2026-04", f"2026-0{month}")


def test_movements_in_files_of_their_own_add_up_to_their_nets(shop):
    sales = [
        [moved(movement, month) for movement in (SALE, *later)]
        for month, (later, _) in enumerate(ENDINGS.values(), 1)
    ]
    for position in (2, 1, 0):
        shop.load(report(*(sale[position] for sale in sales if position < len(sale))))
    shop.load(report(*chain(*sales)))
    for month, (name, (_, expected)) in enumerate(ENDINGS.items(), 1):
        assert figures(shop, month) == expected, name
    assert shop.failed_checks() == {}


def test_a_refund_is_dated_by_its_settlement(read):
    result = read(report(row("REFUND", "-40.00", "5.00", "-35.00", 19)))
    assert result["refunded_at"] == ["2026-04-19 15:00"]


def test_coupons_and_withheld_taxes_are_fees_and_the_net_is_only_evidence(read):
    extras = {"COUPON_AMOUNT": "-8.00", "TAXES_AMOUNT": "-2.00"}
    result = read(report(row("SETTLEMENT", "400.00", "-50.00", "333.00", **extras)))
    assert (result["fee"], result["gateway_net"]) == (["60"], ["333"])


def test_rows_that_are_no_sale_are_left_out_and_counted(read):
    free, bare = ("90.00", "0.00", "90.00"), {"EXTERNAL_REFERENCE": ""}
    result = read(
        report(
            row("SETTLEMENT", "-700.00", "0.00", "-700.00"),
            row("REFUND", *free),
            row("SETTLEMENT", *free, **bare),
            row("SETTLEMENT", *free, **bare, PAYMENT_METHOD_TYPE="bank_transfer"),
            row("PAYOUTS", "-90.00", "0.00", "-90.00"),
            row("SETTLEMENT_SHIPPING", *free),
            row("", "0.00", "0.00", "0.00", DESCRIPTION="INSTALLMENT", TRANSACTION_DATE=""),
            row("SETTLEMENT", *free, SOURCE_ID="1"),
            row("SETTLEMENT", *free, **bare, SOURCE_ID="2", ORDER_ID="55"),
            row("SETTLEMENT", *free, **bare, SOURCE_ID="3", PAYMENT_METHOD_TYPE="credit_card"),
            row("SETTLEMENT", "90.00", "-0.89", "89.11", **bare, SOURCE_ID="4"),
        )
    )
    assert (result["payment_id"], result.problems) == (["1", "2", "3", "4"], {})
    assert "the balance's yield (2)" in result.warnings[0]


def test_an_unknown_type_of_movement_is_not_guessed(read):
    assert "LOAN" in read(report(row("LOAN", "90.00", "0.00", "90.00"))).problems[2]


def test_only_marketplace_financing_may_hide_a_buyers_interest(read):
    def warnings(channel):
        extras = {"FINANCING_FEE_AMOUNT": "-30.00", "BUSINESS_UNIT": channel}
        return read(report(row("SETTLEMENT", "400.00", "-50.00", "350.00", **extras))).warnings

    assert "interest" in warnings("Mercado Libre")[0]
    assert warnings("Mercado Pago") == []


@pytest.mark.parametrize(
    ("header", "sale", "refund"),
    [
        (
            "SOURCE_ID;TRANSACTION_TYPE;TRANSACTION_AMOUNT;ORIGIN_DATE;APPROVAL_DATE;FEE_AMOUNT",
            "Approved payment",
            "Refund",
        ),
        (
            "ID DA TRANSAÇÃO NO MERCADO PAGO;TIPO DE TRANSAÇÃO;VALOR DA COMPRA;DATA DE ORIGEM;"
            "DATA DE APROVAÇÃO;TARIFAS",
            "Pagamento aprovado",
            "Devolução de dinheiro",
        ),
        (
            "ID DE OPERACIÓN EN MERCADO PAGO;TIPO DE OPERACIÓN;VALOR DE LA COMPRA;FECHA DE ORIGEN;"
            "FECHA DE APROBACIÓN;COMISIONES + IVA",
            "Pago aprobado",
            "Reclamo",
        ),
    ],
)
def test_the_account_report_is_read_in_the_panels_languages(read, header, sale, refund):
    result = read(
        f"{header}\n8;{sale};60.50;2026-04-02;2026-04-02;-3.10\n"
        f"8;{refund};-60.50;2026-04-02;2026-04-07;3.10"
    )
    assert (result.reading.platform, result["fee"]) == ("mercado_pago", ["3.1", "-3.1"])
    assert (result["amount"][0], result["refunded_amount"][1]) == ("60.5", "60.5")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("RELEASE_DATE;SOURCE_ID;RECORD_TYPE;NET_CREDIT_AMOUNT\n2026-04-02;8;release;5", "release"),
        ("INITIAL_BALANCE;CREDITS;DEBITS;FINAL_BALANCE\n1,00;2,00;0,00;3,00", "statement"),
    ],
)
def test_its_look_alikes_are_refused_by_name(refusal, text, name):
    message = str(refusal(text))
    assert name in message
    assert "account money report" in message


@pytest.mark.parametrize(
    "metadata",
    [
        '"[{"utm_source":"","utm_campaign":"Fall|88","ad_id":401}]"',
        '"[{""utm_campaign"":""Fall|88"",""utm_source"":"""",""ad_id"":""401""}]"',
    ],
)
def test_tracking_comes_from_the_metadata_or_else_the_reference(read, metadata):
    money, query = ("400.00", "-50.00", "350.00"), "order_id=9&utm_source=ig"
    result = read(
        report(
            row("SETTLEMENT", *money, METADATA=metadata, EXTERNAL_REFERENCE=query),
            row("SETTLEMENT", *money, SOURCE_ID="72", EXTERNAL_REFERENCE=query),
            row("SETTLEMENT", *money, SOURCE_ID="73", METADATA='[{"preapproval_id":"c1"}]'),
        )
    )
    assert (result["utm_campaign"][0], result["ad_id"][0]) == ("Fall|88", "401")
    assert (result["utm_source"], result["order_id"]) == ([None, "ig", None], ["9", "9", "73"])


def test_the_sales_report_follows_the_rules_of_the_api(read):
    result = read(
        SALES_HEADER + "1;a;refunded;bpp_covered;regular_payment;80.00;-4.00;0;0;76.00;80.00;\n"
        "2;b;charged_back;reimbursed;pos_payment;80.00;-4.00;-9.00;-1.00;66.00;0;\n"
        "3;gold;charged_back;settled;recurring_payment;80.00;-4.00;7.00;0;76.00;0;\n"
        "4;;pending;pending_waiting_transfer;regular_payment;80.00;0;0;0;0;0;bank_transfer\n"
        "5;;approved;accredited;regular_payment;80.00;0;0;0;80.00;0;bank_transfer\n"
        "6;c;approved;accredited;money_transfer;80.00;0;0;0;80.00;0;account_money\n"
    )
    assert result["status"] == ["paid", "paid", "charged_back", "pending"]
    assert (result["refunded_amount"][0], result["order_id"]) == ("0", ["a", "b", "3", None])
    assert result["fee"] == ["4", "14", "4", "0"]
    assert result["gateway_net"] == ["76", "66", "76", None]
    assert not any("Refunded" in warning for warning in result.warnings)


def test_the_sales_report_admits_that_it_lacks_returned_fees(read):
    result = read(SALES_HEADER + "1;a;refunded;refunded;regular_payment;80.00;-4.00;0;0;76;80;")
    assert "does. (1 sale, worth 80.00 BRL: 1)" in result.warnings[0]


def test_both_exports_give_a_sale_as_the_api_does(read):
    then = (now() - timedelta(days=2)).replace(microsecond=0)
    charges = [charge("mercadopago_fee", "3.50"), charge("coupon_fee", "6.00")]
    with FakeMercadoPago() as fake:
        extra = {"external_reference": "#77", "charges_details": charges}
        fake.sell(70, then, method="pix", fee=Decimal("9.50"), extra=extra)
        [by_api] = reading.read(fake)
    cells = {"SOURCE_ID": by_api.payment_id, "TRANSACTION_DATE": stamp(then)}
    cells |= {"EXTERNAL_REFERENCE": "#77", "PAYMENT_METHOD_TYPE": "bank_transfer"}
    for text in (
        report(row("SETTLEMENT", "70.00", "-3.50", "60.50", COUPON_AMOUNT="-6.00", **cells)),
        f"{SALES_HEADER}{by_api.payment_id};#77;approved;accredited;regular_payment;70.00;-3.50;"
        "0;-6.00;60.50;0;bank_transfer",
    ):
        [by_file] = read(text).records.to_dicts()
        for name in ("payment_id", "order_id", "status", "method", "amount", "fee", "gateway_net"):
            assert by_file[name] == getattr(by_api, name), name


def test_a_refund_of_an_earlier_sale_neither_widens_the_span_nor_replaces_its_fee(duck_shop):
    sale = "payment_id,status,amount,fee,created_at\n7,paid,100,5,2026-01-10"
    duck_shop.load(sale, source="mercado_pago")
    duck_shop.load("""
        SOURCE_ID;TRANSACTION_TYPE;TRANSACTION_AMOUNT;TRANSACTION_DATE;SETTLEMENT_DATE;FEE_AMOUNT
        7;REFUND;-20.00;2026-01-10T12:00:00-03:00;2026-03-02T10:00:00-03:00;1.00
    """)
    assert (duck_shop.total()["refunds"], duck_shop.total()["fees"]) == ("20.00", "5.00")
    assert duck_shop.sql("select count(*) from control.windows where first_day < '2026-03-01'") == [
        (1,)
    ]
