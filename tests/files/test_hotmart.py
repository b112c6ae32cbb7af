from decimal import Decimal

import pytest

from tests.fakes.hotmart import FakeHotmart
from tests.fakes.server import ago
from tests.sources.reading import Run

OLDER = (
    "Transação;Status;{};Preço do Produto;{};Preço da Oferta;{};Preço Original;Preço Total;"
    "Taxa de Câmbio Real;Preço Total Convertido;{};{};{};{}\n"
)
NETS = ("Valor que você recebeu convertido", "Moeda de recebimento", "Faturamento líquido")
HEADERS = {
    "2022": OLDER.format(
        *["Moeda"] * 4,
        *("Valor da Comissão Convertido", "Moeda da Comissão Gerada", "Valor da Comissão Gerada"),
    ),
    "older": OLDER.format(*["Moeda"] * 4, *NETS),
    "late 2026": OLDER.format(
        "Moeda de compra", "Moeda de recebimento", "Moeda das Taxas", "Moeda de recebimento", *NETS
    ),
}
DETAILED = (
    "Código da transação;Status da transação;Moeda de recebimento;Faturamento bruto (sem impostos);"
    "Taxa de processamento;Taxa de streaming;Outras taxas;Taxa de parcelamento;"
    "Faturamento líquido;Venda feita como\n"
)


def test_hotmart_tells_bumps_renewals_and_an_affiliates_own_sales(read, sample):
    result = read(sample("hotmart"))
    assert result["status"] == ["paid", "paid", "disputed", "paid"]
    assert result["amount"] == ["1200", "30", "11", "90"]
    assert result["currency"] == ["BRL", "BRL", "USD", "BRL"]
    assert result["fee"] == ["119.8", "3.97", "1.5", "0"]
    assert result["commission"] == ["400", "0", "0", "0"]
    assert result["gateway_net"] == ["680.2", "26.03", "9.5", None]
    assert result["kind"] == [None, "bump", "renewal", None]
    assert result["parent_order_id"] == [None, "HP1001", None, None]
    assert result["method"] == ["card", "pix", "other", "boleto"]


@pytest.mark.parametrize("header", HEADERS.values(), ids=HEADERS)
def test_older_layouts_keep_a_sale_in_the_currency_of_its_payout(read, header):
    result = read(
        header + "HP1;Completo;BRL;80.00;BRL;71.08;;;96.00;1.000000000000;96.00;;;BRL;71.08\n"
        "HP2;Aprovado;CLP;28500.00;USD;25.10;USD;30.00;28500.00;0.000980;130.52;BRL;130.52;USD;25.10\n"
        "HP3;Aprovado;EUR;40.00;USD;37.70;BRL;230.00;48.00;1.050000;196.04;BRL;196.04;USD;37.70\n"
        "HP4;Expirado;MXN;600.00;USD;0.00;;;600.00;;;;;USD;0.00\n"
    )
    assert result["amount"] == ["80", "30", "42", "600"]
    assert result["currency"] == ["BRL", "USD", "USD", "MXN"]
    assert result["fee"] == ["8.92", "4.9", "4.3", None]
    assert result["fee_currency"][:3] == ["BRL", "USD", "USD"]
    assert result["gateway_net"] == [None] * 4  # the fee was made of it
    assert not result.warnings


def test_the_offers_price_is_the_net_where_no_other_column_is(read):
    result = read("Transação;Status;Preço do Produto;Preço da Oferta\nHP1;Aprovado;60.00;53.06\n")
    assert (result["amount"], result["fee"]) == (["60"], ["6.94"])


