"""The checkouts that only webhooks feed. One shop takes several, since a server starts slowly."""

from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import permutations

from tests.live.checkouts import (
    CHECKOUTS,
    NO_UTMS,
    PRODUCT_KEY,
    as_form,
    as_json,
    cakto_order,
    cakto_request,
    cakto_sale,
    hubla_amount,
    hubla_receivers,
    hubla_request,
    hubla_sale,
    monetizze_request,
    monetizze_sale,
    perfect_pay_request,
    perfect_pay_sale,
)
from tests.live.hooks import SECRET, take_webhooks


def open_checkouts(shop, receiver):
    for name in CHECKOUTS:
        take_webhooks(shop, name, name)
    return receiver(shop).hold()


def send(hooks, name, *bodies, to=None):
    for body in bodies:
        assert hooks.post(to or name, **CHECKOUTS[name][1](body)) == 200


def sales(shop, columns, source):
    rows = shop.sql(f"select payment_id, {columns} from gold.sales where source = '{source}'")
    return {row[0]: row[1:] for row in rows}


def rejected(shop):
    return sorted(shop.sql("select source, record_key from bronze.rejected"))


def test_a_sale_has_the_same_figures_from_each_in_any_order_of_events(duck_shop, receiver):
    shop = duck_shop
    shop.configure('timezone = "America/Sao_Paulo"')
    hooks = open_checkouts(shop, receiver)
    for name, (sale, _) in CHECKOUTS.items():
        send(hooks, name, sale(f"{name}-1"), sale(f"{name}-1", "pending"), sale(f"{name}-1"))
        for number, statuses in enumerate(permutations(["pending", "paid", "refunded"])):
            send(hooks, name, *(sale(f"{name}-r{number}", status) for status in statuses))
        for status in ("pending", "failed", "disputed", "charged_back", "teleported"):
            send(hooks, name, sale(f"{name}-{status}", status))
    hooks.wait_until_loaded()

    sold = "day, method, product, customer, channel, campaign_id, gross_revenue, net_revenue, fees"
    expected = (date(2026, 3, 1), "pix", "Course", "ana@example.com", "meta", "1201", 200, 200, 80)
    for name in CHECKOUTS:
        assert sales(shop, sold, name)[f"{name}-1"] == expected
        stated = {"pending", "failed", "disputed", "charged_back"} - (
            {"charged_back"} if name == "monetizze" else set()  # it has no word for that
        )
        assert sales(shop, "status", name) == {
            f"{name}-1": ("paid",),
            **{f"{name}-r{number}": ("refunded",) for number in range(6)},
            **{f"{name}-{status}": (status,) for status in stated},
        }
    assert [key for _, key in rejected(shop) if not key.endswith("-teleported")] == [
        "monetizze-charged_back"
    ]
    assert len(rejected(shop)) == 5
    assert shop.failed_checks().keys() == {"no_rejected_rows"}
    assert shop.project.replay()["records_changed"] == 0
    assert SECRET not in shop.stored_text()
    assert PRODUCT_KEY not in shop.stored_text()


def test_only_the_vendors_own_proof_admits_an_event(duck_shop, receiver):
    secret = 'short/+&"ç'  # too short to be masked, and spelled otherwise in JSON and in a form
    for name in ("monetizze", "perfect_pay", "cakto"):
        take_webhooks(duck_shop, name, name, secret=secret)
    take_webhooks(duck_shop, "hubla", "hubla")
    hooks = receiver(duck_shop).hold()
    for name, (sale, request) in CHECKOUTS.items():
        for wrong in ("", "short", SECRET + "0"):
            assert hooks.post(name, **request(sale(), wrong)) == 401
        for body in (b"", b"{}", b"\xff", b'{"token":null,"secret":1,"chave_unica":[]}', b"token="):
            assert hooks.post(name, content=body) == 401

    signed = cakto_request(cakto_sale(), secret)
    assert hooks.post("cakto", **signed | {"content": signed["content"] + b" "}) == 401
    assert hooks.post("cakto", **cakto_request(cakto_sale(), secret, age=400)) == 401
    for time in (b"", b"\xb2", b"9" * 5000, b"1e9"):
        headers = signed["headers"] | {"X-Cakto-Timestamp": time}
        assert hooks.post("cakto", **signed | {"headers": headers}) == 401
    assert (hooks.waiting(), duck_shop.sql("select * from control.runs")) == ({}, [])

    assert hooks.post("cakto", **signed) == 200
    assert hooks.post("cakto", **as_json({**cakto_sale("unsigned"), "secret": secret})) == 200
    for encode in (as_form, as_json):
        code = encode.__name__
        assert (
            hooks.post("monetizze", **monetizze_request(monetizze_sale(code), secret, encode))
            == 200
        )
        request = perfect_pay_request(perfect_pay_sale(code), secret, encode)
        assert hooks.post("perfect_pay", **request) == 200
    hooks.wait_until_loaded()
    assert duck_shop.sql("select gross_revenue, fees from gold.sales") == [(200, 80)] * 6
    assert "short/" not in duck_shop.stored_text()


