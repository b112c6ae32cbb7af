import pytest


def test_kiwify_counts_the_base_price_and_keeps_each_currency(read, sample):
    result = read(sample("kiwify"))
    assert result["order_id"] == result["payment_id"] == ["aB3dE5f", "gH7jK9m", "nP2qR4s"]
    assert result["status"] == ["paid", "pending", "charged_back"]
    assert (result["amount"], result["currency"]) == (["100"] * 3, ["BRL"] * 3)
    assert (result["fee"][1], result["fee_currency"][1]) == ("2.3", "USD")
    assert result["commission"] == ["30", None, "40"]
    assert result["created_at"][0] == "2026-03-06 02:10"
    assert result["utm_campaign"][:2] == ["120210000000000123", "{{campaign.id}}"]


@pytest.mark.parametrize(
    "text",
    [
        "ID da venda,Status,Preço base do produto,Comissão do afiliado,Valor líquido\n"
        "k1,paid,100,30,61.5",
    ],
)
def test_without_a_column_of_fees_the_net_tells_them(read, text):
    result = read(text)
    assert (result["amount"], result["currency"], result["fee"]) == (["100"], ["BRL"], ["8.5"])
