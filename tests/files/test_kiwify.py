from datetime import timedelta
from decimal import Decimal

import pytest

from netroas.sources.gateways.kiwify.payment import STATUSES
from tests.fakes.kiwify import ACCOUNT, FakeKiwify
from tests.fakes.server import ago

SHARED = (
    "ID da venda\tStatus\tPreço base do produto\tTaxas\tComissão do afiliado\t"
    "Comissões dos coprodutores\tValor líquido\tTipo\n"
)
CHECKOUTS = (
    "ID da venda,Status,Email,Pagamento,Preço base do produto,Taxas,Data de Criação,"
    "Tracking utm_campaign\n"
)
ENGLISH = (
    "Order Id,Status,Customer Email,Type,Your Commision Amount,Kiwify Fee,Product Base Price,"
    "Pagamento,Tracking utm_campaign,Creation Date\n"
)


def test_kiwify_counts_the_base_price_and_keeps_each_currency(read, sample):
    result = read(sample("kiwify"))
    assert result["order_id"] == result["payment_id"] == ["aB3dE5f", "gH7jK9m", "nP2qR4s"]
    assert result["status"] == ["paid", "pending", "charged_back"]
    assert (result["amount"], result["currency"]) == (["100"] * 3, ["BRL"] * 3)
    assert (result["fee"][1], result["fee_currency"][1]) == ("2.3", "USD")
    assert result["commission"] == ["30", None, "40"]
    assert result["gateway_net"] == ["58.2", "17.1", "48.2"]
    assert result["net_currency"] == ["BRL", "USD", "BRL"]
    assert ["approximate. (1 sale," in warning for warning in result.warnings] == [True]
    assert result["created_at"][0] == "2026-03-06 02:10"
    assert result["utm_campaign"][:2] == ["120210000000000123", "{{campaign.id}}"]


def test_without_a_column_of_fees_the_net_tells_them_and_proves_nothing(read):
    result = read(
        "ID da venda,Status,Preço base do produto,Comissão do afiliado,Valor líquido\n"
        "k1,paid,100,30,61.5"
    )
    assert (result["amount"], result["currency"], result["fee"]) == (["100"], ["BRL"], ["8.5"])
    assert result["gateway_net"] == [None]


@pytest.mark.parametrize(
    ("fee", "affiliate", "shares", "commission"),
    [
        ("11.48", "", "10.5; 20.25; 3", "33.75"),
        ("11.48", "5", "10.50;20.25", "35.75"),
        ("11,48", "", "10,50; 20,25", "30.75"),
        ("11,48", "5,00", "10.50; 20.25", "35.75"),  # saved again, and the list left as it was
        ("11,48", "", "10,50", "10.5"),
        ("11.48", "", "[10.5,20.25]", "30.75"),
        ("11,48", "", "[10,50; 20,25]", "30.75"),
        ("11.48", "", "", None),
    ],
)
def test_listed_shares_add_up_whatever_the_net_says(read, fee, affiliate, shares, commission):
    result = read(f"{SHARED}k1\tpaid\t100\t{fee}\t{affiliate}\t{shares}\t7\tproducer\n")
    assert (result["commission"], result["gateway_net"]) == ([commission], ["7"])


def test_a_share_that_is_no_amount_spoils_its_row(read):
    result = read(f"{SHARED}k1\tpaid\t100\t11.48\t\t10.50; 30%\t7\tproducer\n")
    assert "10.50; 30%" in result.problems[2]


def test_a_co_producers_own_file_earns_its_share(read):
    result = read(f"{SHARED}k1\tpaid\t100\t11.48\t\t22.13; 10\t22.13\tcoproducer\n")
    assert (result["amount"], result["fee"], result["commission"]) == (["22.13"], ["0"], ["0"])
    assert result["gateway_net"] == [None]