def test_tests_and_events_of_no_sale_count_nowhere(duck_shop, receiver):
    hooks = open_checkouts(duck_shop, receiver)
    send(
        hooks,
        "monetizze",
        monetizze_sale(produto={"nome": "X-Wing"}),
        monetizze_sale(None, "Abandono de Checkout", tipoEvento={"codigo": 7}),
        *(monetizze_sale(tipoEvento={"codigo": code}) for code in (101, 106, 120)),
    )
    blocks = {name: {"some": "thing"} for name in ("card", "boleto", "picpay")}
    send(
        hooks,
        "cakto",
        cakto_sale(**blocks),
        {"event": "purchase_approved", "data": [cakto_order(**blocks)]},
        {"event": "checkout_abandonment", "data": {"customerEmail": "ana@example.com"}},
        cakto_sale() | {"event": "subscription_canceled"},
    )
    assert hooks.post("hubla", **hubla_request(hubla_sale(), sandbox="TRUE")) == 200
    send(hooks, "hubla", hubla_sale("a1-tester"), hubla_sale() | {"type": "customer.member_added"})
    abandoned = perfect_pay_sale(sale_status_enum=12)
    send(hooks, "perfect_pay", perfect_pay_sale("PPCPMTB58MNF4E"), abandoned)
    hooks.wait_until_loaded()
    assert duck_shop.sql("select * from bronze.records") == []
    assert set(duck_shop.sql("select source from control.runs")) == {(name,) for name in CHECKOUTS}