def test_a_net_above_the_price_is_kept_to_be_warned_of(read):
    result = read("Transação;Status;Preço Total;Faturamento líquido\nHP1;Aprovado;60.00;75.00\n")
    assert (result["fee"], result["gateway_net"]) == (["0"], ["75"])


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("Transação;Status;Moeda;Preço Total;Valor que você recebeu convertido\n{};130", "BRL"),
        (
            "Código da transação;Status da transação;Moeda de compra;Valor de compra sem impostos;"
            "Moeda da comissão;Minha comissão\n{};USD;130",
            "USD",
        ),
    ],
)
def test_a_foreign_price_that_nothing_converts_counts_at_its_net_and_warns(read, text, currency):
    result = read(text.format("HP1;Aprovado;MXN;2500"))
    assert (result["amount"], result["currency"], result["fee"]) == (["130"], [currency], ["0"])
    assert "(1 sale, worth 130.00 " in result.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "Transação;Status;Preço Total;Valor que você recebeu convertido\nHP1;Aprovado;100;91,50",
        "Transação;Status;Moeda;Preço Total Convertido;Valor que você recebeu convertido\n"
        "HP1;Aprovado;USD;100;91,50",
    ],
)
def test_without_a_column_of_fees_the_net_tells_them(read, text):
    result = read(text)
    assert (result["amount"], result["currency"], result["fee"]) == (["100"], ["BRL"], ["8.5"])


def test_all_of_hotmarts_fees_add_up_and_the_net_changes_none(read):
    result = read(DETAILED + "HP1;Aprovada;BRL;200.00;20.80;2.49;1.00;36.00;170.00;Produtor\n")
    assert (result["fee"], result["gateway_net"]) == (["24.29"], ["170"])
    assert not result.warnings


def test_a_partial_refund_counts_in_full_and_warns(read):
    result = read(DETAILED + "HP9;Parcialmente reembolsado;BRL;200.00;20.80;;;;179.20;Produtor\n")
    assert result["status"] == ["paid"]
    assert "(1 sale, worth 200.00 BRL: HP9)" in result.warnings[0]


@pytest.mark.parametrize(
    ("header", "ordinary"),
    [
        (
            "Transação;Status;Email;Código do Produto;Código de Oferta;Preço do Produto;"
            "Faturamento líquido;Tipo pagamento oferta;Recorrência;Número da Parcela",
            "",
        ),
        (
            "Código da transação;Status da transação;Email do(a) Comprador(a);Código do produto;"
            "Código do preço;Valor de compra sem impostos;Faturamento líquido;Tipo de cobrança;"
            "Quantidade de cobranças;Quantidade total de parcelas",
            "1",
        ),
    ],
)
def test_an_export_gives_the_orders_that_the_api_gives(read, header, ordinary):
    sales = {
        "HP50C2": ("Apenas à vista", ordinary, 1, {}),
        "HP50C1": ("Parcelado padrão", ordinary, 12, {}),
        "HP51": ("Recuperador Inteligente", 1, 4, {"instalment": 1}),
        "HP52": ("Recuperador Inteligente", 2, 4, {"instalment": 2}),
        "HP53": ("Assinatura", 1, 1, {"recurrence": 1}),
        "HP54": ("Assinatura", 2, 1, {"recurrence": 2}),
    }
    with FakeHotmart() as fake:
        for code, (billing, number, count, extra) in sales.items():
            fake.sell(
                50, ago(1), fee=Decimal(6), extra={"code": code, "instalments": count, **extra}
            )
            header += f"\n{code};Aprovado;Buyer@example.com;1000001;k2offer;50;44;{billing}"
            header += f";{number};{count}"
        by_api = Run(fake).payments
    result = read(header)
    assert result["kind"] == ["bump", None, None, None, None, "renewal"]
    assert len(set(result["order_id"])) == 5
    for field in ("order_id", "kind", "parent_order_id", "amount", "fee", "commission"):
        assert result.records[field].to_list() == [getattr(by_api[one], field) for one in sales]


@pytest.mark.parametrize(
    "header", ["Transação;Status;Preço Total", "Código da transação;Status da transação;Valor"]
)
def test_common_words_do_not_make_a_file_hotmarts(read, header):
    columns = dict(zip(("payment_id", "status", "amount"), header.split(";"), strict=True))
    assert read(f"{header}\nA1;Aprovado;10", columns=columns).reading.platform is None


def test_currencies_that_were_moved_from_their_amounts_are_refused(refusal):
    text = "Moeda;Transação;Preço do Produto;Preço da Oferta;Moeda;Status\nUSD;HP1;900;8;ARS;Pago"
    assert "just before its amount" in str(refusal(text))
