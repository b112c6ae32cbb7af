from threading import Event

import pytest

from netroas.support.threads import alongside, one_ahead


def test_an_item_that_fails_ahead_does_so_in_its_turn():
    items = one_ahead(6 // number for number in (1, 2, 0))
    assert [next(items), next(items)] == [6, 3]
    with pytest.raises(ZeroDivisionError):
        next(items)


def test_a_block_that_fails_leaves_no_work_behind():
    def fail():
        raise KeyError

    with pytest.raises(KeyError), alongside(Event().wait, 0.02) as work:
        fail()
    assert work.done()
    with pytest.raises(KeyError), alongside(fail):
        pass