def test_bumps_upsells_renewals_and_instalments_follow_their_first_sale(duck_shop, receiver):
    hooks = open_checkouts(duck_shop, receiver)
    # Those that follow come first, and carry no tracking.
    send(
        hooks,
        "monetizze",
        monetizze_sale("upsell", venda={"venda_upsell": "main", **NO_UTMS}),
        monetizze_sale("renewal", venda=NO_UTMS, assinatura={"codigo": "31", "parcela": "2"}),
        monetizze_sale("main", assinatura={"codigo": "31", "parcela": "1"}),
        *(
            monetizze_sale(f"part{n}", recuperacao_parcelada={"codigo": "9", "parcela": n})
            for n in (1, 2)
        ),
    )
    bump = cakto_order("bump", offer_type="orderbump", **NO_UTMS)
    link = "https://pay.cakto.com.br/a8?utm_source=FB&utm_campaign=Spring%7C1201"
    main = cakto_order("main", subscription={"id": "s1"}, checkoutUrl=link, **NO_UTMS)
    send(
        hooks,
        "cakto",
        cakto_sale("upsell", offer_type="downsell", parent_order="Rmain", **NO_UTMS),
        cakto_sale("renewal", subscription={"id": "s1"}, subscription_period=2, **NO_UTMS)
        | {"event": "subscription_renewed"},
        {"event": "purchase_approved", "data": [bump, main]},
    )
    first = {"utm": {"source": "FB", "campaign": "Spring|1201"}}
    products = [{"name": "Extra", "offers": [{"isOrderBump": True}]}, {"name": "Course"}]
    plan = {"sourceInvoiceId": "part1", "installments": 2}
    send(
        hooks,
        "hubla",
        hubla_sale("upsell", parentInvoiceId="main", paymentSession=None),
        hubla_sale("renewal", type="renewal", paymentSession=None, firstPaymentSession=first),
        hubla_sale("main", products=products),
        hubla_sale("main", products=products[:1]),
        hubla_sale("main-offer-1", parentInvoiceId="main", amount=hubla_amount(3618.9999999999995)),
        *(hubla_sale(f"part{n}", smartInstallment=plan | {"installment": n}) for n in (1, 2)),
    )
    follower = {"original_code": "main", "metadata": NO_UTMS}
    once, twice = ({"code": "PPSUB1", "charges_made": number} for number in (1, 2))
    send(
        hooks,
        "perfect_pay",
        perfect_pay_sale("bump", payment_format_enum_key="orderbump", **follower),
        perfect_pay_sale("upsell", payment_type_enum=6, **follower),
        perfect_pay_sale("renewal", subscription=twice, metadata=NO_UTMS),
        perfect_pay_sale("main", subscription=once),
        perfect_pay_sale("main", subscription=twice, sale_status_detail="completed"),
    )
    hooks.wait_until_loaded()

    for name in CHECKOUTS:
        found = sales(duck_shop, "kind, orders, campaign_id, product, net_revenue", name)
        extras = {"part1": ("main", 1), "part2": ("main", 0)}
        if name in ("cakto", "perfect_pay"):
            extras = {"bump": ("bump", 0)}
        expected = {
            "main": ("main", 1),
            "upsell": ("upsell", 0),
            "renewal": ("renewal", 1),
            **extras,
        }
        assert found == {code: (*own, "1201", "Course", 200) for code, own in expected.items()}
    assert duck_shop.failed_checks().keys() <= {"double_counting"}  # the four share their ids


def test_an_affiliates_account_counts_its_own_share(duck_shop, receiver):
    for name in CHECKOUTS:
        is_named = name in ("cakto", "hubla")
        take_webhooks(duck_shop, name, name, **{"account": "Bo@example.com"} if is_named else {})
    take_webhooks(duck_shop, "cakto", "mistyped", account="bob@example.com")
    hooks, role = receiver(duck_shop).hold(), {"tipoPostback": {"codigo": 4}, "comissoes": None}
    send(
        hooks,
        "monetizze",
        monetizze_sale("a", venda={"valorRecebido": "60.00"}, **role),
        monetizze_sale("a", "refunded", venda={"valorRecebido": "0.00"}, **role),
    )
    send(hooks, "cakto", cakto_sale("a", "refunded"))
    send(hooks, "cakto", cakto_sale("b"), to="mistyped")
    send(hooks, "hubla", hubla_sale("a", "refunded"))
    send(hooks, "perfect_pay", perfect_pay_sale("a", "refunded", webhook_owner="PPA2"))
    hooks.wait_until_loaded()
    assert duck_shop.sql("select gross_revenue, refunds, fees from gold.sales") == [(60, 60, 0)] * 4
    assert rejected(duck_shop) == [("mistyped", "b")]


