from contextlib import ExitStack

import pytest

from tests.live.hooks import Receiver


@pytest.fixture
def receiver():
    """Gives a shop's webhook routes, over real HTTP."""
    with ExitStack() as stack:
        yield lambda shop: stack.enter_context(Receiver(shop))
