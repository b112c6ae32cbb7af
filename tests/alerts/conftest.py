import pytest
import time_machine

from tests.alerts.phone import NOW, Phone
from tests.live.conftest import receiver
from tests.web.conftest import browser, visit

__all__ = ["browser", "receiver", "visit"]


@pytest.fixture
def phone():
    with Phone() as fake:
        yield fake


@pytest.fixture
def clock():
    with time_machine.travel(NOW) as traveller:
        yield traveller