def test_each_is_held_against_its_own_net(duck_shop, receiver):
    duck_shop.configure('timezone = "Asia/Tokyo"')
    hooks = open_checkouts(duck_shop, receiver)
    # Where the checkout's own share is not listed, it is what the others leave.
    send(hooks, "monetizze", monetizze_sale("m", comissoes=monetizze_sale()["comissoes"][2:]))
    lines = perfect_pay_sale()["commission"][:2]
    send(hooks, "perfect_pay", perfect_pay_sale("p", commission=lines))
    abroad = {"currency": "USD", "totalCents": 36012, "taxAmountCents": 6734}
    send(
        hooks,
        "hubla",
        hubla_sale(
            "pays", amount=hubla_amount(20000, 4000), receivers=hubla_receivers(6000, 18000)
        ),
        hubla_sale("kept", amount=hubla_amount(20000, 4000), receivers=hubla_receivers(900, 23100)),
        hubla_sale("apart", amount=hubla_amount(20000, 4000)),
        hubla_sale(
            "abroad",
            currency="EUR",
            amount={"totalCents": 31955, "settlement": abroad},
            receivers=hubla_receivers(8139, 27873, currency="USD"),
        ),
        hubla_sale("won", after=["unpaid", "paid", "disputed"]),
        hubla_sale("won", "disputed"),
    )
    hooks.wait_until_loaded()
    columns = "payment_id, status, amount, currency, fee, commission"
    assert sorted(duck_shop.sql(f"select {columns} from silver.sales where known_until > 1e9")) == [
        ("abroad", "paid", Decimal("292.78"), "USD", Decimal("14.05"), 0),
        ("apart", "paid", 200, "BRL", 20, 60),
        ("kept", "paid", 240, "BRL", 9, 0),
        ("m", "paid", 200, "BRL", 20, 60),
        ("p", "paid", 200, "BRL", 20, 60),
        ("pays", "paid", 200, "BRL", 20, 0),
        ("won", "paid", 200, "BRL", 20, 60),
    ]
    in_brasilia = (datetime(2026, 3, 2, 2, 30, tzinfo=UTC),)
    assert sales(duck_shop, "sold_at", "monetizze")["m"] == in_brasilia
    assert sales(duck_shop, "sold_at", "perfect_pay")["p"] == in_brasilia
    assert duck_shop.failed_checks() == {}

    send(hooks, "monetizze", monetizze_sale("off-1", venda={"valor": "210.00"}))
    send(hooks, "cakto", cakto_sale("off-2", discount="40.00"))
    send(hooks, "hubla", hubla_sale("off-3", amount=hubla_amount(21000)))
    send(hooks, "perfect_pay", perfect_pay_sale("off-4", sale_amount=210))
    hooks.wait_until_loaded()
    gaps = duck_shop.sql("select payment_id, net_gap from silver.sales where net_gap is not null")
    assert sorted(gaps) == [(f"off-{number}", 10) for number in (1, 2, 3, 4)]
    assert duck_shop.failed_checks().keys() == {"gateway_net"}


def test_a_plain_file_fills_a_gap_and_each_sale_counts_once(duck_shop, receiver):
    hooks = open_checkouts(duck_shop, receiver)
    for name, (sale, _) in CHECKOUTS.items():
        send(hooks, name, sale(f"{name}-early"), sale(f"{name}-refunded", "refunded"))
        send(hooks, name, sale(f"{name}-unheard-refund"), sale(f"{name}-unheard-pix", "pending"))
    hooks.wait_until_loaded()
    for name, (sale, _) in CHECKOUTS.items():
        rows = dict.fromkeys(("early", "late", "missed", "refunded", "unheard-pix"), "pago")
        lines = [
            f"{name}-{code};{status};200,00;20,00;60,00;01/03/2026 23:30"
            for code, status in {**rows, "unheard-refund": "reembolsado"}.items()
        ]
        header = "pagamento_id;status;valor;fee;commission;criado_em"
        duck_shop.load("\n".join([header, *lines]), source=name, locale="pt-BR")
        send(hooks, name, sale(f"{name}-late"))
    hooks.wait_until_loaded()
    for name in CHECKOUTS:
        assert sales(duck_shop, "net_revenue, fees, campaign_id", name) == {
            **{f"{name}-{code}": (200, 80, "1201") for code in ("early", "late", "unheard-pix")},
            **{f"{name}-{code}": (0, 80, "1201") for code in ("refunded", "unheard-refund")},
            f"{name}-missed": (200, 80, None),
        }
    assert (duck_shop.total()["orders"], duck_shop.failed_checks()) == (24, {})

    duck_shop.load("payment_id,status\nRcakto-early,refunded", source="cakto")  # by its other id
    assert sales(duck_shop, "refunds", "cakto")["cakto-early"] == (200,)

    partly = "payment_id,status,refunded_amount,updated_at\nhubla-refunded,paid,50,2026-03-05"
    duck_shop.load(partly, source="hubla")
    assert sales(duck_shop, "net_revenue", "hubla")["hubla-refunded"] == (150,)
