import pytest

HEADER = (
    "Fatura;Status;Data de Criação;Contrato;Parcelamento Sem Limites;ID do Produto;Valor da Venda;"
    "Valor do Item;Valor Reembolsado;Taxa Eduzz;Antecipação;Comissão;Parceiro;Ganho Liquido"
)


def item(invoice=7, product=30, total=90, price=90, **cells):
    row = {
        "status": "Paga",
        "month": 2,
        "contract": ";",
        "refunded": 0,
        "fee": 5,
        "others": "0;0;0",
    }
    row |= cells
    row.setdefault("net", price - row["fee"])
    return (
        "{};{status};14/{month:02}/2026 10:00:00;{contract};{};{},00;{},00;{refunded},00;-{fee},00;"
        "{others};{net}"
    ).format(invoice, product, total, price, **row)


def export(*rows):
    return "\n".join([HEADER, *rows])


def test_eduzz_has_the_partners_share_only_in_its_net(read):
    result = read(
        "Fatura;Status;Data de Criação;Valor da Venda;Taxa Eduzz;Ganho Liquido\n"
        "1;Paga;01/02/2026 10:00;100,00;5,90;64,10\n"
        "2;Aberta;01/02/2026 11:00;50,00;0,00;0,00\n"
    )
    assert (result.reading.platform, result["status"]) == ("eduzz", ["paid", "pending"])
    assert (result["fee"], result["commission"]) == (["5.9", "0"], ["30", None])


def test_an_invoices_items_count_once_whatever_their_order_in_each_export(duck_shop):
    duck_shop.load(export(item(total=120), item(product=31, total=0, price=30)))
    run = duck_shop.load(export(item(product=31, total=120, price=30), item(total=0)))
    total = duck_shop.total()
    assert (total["orders"], total["gross_revenue"], total["fees"]) == (1, "120.00", "10.00")
    assert (run["warnings"], duck_shop.failed_checks()) == ([], {})


def test_all_items_of_an_open_invoice_are_pending(read):
    result = read(
        export(
            item(product=31, total=0, price=30, status="Aberta"), item(total=120, status="Aberta")
        )
    )
    assert (result["payment_id"], result["order_id"]) == (["7-31", "7-30"], ["7-31", "7"])
    assert (result["kind"], result["parent_order_id"]) == (["bump", "main"], ["7", None])
    assert result["status"] == ["pending"] * 2


def test_several_rows_of_one_product_all_count_and_a_repeated_invoice_once(read):
    result = read(export(item(total=0), item(total=270), item(total=0), item(8), item(8)))
    assert result["payment_id"] == ["7-30-2", "7-30", "7-30-3", "8-30", "8-30"]
    assert result["parent_order_id"] == ["7", None, "7", None, None]


@pytest.mark.parametrize("price", [0, 90])
def test_a_co_producers_zero_row_replaces_nothing(read, price):
    result = read(export(item(), item(total=0, price=price, fee=0, net=0)))
    assert result["amount"] == ["90"]
    assert len(result.warnings) == 1


def test_an_invoice_that_lacks_an_item_warns(read):
    assert "invoice 7 do not add up" in read(export(item(total=120))).warnings[0]


def test_stated_costs_are_read_and_the_net_changes_none(read):
    result = read(export(item(others="-2,00;-20,00;-10,00", net=50)))
    assert (result["fee"], result["commission"], result["gateway_net"]) == (["7"], ["30"], ["50"])


def test_the_cents_of_the_other_items_are_no_mismatch(read):
    result = read(export(item(total=180, net="85,04"), item(product=31, total=0, net="84,99")))
    assert result["gateway_net"] == [None, "84.99"]


def test_refunds_come_off_their_own_item(read):
    result = read(
        export(
            item(total=120),
            item(product=31, total=0, price=30, refunded=-12),
            item(8, status="Reembolsado", refunded=90, net=0),
            item(9, status="Aguardando Reembolso"),
        )
    )
    assert result["refunded_amount"] == ["0", "12", "90", "0"]
    assert result["status"] == ["paid", "paid", "refunded", "paid"]


def test_a_subscriptions_later_invoices_are_renewals_and_stay_so(duck_shop):
    last = item(9, month=4, contract="55;Não")
    failed = item(6, month=1, contract="55;Não", status="Cancelada")
    duck_shop.load(
        export(last, item(8, month=3, contract="55;Não"), item(contract="55;Não"), failed)
    )
    duck_shop.load(export(last))
    total = duck_shop.total()
    assert (total["orders"], total["renewal_revenue"]) == (3, "180.00")
    assert duck_shop.project.replay(dry_run=True)["rows_different"] == 0


def test_a_purchase_billed_month_by_month_is_one_order(read):
    result = read(export(item(contract="55;Sim"), item(8, month=3, contract="55;Sim")))
    assert (result["order_id"], result["kind"]) == (["contract-55"] * 2, [None] * 2)


def test_the_newer_layout_leaves_interest_out_and_partners_to_the_net(read):
    result = read(
        "Fatura;Status;Método de Pagamento;ID do Produto;Valor Inicial da Venda;"
        "Valor Total da Venda;Valor Inicial do Item;Valor Total do Item;Taxa Eduzz;Parceiro;"
        "Ganho Liquido\n"
        "1;Paga;Credito;30;300,00;360,00;300,00;360,00;-15,70;;284,29\n"
        "2;Paga;Boleto;30;300,00;300,00;300,00;300,00;-15,70;Maria Exemplo;142,15\n"
    )
    assert (result["amount"], result["method"]) == (["300"] * 2, ["card", "boleto"])
    assert (result["commission"], result["gateway_net"]) == ([None, "142.15"], ["284.29", None])


def test_the_report_of_contracts_is_refused_by_name(refusal):
    text = "Contrato;Status;Cobranças pagas;Cobranças futuras;Total pago\n55;Em dia;2;10;180,00\n"
    assert "report of contracts" in str(refusal(text))


def test_thousands_marks_leave_the_ids_as_they_were(read):
    result = read(export(item("70.123.456", "3.000.001")))
    assert (result["payment_id"], result["order_id"]) == (["70123456-3000001"], ["70123456"])


def test_without_a_column_of_fees_all_that_the_net_leaves_comes_off(read):
    result = read("Fatura;Status;Valor da Venda;Ganho Liquido\n1;Paga;100,00;64,10")
    assert (result["fee"], result["commission"]) == ([None], ["35.9"])
