import pytest


def test_hotmart_tells_bumps_renewals_and_an_affiliates_own_sales(read, sample):
    result = read(sample("hotmart"))
    assert result["status"] == ["paid", "paid", "disputed", "paid"]
    assert result["amount"] == ["1200", "30", "11", "90"]
    assert result["currency"] == ["BRL", "BRL", "USD", "BRL"]
    assert result["fee"] == ["119.8", "3.97", "1.5", "0"]
    assert result["commission"] == ["400", "0", "0", "0"]
    assert result["kind"] == [None, "bump", "renewal", None]
    assert result["parent_order_id"] == [None, "HP1001", None, None]
    assert result["method"] == ["card", "pix", "other", "boleto"]


def test_hotmarts_older_layout_pairs_each_amount_with_its_currency(read):
    result = read(
        "Transação;Moeda;Preço do Produto;Moeda;Preço da Oferta;Moeda;Preço Original;"
        "Data de Venda;Status;Preço Total;Moeda de recebimento;Faturamento líquido\n"
        "HP1;BRL;100.00;BRL;90.00;USD;1;05/03/2026 10:00:00;Completo;108.00;BRL;80.00\n"
        "HP2;BRL;100.00;EUR;20.00;USD;1;05/03/2026 10:00:00;Aprovado;20.00;USD;18.00\n"
        "HP3;BRL;100.00;BRL;45.00;USD;1;05/03/2026 10:00:00;Aprovado;100.00;BRL;45.00\n"
    )
    assert (result["amount"], result["currency"]) == (["90", "20", "100"], ["BRL", "EUR", "BRL"])
    assert result["fee"] == ["10", None, "55"]


def test_a_converted_net_tells_no_fee_of_a_foreign_price(read):
    header = "Transação;Status;Moeda;Preço Total;Valor que você recebeu convertido\n"
    result = read(header + "HP1;Aprovado;MXN;500;130")
    assert (result["currency"], result["fee"]) == (["MXN"], [None])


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
