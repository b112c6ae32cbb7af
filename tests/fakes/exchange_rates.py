"""Banco Central do Brasil's daily files of closing rates."""

import re
from datetime import date
from decimal import Decimal

from tests.fakes.server import Fake, Response, ago

NOT_FOUND = Response(b"<html><title>404 - File or directory not found.</title></html>", 404)


class FakeExchangeRates(Fake):
    """A dollar sells for 5 reais and the day of the month in cents, and buys for less."""

    source_type = "exchange_rates"

    def __init__(self):
        super().__init__()
        self.holidays = set()
        self.last_day = ago(1).date()

    def settings(self):
        return {}

    def secrets(self):
        return {}

    def answer(self, request):
        named = re.fullmatch(r"/Download/fechamento/(\d{8})\.csv", request.url)
        day = named and request.method == "GET" and date.fromisoformat(named[1])
        if not day or day.weekday() > 4 or day in self.holidays or day > self.last_day:
            return NOT_FOUND
        dollar = 5 + Decimal(day.day) / 100
        quotes = [
            ("220;A;USD", dollar, 1),
            ("450;A;PYG", dollar / 5000, 5000),
            ("741;A;MXN", dollar / 20, 20),
            ("978;B;EUR", dollar * Decimal("1.25"), Decimal("1.25")),
        ]
        text = "".join(
            f"{day:%d/%m/%Y};{name};{rate * 99 / 100:.8f};{rate:.8f};{parity:.8f};{parity:.8f}\r\n"
            for name, rate, parity in quotes
        )
        return Response(text.replace(".", ",").encode(), headers={"Content-Type": "text/csv"})
