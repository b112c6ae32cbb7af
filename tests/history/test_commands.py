import json

import pytest

from netroas.support import clock
from tests.shop import Shop

SALE = """
    payment_id,status,amount,created_at,customer,utm_campaign
    p,paid,1200,2026-03-01,ana@example.com,[red]Launch|7
"""


def test_as_of_shows_spend_that_has_vanished_and_the_rate_of_the_time(shop):
    empty = clock.now()
    shop.load("day,currency,rate\n2026-03-01,USD,5")
    shop.load("day,campaign,spend,currency\n2026-03-01,A,10,USD")
    then, report = clock.now(), shop.report()
    shop.load("day,currency,rate\n2026-03-01,USD,6")
    shop.load("day,campaign,spend,currency\n2026-03-01,B,1,USD", overlap="replace")
    assert shop.report(as_of=then) == report
    assert shop.column("spend", as_of=then) == {"A": "50.00"}
    assert shop.column("spend", as_of=clock.now()) == {"B": "6.00"}
    assert shop.report(as_of=empty)["rows"] == []
    shop.configure("[[costs.ad_tax]]\nrate = 0.5")
    assert shop.total(as_of=then)["ad_tax"] == "50.00"


@pytest.mark.slow
def test_each_command_prints_its_result_and_exits_as_it_should(duck_shop, tmp_path):
    def printed(*arguments, status=0):
        done = duck_shop.cli(*arguments)
        assert done.returncode == status, done.stderr
        return " ".join((done.stdout or done.stderr).split())

    other = Shop(tmp_path / "other")
    other.load(SALE.replace("1200", "1300"))
    duck_shop.load(SALE)
    assert "New sale 1 1,200.00 0.00 1,200.00" in printed("explain", "--since", "2020-01-01")
    assert "amount 1,200.00 run 1, file-1.csv:2" in printed("trace", "p")
    assert "Campaign: [red]Launch" in printed("trace", "p")
    assert "No source has a payment" in printed("trace", "q", status=2)
    assert "0 of 1 rows differ" in printed("replay", "--dry-run")
    assert "sales files p amount 1200.00 1300.00" in printed("diff", other.folder, status=1)
    assert json.loads(printed("diff", ".", "--format", "json"))["rows_compared"] == 1
    assert "Raw records erased: 1." in printed("forget", "ana@example.com")