def test_the_english_export_is_day_first_and_only_its_net_tells_of_partners(read):
    result = read(
        f"{ENGLISH}k1,paid,a@example.com,producer,59.16,7.84,67.00,pix,Spring,02/03/2022 10:00:00\n"
        "k2,paid,b@example.com,producer,29.58,7.84,67.00,visa,,04/03/2022 10:00:00\n"
        "k3,paid,c@example.com,affiliate,20.00,7.84,67.00,visa,,04/03/2022 10:00:00\n"
    )
    assert (result.reading.platform, result.warnings) == ("kiwify", [])
    assert (result["created_at"][0], result["utm_campaign"][0]) == ("2022-03-02 13:00", "Spring")
    assert (result["amount"], result["fee"]) == (["67", "67", "20"], ["7.84", "7.84", "0"])
    assert result["commission"] == [None, "29.58", "0"]
    assert result["gateway_net"] == ["59.16", None, None]


def test_another_checkouts_file_is_not_taken_for_kiwifys(refusal):
    text = "ID da venda,Status,Valor bruto do plano,Valor líquido\nk1,paid,100,90\n"
    assert "Kiwify" not in str(refusal(text))


def test_bumps_are_found_in_any_row_order_and_only_beside_their_main_sale(read):
    result = read(
        f"{CHECKOUTS}b1,paid,ANA@example.com,pix,27.00,2.16,15/03/2026 10:00:00,\n"
        "m2,paid,bia@example.com,visa,67.00,7.84,15/03/2026 10:00:00,\n"
        "m1,paid,ana@example.com,pix,67.00,7.84,15/03/2026 10:00:00,\n"
        "m3,paid,bia@example.com,visa,27.00,4.65,15/03/2026 10:00:20,\n"
        "b2,refused,bia@example.com,visa,97.00,7.75,15/03/2026 10:00:04,\n"
        "m4,paid,,pix,67.00,7.84,15/03/2026 10:00:00,\n"
        "m5,paid,,pix,27.00,2.16,15/03/2026 10:00:00,\n"
    )
    assert result["kind"] == ["bump", None, None, None, "bump", None, None]


def test_a_guessed_bump_moves_no_money_to_a_campaign_and_survives_a_replay(duck_shop):
    duck_shop.load("day,campaign,spend\n2026-03-15,Spring,10")
    duck_shop.load(
        f"{CHECKOUTS}m1,paid,ana@example.com,pix,67.00,7.84,15/03/2026 10:00:00,Spring\n"
        "b1,paid,ana@example.com,pix,27.00,2.16,15/03/2026 10:00:02,"
    )
    duck_shop.project.replay()
    assert duck_shop.column("gross_revenue") == {"Spring": "67.00", None: "27.00"}
    assert duck_shop.total()["orders"] == 1


def test_the_export_knows_each_status_of_the_api_by_the_same_name(read):
    rows = "".join(f"k{word},{word},10\n" for word in STATUSES)
    result = read(f"ID da venda,Status,Preço base do produto\n{rows}")
    assert result["status"] == list(STATUSES.values())


def test_a_checkout_is_the_same_by_export_by_api_and_by_both(duck_shop):
    at = ago(2).replace(hour=12, microsecond=0)
    later = at + timedelta(seconds=3)
    shares = {ACCOUNT: Decimal("41.41"), "Other": Decimal("11.83"), "Third": Decimal("5.92")}
    sales = "select payment_id, kind, gross_revenue, fees from gold.sales order by payment_id"
    with FakeKiwify() as fake:
        fake.sell(67, at, fee=Decimal("7.84"), extra={"partners": shares})
        fake.sell(27, later, fee=Decimal("2.16"))
        duck_shop.connect(fake, since=ago(5).date())
        run = duck_shop.load(f"""
            ID da venda,Status,Email,Pagamento,Preço base do produto,Taxas,Comissões dos coprodutores,Data de Criação
            Ab00002,paid,buyer@example.com,visa,27.00,2.16,,{later:%d/%m/%Y %T}
            Ab00001,paid,buyer@example.com,visa,67.00,7.84,11.83; 5.92,{at:%d/%m/%Y %T}
        """)  # noqa: E501
        exported = duck_shop.sql(sales)
        duck_shop.sync()
    assert exported == [
        ("Ab00001", "main", 67, Decimal("25.59")),
        ("Ab00002", "bump", 27, Decimal("2.16")),
    ]
    assert duck_shop.sql(sales) == exported
    duck_shop.project.undo(run["id"])
    assert duck_shop.sql(sales) == exported
