"""Sending webhooks to a shop."""

import json
from contextlib import ExitStack
from threading import Event

import httpx2

from netroas.warehouse.sidecar import inbox
from netroas.web.state import ServerState
from tests.unattended.waiting import until
from tests.web.in_thread import served

SECRET = "hook-secret-0123456789"
ORDERS = "/api-credentials/orders"


class Receiver(ExitStack):
    """A shop's server, and a client that sends it events."""

    def __init__(self, shop):
        super().__init__()
        self.state = ServerState.alone(shop.project)
        self.callback(self.state.close)
        self._may_load = Event()
        self.callback(self._may_load.set)
        self.url = self.enter_context(served(self.state))
        self.client = self.enter_context(httpx2.Client(base_url=self.url, timeout=60))

    def post(self, source="source", **request):
        """The status of the answer. `request` is as httpx takes it."""
        return self.client.post(f"/hooks/{source}", **request).status_code

    def deliver(self, source="source", **request):
        """Post, and wait until the event is loaded."""
        assert self.post(source, **request) == 200
        self.wait_until_loaded()

    def waiting(self):
        with self.state.live.sidecar() as sidecar:
            return inbox.sources(sidecar)

    def hold(self):
        """Events wait for each `wait_until_loaded`, and so load together, which is quicker."""
        drain = self.state.live.drain
        self.state.live.drain = lambda *arguments: self._may_load.wait() and drain(*arguments)
        return self

    def wait_until_loaded(self):
        self._may_load.set()
        until(lambda: not self.waiting())
        self._may_load.clear()


def take_webhooks(shop, source_type, name="source", secret=SECRET, **settings):
    """Add a source that only webhooks feed."""
    shop.add_source(name, type=source_type, webhook_secret_env=f"HOOK_{name}", **settings)
    shop.keep_secrets(**{f"HOOK_{name}": secret})


def order(number="A-17", status="paid", cents=20000, token=SECRET, **fields):
    """A request to the order API. The gateway keeps a tenth."""
    body = {
        "orderId": number,
        "platform": "MyCheckout",
        "paymentMethod": "pix",
        "status": status,
        "createdAt": "2026-03-01 12:00:00",
        "approvedDate": "2026-03-01 12:01:00",
        "refundedAt": None,
        "customer": {"name": "Ana", "email": "ana@example.com", "phone": None, "document": None},
        "products": [{"id": "p1", "name": "Course", "quantity": 1, "priceInCents": cents}],
        "trackingParameters": {"src": None, "utm_source": "FB", "utm_campaign": "Spring|1201"},
        "commission": {
            "totalPriceInCents": cents,
            "gatewayFeeInCents": cents // 10,
            "userCommissionInCents": cents - cents // 10,
        },
        **fields,
    }
    return {"content": json.dumps(body).encode(), "headers": {"x-api-token": token}}
