import json
from datetime import UTC, date, datetime

import msgspec
import pytest

from netroas.sources.layouts import normalise
from netroas.sources.tables.reading import Reading, Span
from netroas.support.errors import UsageError
from netroas.support.translation import speaking

HEADER = "payment_id,status,amount,created_at\n"


def test_payments_give_their_money_times_and_span(read, sample):
    result = read(sample("payments"))
    assert result["amount"] == ["1297.5", "97", "49.9"]
    assert result["refunded_amount"] == [None, "97", None]
    assert result["created_at"][1] == "2026-03-15 02:30"
    assert result["ordered_at"] == [None] * 3
    assert result.raw["key"].to_list() == ["p1", "p2", "p3"]
    latest = datetime(2026, 3, 25, 12, tzinfo=UTC)
    assert result.span == Span(date(2026, 3, 5), date(2026, 3, 25), latest)


def test_orders_are_true_order_records(read, sample):
    result = read(sample("orders"))
    assert not result.reading.has_payments
    assert result["ordered_at"] == ["2026-03-05 13:15", "2026-03-15 02:30"]
    assert (result["kind"], result["parent_order_id"]) == (["main", "upsell"], [None, "o1"])
    assert result["payment_id"] == result["created_at"] == [None, None]


def test_spend_and_rates_are_read(read, sample):
    assert read(sample("spend"))["channel"] == ["meta", "google", "meta"]
    assert read("day,campaign,spend\n2026-03-05,A,1\n")["channel"] == [None]
    assert read(sample("rates"))["rate"] == ["5.1234", "6.02"]


def test_portuguese_names_and_words_settle_the_spellings(read):
    result = read("ID do Pagamento;SITUAÇÃO;Valor;criado_em\np1;Reembolsado;R$ 1.234;01/02/26\n")
    assert (result["status"], result["amount"]) == (["refunded"], ["1234"])
    assert result["created_at"] == ["2026-02-01 15:00"]


@pytest.mark.parametrize(
    ("cells", "field", "brazilian", "american"),
    [
        ("1.234,2026-02-01", "amount", "1234", "1.234"),
        ("5,01/02/2026", "created_at", "2026-02-01 15:00", "2026-01-02 15:00"),
    ],
)
def test_what_stays_ambiguous_needs_a_locale(read, refusal, cells, field, brazilian, american):
    text = f"{HEADER}p1,paid,{cells}\n"
    assert refusal(text).options == ("locale",)
    assert read(text, locale="pt-BR")[field] == [brazilian]
    assert read(text, locale="en-US")[field] == [american]


def test_one_clear_value_settles_the_others_even_against_the_locale(read):
    text = f"{HEADER}p1,paid,1.234,01/02/2026\np2,paid,9.5,01/13/2026\n"
    result = read(text, locale="pt-BR")
    assert (result["amount"][0], result["created_at"][0]) == ("1.234", "2026-01-02 15:00")


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ("p2,maybe,10,2026-03-05", '"status" has "maybe"'),
        ("p2,paid,-10,2026-03-05", '"amount" has "-10"'),
        ("p2,paid,NaN,2026-03-05", '"amount" has "NaN"'),
        ("p2,paid,12 mil,2026-03-05", '"amount" has "12 mil"'),
        ('p2,paid,"10,5",2026-03-05', '"amount" has "10,5"'),
        ("p2,paid,1e+30,2026-03-05", '"amount" has "1e+30"'),
        ("p2,paid,10,2026-02-30", '"created_at" has "2026-02-30"'),
        (",paid,10,2026-03-05", '"payment_id" has ""'),
        ("1.2021E+17,paid,10,2026-03-05", "dropped digits"),
        ("p2,paid,97,50,2026-03-05", "more cells than the header"),
        ("p2,paid,97,50,", "more cells than the header"),
        ("p2;paid;97;2026-03-05 10:00", '"status" has ""'),
        ("p2,partially refunded,10,2026-03-05", "how much went back"),
        ("payment_id,status,created_at,amount", '"created_at" has "amount"'),
    ],
)
def test_a_bad_row_names_its_column_and_value(read, row, named):
    result = read(f"{HEADER}p1,paid,1.50,2026-03-05\n{row}\np3,paid,2.50,2026-03-05\n")
    assert list(result.problems) == [3]
    assert named in result.problems[3]


def test_ids_lose_what_spreadsheets_add_and_nothing_else(read):
    result = read('payment_id,status\n123.0,paid\n="007",paid\n0042,paid\n12e5,paid\n=1+1,paid\n')
    assert result["payment_id"] == ["123", "007", "0042", "12e5", "=1+1"]
    assert result.raw["key"].to_list() == result["payment_id"]
    assert result["currency"] == [None] * 5


def test_a_currency_sign_tells_the_currency_and_must_agree_with_the_column(read):
    text = "payment_id,status,amount,currency\np1,paid,US$ 5,\np2,paid,$5,\np3,paid,€5,BRL\n"
    result = read(text, currency="mxn")
    assert result["currency"] == ["USD", "MXN"]
    assert "its currency" in result.problems[4]


def test_twin_columns_must_agree(read):
    result = read("payment_id,status,amount,amount\np1,paid,5,5\np2,paid,5,6\n")
    assert (result["amount"], list(result.problems)) == (["5"], [3])


