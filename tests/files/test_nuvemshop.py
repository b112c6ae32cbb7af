HEADER = "Número do Pedido;Data;Status do Pedido;Status do Pagamento;Quantidade Comprada;Total"


def test_an_order_of_several_items_counts_once(read, sample):
    result = read(sample("nuvemshop").encode("cp1252"))
    assert (result.reading.platform, result.problems, result.warnings) == ("nuvemshop", {}, [])
    assert result["payment_id"] == result["order_id"] == ["514", "513", "512", "511"]
    assert result["status"] == ["paid", "pending", "failed", "refunded"]
    assert result["amount"] == ["1318.4", "75", "75", "42.5"]
    assert result["method"] == [None, "pix", None, None]
    assert (result["ordered_at"][0], result["product"][0]) == ("2026-05-22 02:10", "Café em grão")
    assert (result["order_alias"][0], result["payment_references"][:2]) == (
        "1700000514",
        ["88100200300", None],
    )


def test_tiendanube_is_read_in_spanish(read):
    result = read(
        "Número de orden,Email,Fecha,Estado de la orden,Estado del pago,Moneda,Total,"
        "Identificador de la transacción en el medio de pago\n"
        '31,sol@example.com,02/06/2026 10:15,Abierta,Recibido,ARS,48500.5,"=""9900110022"""\n'
        "31,sol@example.com,,,,,,\n"
        "32,teo@example.com,03/06/2026 11:00,Abierta,Rechazado,ARS,9000,\n"
        "33,teo@example.com,03/06/2026 11:05,Cancelada,Pendiente,ARS,9000,\n"
    )
    assert result["status"] == ["paid", "failed", "failed"]
    assert (result["amount"][0], result["currency"][0]) == ("48500.5", "ARS")
    assert (result["created_at"][0], result["payment_references"][0]) == (
        "2026-06-02 13:15",
        "9900110022",
    )


def test_newer_files_have_fees_refunds_and_a_net(read):
    result = read(
        f"{HEADER};Estorno;Taxas;Juros;Devolução dos custos;Total líquido\n"
        "1;20/05/2026;Aberto;Confirmado;1;200;;8.35;12.1;;179.55\n"
        "2;20/05/2026;Aberto;Confirmado;1;200;-50;8.35;;2;143.65\n"
        "3;20/05/2026;Aberto;Confirmado;1;200;;;;;\n"
    )
    assert result["fee"] == ["20.45", "6.35", None]
    assert result["refunded_amount"] == [None, "50", None]
    assert (result["gateway_net"], result.warnings) == (["179.55", None, None], [])


def test_money_in_doubt_is_warned_of_and_a_test_order_is_left_out(read):
    result = read(
        f"{HEADER};Motivo do cancelamento;Saldo a cobrar / estornar\n"
        "1;20/05/2026;Cancelado;Confirmado;1;60;Outro motivo;\n"
        "2;20/05/2026;Aberto;Confirmado;1;90;;25\n"
        "3;20/05/2026;Cancelado;Confirmado;1;1;Venda de teste;\n"
    )
    assert result["amount"] == ["60", "90"]
    left_out, cancelled, edited = result.warnings
    assert "test order (1)" in left_out
    assert "counted as paid" in cancelled
    assert "(1 sale, worth 60.00 BRL: 1)" in cancelled
    assert "at their Total" in edited
    assert "(1 sale, worth 90.00 BRL: 2)" in edited


def test_a_partial_refund_of_no_stated_size_is_a_bad_row(read):
    result = read(f"{HEADER}\n1;20/05/2026;Aberto;Parcialmente estornado;1;60")
    assert "how much went back" in result.problems[2]


def test_another_shops_orders_are_not_taken_for_nuvemshops(read):
    result = read(
        "Número do Pedido;Data;Status do Pagamento;E-mail\n1;20/05/2026;Pago;a@example.com"
    )
    assert result.reading.platform is None


def test_ids_whose_digits_were_grouped_still_lead_to_the_gateway(read, sample):
    text = sample("nuvemshop").replace("88100200300;1700000514", "88 100 200 300;1.700.000.514")
    result = read(text)
    assert result["payment_references"][0] == "88100200300"
    assert result["order_alias"][0] == "1700000514"
