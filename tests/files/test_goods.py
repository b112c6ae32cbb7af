"""Orders' items and unit costs, as files give them."""

import pytest

SHOPIFY = (
    "Name,Financial Status,Total,Created at,"
    "Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem discount\n"
)
FIRST = '#1,paid,95.00,2026-03-05 20:00:00 -0300,2,"Mug ""XL""",30.00,MUG,5.00\n'
LATER = "#1,,,2026-03-05 20:00:00 -0300,1,Coaster,20.00,,0.00\n"
OTHER = "#2,paid,30.00,2026-03-06 20:00:00 -0300,3,Tea,10.00,'0042,0.00\n"
MUGS, COASTER = ("1", "MUG", 'Mug "XL"', 2, 55), ("1", None, "Coaster", 1, 20)
TEAS = ("2", "0042", "Tea", 3, 30)


@pytest.mark.parametrize(
    ("rows", "items"),
    [
        ([FIRST, LATER, LATER, OTHER], [MUGS, COASTER, COASTER, TEAS]),
        ([LATER, OTHER, FIRST], [TEAS, COASTER, MUGS]),  # sorted
        ([FIRST, LATER, SHOPIFY, FIRST, LATER], [MUGS, COASTER] * 2),  # two versions
        ([FIRST, LATER.replace(",,,", ",paid,95.00,")], [MUGS, COASTER] * 2),  # filled down
        ([LATER, OTHER], [TEAS]),
    ],
)
def test_a_shops_order_is_stored_with_all_its_lines(read, rows, items):
    result = read(SHOPIFY + "".join(rows))
    assert (result.items, result.warnings) == (items, [])


def test_a_bad_quantity_loses_no_sale(read):
    result = read(SHOPIFY + FIRST + LATER.replace(",1,", ",1.5,") + OTHER)
    assert (result["amount"], result.items) == (["95", "30"], [TEAS])
    assert "no whole number" in result.warnings[0]


@pytest.mark.parametrize(
    "header",
    [
        "Número do Pedido;Data;Status do Pagamento;Total;Nome do Produto;Valor do Produto;"
        "Quantidade Comprada;SKU",
        "Número de orden;Fecha;Estado del pago;Total;Nombre del producto;Precio del producto;"
        "Cantidad del producto;SKU;Subtotal de productos",
    ],
)
def test_nuvemshops_lines(read, header):
    result = read(f"{header}\n7;21/05/2026;Confirmado;90.5;Café;30.25;2;C1\n7;;;;Filtro;30;1;\n")
    assert result.items == [("7", "C1", "Café", 2, 60.5), ("7", None, "Filtro", 1, 30)]


def test_items(read):
    result = read(
        "Pedido;SKU;Produto;Qtde;Preço unitário\n"
        "o1;A;Total Repair;2,000;R$ 1.000,50\no1;;Brinde;1;\no2;A;;1,5;1\no3;;;1;1\nTotal;;;4;\n"
    )
    assert result.items == [("o1", "A", "Total Repair", 2, 2001), ("o1", None, "Brinde", 1, None)]
    assert "whole number" in result.problems[4]
    assert "filled in" in result.problems[5]
    assert len(result.raw) == 4


def test_unit_costs(read):
    result = read(
        "Tabela de custos\n\nCódigo;Descrição;Estoque;Preço de custo;Vigência\n"
        "007;Caneca;5;R$ 1.212,50;\n007;Caneca;5;US$ 3,00;01/03/2026\n"
        "8;Chá;0;;\n9;Pó;1;-1;\n7,89E+12;Pote;1;2;\n007;Caneca;5;0;\n"
    )
    assert list(
        zip(*(result[f] for f in ("sku", "unit_cost", "currency", "since")), strict=True)
    ) == [
        ("007", "1212.5", "BRL", None),
        ("007", "3", "USD", "2026-03-01"),
        ("007", "0", "BRL", None),
    ]
    assert list(result.problems) == [7, 8]
    assert "no cost (1)" in result.warnings[0]
    assert '"007" (row 4)' in result.warnings[1]
    assert read("sku,cost (USD)\nA,1.50\n")["currency"] == ["USD"]


@pytest.mark.parametrize(
    ("header", "columns", "layout"),
    [
        ("order_id,sku,quantity,amount,email,unit_cost", {}, "items"),
        ("order_id,created_at,sku,quantity", {}, "orders"),
        ("order_id,created_at,sku,quantity", {"quantity": "quantity"}, "items"),
        ("payment_id,status,order_id,product,quantity,amount", {}, "payments"),
        ("day,campaign,product,cost", {}, "spend"),
        ("SKU,Custo,Data", {}, "unit_costs"),
        ("Produto,Custo", {}, "unit_costs"),
        ("Handle,Title,Variant SKU,Variant Price,Cost per item,Status", {}, "unit_costs"),
        ("Ref,Pago", {"sku": "Ref", "unit_cost": "Pago"}, "unit_costs"),
    ],
)
def test_a_header_tells_its_layout(read, header, columns, layout):
    result = read(f"{header}\n", columns=columns)
    assert result.reading.layout == layout
    assert any("--column quantity=" in each for each in result.warnings) == (layout == "orders")


@pytest.mark.parametrize(
    ("header", "missing"),
    [
        ("order_id,status,product,quantity,amount", "payment_id"),
        ("data,produto,custo", "order_id"),
        ("produto,custo,cliques", "campaign"),
        ("pedido,sku,valor", "quantity"),
        ("sku,moeda,desde", "unit_cost"),
    ],
)
def test_a_file_that_lacks_a_column_is_not_taken_for_goods(refusal, header, missing):
    assert f"no column for {missing}" in str(refusal(f"{header}\n"))


@pytest.mark.parametrize("start", ["order_id,created_at", "payment_id,status"])
def test_the_sellers_shipping_has_its_rows_currency(read, start):
    second = "paid" if "status" in start else "2026-03-02"
    cells = ("-4.50,", "US$ 3.00,", "2.00,EUR", ",", "free,")
    rows = "".join(f"o{n},{second},9.99,{each}\n" for n, each in enumerate(cells))
    result = read(f"{start},shipping,seller_shipping_cost,currency\n{rows}")
    assert result["seller_shipping_cost"] == ["4.5", "3", "2", None]
    assert (result["currency"][:3], list(result.problems)) == (["BRL", "USD", "EUR"], [6])


def test_unit_costs_that_name_nothing_are_bad_rows(read):
    assert list(read("sku,unit_cost\n,12.00\n,21.00\nA,1.50\n").problems) == [2, 3]
