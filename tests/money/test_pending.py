"""A pending order stops counting once it was retried or has lapsed."""

import pytest

from netroas.support import clock
from tests.shop import Shop

HEADER = "payment_id,status,amount,created_at,method,customer,product"
WAITING = "w,pending,97,2026-03-01 10:00,card,ana@example.com,Course"
# Another payment, and what is then pending.
OTHERS = {
    "paid,87,2026-03-04 09:59,pix,ANA@example.com,Course": "0.00",
    "paid,97,2026-03-04 10:01,pix,ana@example.com,Course": "97.00",
    "paid,97,2026-03-01 09:00,pix,ana@example.com,Course": "97.00",
    "paid,97,2026-03-01 11:00,pix,ana@example.com,Book": "97.00",
    "paid,97,2026-03-01 11:00,pix,bia@example.com,Course": "97.00",
    "failed,97,2026-03-01 11:00,pix,ana@example.com,Course": "97.00",
}


@pytest.mark.parametrize("step", [1, -1])
def test_it_is_retried_by_its_customers_payment_for_the_product(shop, step):
    # Each case has its own customers, and a campaign to tell it by.
    for rows in ([WAITING] * len(OTHERS), [f"o,{other}" for other in OTHERS])[::step]:
        own = (f"{n}{row.replace('@', f'{n}@')},{n}" for n, row in enumerate(rows, 1))
        shop.load("\n".join([f"{HEADER},campaign_id", *own]))
    pending = shop.column("pending", key="id")
    assert {other: pending.get(str(n), "0.00") for n, other in enumerate(OTHERS, 1)} == OTHERS
    assert shop.failed_checks() == {}
    waiting = shop.sql("select status from gold.sales where payment_id like '%w'")
    assert waiting == [("pending",)] * len(OTHERS)


def test_it_is_pending_again_once_its_retry_proves_to_be_anothers(tmp_path, new_database):
    shop = Shop(tmp_path / "shop", new_database())  # which looks only at the customers concerned
    retry = "o,paid,97,2026-03-01 10:05,pix,{}@example.com,Course,2026-03-0{}"
    shop.load(f"{HEADER},updated_at\n{WAITING},\n{retry.format('ana', 2)}")
    assert shop.total()["pending"] == "0.00"
    shop.load(f"{HEADER},updated_at\n{retry.format('bia', 3)}")
    assert shop.total()["pending"] == "97.00"


def test_a_retry_keeps_history_and_follows_undo_but_not_forget(shop):
    shop.load(f"{HEADER}\n{WAITING}")
    before, retry = clock.now(), f"{HEADER}\no,paid,97,2026-03-01 10:05,pix,ana@example.com,Course"
    run = shop.load(retry)
    assert (shop.total()["pending"], shop.total(as_of=before)["pending"]) == ("0.00", "97.00")
    rows = shop.sql("select count(*) from silver.sales")
    assert shop.project.replay()["rows_different"] == 0
    assert shop.sql("select count(*) from silver.sales") == rows
    shop.project.undo(run["id"])
    assert shop.total()["pending"] == "97.00"
    shop.load(retry)
    shop.project.forget("ana@example.com")
    assert shop.total()["pending"] == "0.00"


def test_pix_and_boleto_lapse_by_how_far_their_source_was_read(shop):
    shop.load(f"""
        {HEADER}
        pix,pending,1,2026-03-01 10:00,pix,,
        boleto,pending,10,2026-03-01 10:00,boleto,,
        card,pending,100,2026-03-01 10:00,card,,
    """)
    shop.load(f"{HEADER}\nelsewhere,paid,5,2026-06-01 10:00,pix,,", source="other")
    for read_to, pending in {"03-03": 111, "03-04": 110, "04-14": 110, "04-15": 100}.items():
        run = shop.load(f"{HEADER}\nlater,paid,5,2026-{read_to} 10:00,pix,,")
        assert shop.total()["pending"] == f"{pending}.00"
        shop.project.undo(run["id"])
        assert shop.total()["pending"] == "111.00"
