import time_machine

from tests.forecast.simulator import day
from tests.forecast.test_verdict import TODAY, WEEK, load, sales, spend


def test_a_verdict_is_shown_with_its_reason(visit, duck_shop):
    with time_machine.travel(f"{day(TODAY)}T18:00Z"):
        load(duck_shop, sales(WEEK, 8, "fb,misspelt,,"), spend(WEEK, "broken", 600))
        client = visit(duck_shop)
        for path in ("/parts/actions", "/parts/forecast?period=7d"):
            text = client.get(path).text
            assert "Clearly above break-even" in text
            assert "Untracked sales may be its own" in text
