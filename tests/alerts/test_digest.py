from datetime import date, timedelta

from netroas.web import scheduler
from tests.fakes.server import ago
from tests.unattended.waiting import until

SALES = "payment_id,status,amount,created_at,utm_campaign,refunded_at\n"
LOSER = "Cold | " + "very " * 20 + "long | copy 2"


def fill(shop):
    """Each day Warm keeps 500 for 100, and Cold burns 300. Yesterday has one sale more."""
    days = [ago(n).date() for n in range(60, 0, -1)]
    spend = [f"{day},meta,Warm,100\n{day},meta,{LOSER},300" for day in days]
    shop.load("day,channel,campaign,spend\n" + "\n".join(spend), source="ads")
    sales = [f"{day}-{n},paid,50,{day} 1{n}:00,Warm," for day in days for n in range(10)]
    shop.load(SALES + "\n".join([*sales, "more,paid,50,2026-03-19 09:00,Warm,"]), source="shop")


def test_the_digest_tells_what_happened_and_what_to_do(shop, phone, clock):
    fill(shop)
    clock.shift(timedelta(minutes=1))
    refunds = "2026-02-02-1,refunded,,,,2026-03-19 11:00\n2026-02-03-1,refunded,,,,2026-02-04 11:00"
    shop.load(SALES + refunds, source="shop")
    digest = shop.project.digest()
    assert (digest["day"], digest["total"]["profit"]) == (date(2026, 3, 19), 150)
    lines = digest["text"].splitlines()
    assert lines[:6] == [
        "Profit on 2026-03-19: BRL 150.00",
        "Spend BRL 400.00 · Net revenue BRL 550.00",
        "Orders 11 · Net ROAS 1.38 · Break-even 1.00",
        "A week earlier: BRL 100.00",
        "Average of the 7 days before: BRL 100.00",
        "🔻 Cut: clearly below break-even (7 days)",
    ]
    assert lines[6] == "• Cold | very very very very ver… long | copy 2: Expected ROAS 0.00"
    assert lines[7] == "🚀 Scale: clearly above break-even (7 days)"
    assert lines[8].startswith("• Warm: Expected ROAS 4.")
    assert lines[9:] == [
        "↩️ 1 late refund or chargeback took BRL 50.00 from the sales of 2026-02-02."
    ]

    # What is learnt today is in tomorrow's, whatever its date.
    clock.shift(timedelta(days=1))
    shop.load(SALES + "2026-02-05-1,charged_back,,,,", source="shop")
    clock.shift(timedelta(days=1))
    shop.add_source("stripe", type="stripe", token_env="NOT_SET")
    shop.project.sync()
    assert shop.project.digest()["text"].splitlines()[:2] == [
        "2026-03-21: no spend and no sales",
        "⚠️ Not every source has read the whole day.",
    ]
    assert shop.project.digest()["text"].splitlines()[-2:] == [
        "↩️ 1 late refund or chargeback took BRL 50.00 from the sales of 2026-02-05.",
        "⚠️ In trouble: stripe (failed)",
    ]


def test_it_is_sent_once_from_its_time_on(duck_shop, phone, clock, monkeypatch):
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.02)
    phone.listen_to(duck_shop, 'digest = "16:00"', 'language = "pt-BR"')
    duck_shop.load(SALES + "p1,paid,1234.5,2026-03-19 10:00,,")
    duck_shop.project.sync()
    assert phone.take() == []

    clock.shift(timedelta(hours=1))
    with scheduler.Scheduler(duck_shop.project):
        until(lambda: any(request.path == "/alert" for request in phone.requests))
    duck_shop.project.sync()
    duck_shop.project.digest(send=True)
    ((title, body),) = phone.take()
    assert (title, body.splitlines()[0]) == ("resumo do dia", "Lucro em 19/03/2026: R$\xa01.234,50")