def test_payments_without_their_id_or_status_are_not_taken_for_orders(refusal):
    assert "payment_id" in str(refusal("order_id,status,amount,created_at\n1,paid,5,2026-03-05\n"))
    assert "status" in str(refusal("payment_id,order_id,created_at\n1,1,2026-03-05\n"))


def test_unknown_headers_are_mapped_by_the_user(read, refusal):
    text = "Ref,Fase,Total pago,amount\np1,pago,5,9\n"
    columns = {"payment_id": "Ref", "status": "fase", "amount": "Total pago"}
    assert refusal(text).options == ("column",)
    assert read(text, columns=columns)["amount"] == ["5"]
    assert "Nope" in str(refusal(text, columns=columns | {"fee": "Nope"}))
    assert "--column amount" in read("payment_id,status,Total pago\np1,pago,5\n").warnings[0]


@pytest.mark.parametrize(
    "option",
    [
        {"locale": "xx-YY"},
        {"encoding": "rot13"},
        {"timezone": "Mars/Olympus"},
        {"currency": "dollars"},
        {"columns": {"amuont": "x"}},
        {"first_day": date(2026, 2, 1), "last_day": date(2026, 1, 1)},
    ],
)
def test_a_senseless_option_is_wrong_usage(read, option):
    with pytest.raises(UsageError):
        read(HEADER, **option)


def test_stored_rows_mean_the_same_later_and_in_any_subset(read, sample):
    result = read(sample("payments"))
    stored = msgspec.json.decode(msgspec.json.encode(result.reading), type=Reading)
    again = normalise(stored, result.raw.select("row", "payload").tail(1))
    assert again.frames["sales"].equals(result.records.tail(1))
    assert read(sample("payments"), "other.csv", first_day=date(2026, 1, 1)).reading == stored


def test_the_preview_is_json_and_shows_how_the_file_was_understood(read):
    preview = read("dia;campanha;gasto;nota\n05/03/2026;A;1,5;x\n06/03/2026;A;?;\n").preview
    assert json.loads(json.dumps(preview)) == preview
    assert preview["columns"] == {"day": "dia", "spend": "gasto", "campaign": "campanha"}
    assert (preview["ignored_columns"], preview["decimal_mark"]) == (["nota"], ",")
    assert (preview["sample"][0]["spend"], preview["sample"][1]["row"]) == ("1.50", 3)


def test_messages_are_translated(read):
    with speaking("pt-BR"):
        assert read(f"{HEADER}p1,talvez,1,\n").problems[2].startswith('a coluna "status"')


def test_a_rate_may_have_three_decimals(read, refusal):
    assert read("day,currency,rate\n2026-03-05,USD,5.123\n")["rate"] == ["5.123"]
    assert refusal("day;currency;rate\n2026-03-05;USD;4.100\n").options == ("locale",)


def test_a_column_named_tipo_may_hold_something_else_than_the_kind(read):
    rows = "p1,pago,renovação\np2,pago,pix\n"
    assert read(f"pagamento_id,status,tipo\n{rows}")["kind"] == ["renewal", None]
    assert list(read(f"pagamento_id,status,tipo de pedido\n{rows}").problems) == [3]


def test_a_fee_may_have_its_own_currency(read):
    result = read("payment_id,status,amount,currency,fee,fee_currency\np1,paid,10,USD,5,brl\n")
    assert (result["currency"], result["fee_currency"]) == (["USD"], ["BRL"])


def test_processing_is_paid_where_a_payment_date_says_so(read):
    result = read("payment_id,status,paid_at\n1,Processing,2026-03-02\n2,processing,\n")
    assert result["status"] == ["paid", "pending"]


@pytest.mark.parametrize(
    ("column", "value", "warns"),
    [
        ("Taxa da plataforma", "R$ 4,90", True),
        ("gatewayFee", "-0,50", True),
        ("Total refunded", "10", True),
        ("Comissão do afiliado", "30,00", True),
        ("Taxa da plataforma", "0,00", False),
        ("Motivo do reembolso", "pediu em 7 dias", False),
        ("Refund date", "05/03/2026", False),
        ("Taxa de entrega", "9,90", False),
        ("Coffee", "2", False),
    ],
)
def test_an_ignored_column_that_looks_like_a_fee_or_a_refund_warns(read, column, value, warns):
    result = read(f"payment_id;status;amount;created_at;{column}\n1;paid;90,00;2026-03-05;{value}")
    assert [column in warning for warning in result.warnings] == [True] * warns


def test_orders_say_that_their_money_is_not_read(read):
    assert '"Total"' in read("order_id,created_at,Total\n1,2026-03-05,90\n").warnings[0]


def test_a_channel_is_known_whatever_is_typed_around_it(read):
    names = ["facebook.", "Facebook  Ads", "ｆｂ", "Tik-Tok", "GOOGLE_ADS!", "Pinterest"]
    result = read("day,channel,campaign,spend\n" + "".join(f"2026-03-05,{n},A,1\n" for n in names))
    assert result["channel"] == ["meta", "meta", "meta", "tiktok", "google", "pinterest"]


def test_an_unknown_gateways_net_and_withdrawals_are_not_passed_over_in_silence(read):
    result = read(
        "transaction_id;status;valor;data;Valor Líquido;Tipo de operação\n"
        "1;pago;100,00;14/03/2026;95,00;Venda\n2;pago;95,00;14/03/2026;95,00;Saque\n"
    )
    assert ['"Valor Líquido"' in result.warnings[0], '"Saque"' in result.warnings[1]] == [True] * 2
