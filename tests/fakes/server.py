"""A fake platform on loopback, and the words in which tests tell any fake what has happened."""

import json
import threading
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit
from zoneinfo import ZoneInfo

import msgspec

SECRET = "s3cret-Credential-0123456789"

encode = msgspec.json.Encoder(decimal_format="number").encode


def now():
    return datetime.now(UTC)


def ago(days):
    """In the default project's zone, so that its date is a day of sales."""
    return (now() - timedelta(days=days)).astimezone(ZoneInfo("America/Sao_Paulo"))


@dataclass
class Request:
    method: str
    url: str
    headers: dict  # names in lower case
    body: bytes

    @property
    def path(self):
        return urlsplit(self.url).path

    @property
    def query_lists(self):
        return parse_qs(urlsplit(self.url).query)

    @property
    def query(self):
        return {name: values[-1] for name, values in self.query_lists.items()}

    @property
    def form(self):
        return {name: values[-1] for name, values in parse_qs(self.body.decode()).items()}

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    body: object = None  # bytes go as they are, anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)


class Fake:
    """Serves `answer` over real HTTP while in a `with` block."""

    source_type: str
    # The largest page that the fake gives, whatever is asked: small, so that tests page.
    page_size = 3

    def __init__(self):
        self.requests = []
        # Called with each request first. It may change the data, or answer in the fake's place.
        self.intercept = lambda request: None

    def answer(self, request) -> Response:
        raise NotImplementedError

    def settings(self) -> dict:
        """The source's own keys in netroas.toml."""
        raise NotImplementedError

    def secrets(self) -> dict:
        """The variables that those keys name. The one that must never leak is SECRET."""
        raise NotImplementedError

    def is_data_page(self, request) -> bool:
        """Whether the request lists records, as opposed to signing in or asking for details."""
        raise NotImplementedError

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self._server.handle_error = lambda *_: None  # clients get killed mid-reply on purpose
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_request(self):
        fake = self.server.fake
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body)
        fake.requests.append(request)
        try:
            response = fake.intercept(request) or fake.answer(request)
        except Exception as error:
            response = Response({"bug in the fake": repr(error)}, 418)
        content = response.body if isinstance(response.body, bytes) else encode(response.body)
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = handle_request  # noqa: N815

    def log_message(self, *_):
        pass


@dataclass
class Sale:
    """A sale in canonical words. Each gateway's fake renders it as its platform would."""

    number: int
    amount: Decimal
    created_at: datetime
    updated_at: datetime
    # A canonical status, or any other word, which the fake passes on as the platform's own.
    status: str = "paid"
    method: str = "card"
    fee: Decimal = Decimal(0)
    refunded: Decimal = Decimal(0)
    customer: str = "buyer@example.com"
    utm_campaign: str | None = None
    # Whatever one platform alone has, such as instalments.
    extra: dict = field(default_factory=dict)


class FakeGateway(Fake):
    # Whether the platform can carry a sale's campaign at all.
    has_tracking = True

    def __init__(self):
        super().__init__()
        self.sales = []

    def sell(self, amount, at, **details):
        details.setdefault("updated_at", at)
        sale = Sale(len(self.sales) + 1, Decimal(amount), at, **details)
        self.sales.append(sale)
        return sale

    def change(self, sale, at=None, **details):
        vars(sale).update(details, updated_at=at or now())

    def refund(self, sale, at=None):
        self.change(sale, at, status="refunded", refunded=sale.amount)

    def payment_id(self, sale) -> str:
        """The id under which netroas stores the sale, by API and by export alike."""
        raise NotImplementedError

    def event(self, sale) -> dict:
        """The body of the webhook about the sale's last change."""
        raise NotImplementedError

    def sign(self, event, secret) -> dict:
        """The request that delivers it, as httpx takes one."""
        raise NotImplementedError


@dataclass
class AdDay:
    day: date
    spend: Decimal
    campaign: tuple = ("201", "Course")  # id and name
    adset: tuple = ("301", "Cold")
    ad: tuple = ("401", "Video A")
    impressions: int = 1000
    clicks: int = 20
    purchases: int = 0
    revenue: Decimal = Decimal(0)
    deleted: bool = False


class FakeAdPlatform(Fake):
    channel: str
    currency = "BRL"
    timezone = "America/Sao_Paulo"

    def __init__(self):
        super().__init__()
        self.rows = []
        # By day: spend that the account's total has, and no ad does.
        self.unexplained = {}

    def spend(self, day, amount, **details):
        row = AdDay(day, Decimal(amount), **details)
        self.rows.append(row)
        return row
