"""Banco Central do Brasil: each business day's closing rates (PTAX), of some 155 currencies.

Its JSON API has only ten, and no Latin American one, so the daily files are read instead.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal

from netroas.records import Rate
from netroas.sources.base import Account, Json, RateSource, Raw, Settings, Window
from netroas.sources.http.client import Client, Reply, UnavailableError
from netroas.support import clock
from netroas.support.errors import PassingError, SourceError
from netroas.support.translation import t

# Carnival and the weekend before it are four days with no file.
LONGEST_BREAK = timedelta(days=7)

# The day, the bank's own code and type, the currency, reais to buy and to sell one, two parities.
_LINE = re.compile(r"(\d\d/\d\d/\d{4});\d+;\w;([A-Z]{3}) *;[\d,]*;(\d+(?:,\d+)?)(?:;[\d,]*){2}")
_DECIMALS = Decimal("1e-10")
_SATURDAY = 5


class ExchangeRatesSettings(Settings, kw_only=True, frozen=True):
    lookback: timedelta = LONGEST_BREAK
    final_after: timedelta = timedelta(0)
    stale_after: timedelta | None = timedelta(days=2)


class ExchangeRates(RateSource[ExchangeRatesSettings]):
    settings_type = ExchangeRatesSettings
    first_day = date(2013, 1, 1)
    longest_break = LONGEST_BREAK
    example = "# since = 2026-01-01  # without it, as far back as your sales and spend need"

    def connect(self) -> Account:
        self._client = Client(
            self,
            "Banco Central",
            "https://www4.bcb.gov.br",
            credential="",
            check_reply=_check_reply,
            rate=(10, 1),
        )
        self._latest = max(self.held_days, default=date.min)
        return Account()

    def extract(self, window: Window) -> Iterator[Raw]:
        for day in window.days:
            is_wanted = day.weekday() < _SATURDAY and day not in self.held_days
            if is_wanted and (text := self._file_of(day)) is not None:
                self._check(text, day)
                self._latest = max(self._latest, day)
                yield Raw(str(day), {"day": str(day), "to": self.context.currency, "file": text})
        # A holiday is a 404, and so would every day be if the bank moved its files.
        silent_from = max(self._latest, self.origin.date() if self.origin else date.min)
        is_last = window.last_day == clock.today(self.zone)
        if is_last and window.last_day - silent_from > LONGEST_BREAK:
            raise SourceError(
                "Banco Central gives no rates after {day}. Until it does, import a file with the "
                "columns day, currency and rate.",
                day=silent_from,
            )

    def normalise(self, payload: Json) -> Iterator[Rate]:
        day = date.fromisoformat(payload["day"])
        reais = _reais_for_one(payload["file"], day)
        own = reais.pop(payload["to"])
        for currency, worth in reais.items():
            if rate := (worth / own).quantize(_DECIMALS):
                yield Rate(day=day, currency=currency, rate=rate)

    def _file_of(self, day: date) -> str | None:
        """There is none for a holiday, nor for today before about 13:30."""
        path = f"/Download/fechamento/{day:%Y%m%d}.csv"
        try:
            return self._client.request("GET", path, is_json=False).content.decode("latin-1")
        except UnavailableError as error:
            if error.status == 404:
                return None
            raise

    def _check(self, text: str, day: date) -> None:
        reais = _reais_for_one(text, day)
        if "USD" not in reais:
            raise PassingError(
                "Banco Central sent something other than the rates of {day}.", day=day
            )
        if self.context.currency not in reais:
            raise SourceError(
                "Banco Central has no rate for the project's currency, {currency}, on {day}. "
                "Import a file with the columns day, currency and rate.",
                currency=self.context.currency,
                day=day,
            )


def _reais_for_one(text: str, day: date) -> dict[str, Decimal]:
    """The selling rate of each currency that has just one, above zero."""
    quoted: dict[str, set[Decimal]] = defaultdict(set, BRL={Decimal(1)})
    for line in text.splitlines():
        if (found := _LINE.fullmatch(line.strip())) and found[1] == f"{day:%d/%m/%Y}":
            quoted[found[2]].add(Decimal(found[3].replace(",", ".")))
    return {code: rate for code, (rate, *others) in quoted.items() if rate and not others}


def _check_reply(reply: Reply) -> None:
    if reply.status in (401, 403):  # its firewall, since there is no credential to refuse
        said = f"HTTP {reply.status}: {reply.excerpt}"
        raise PassingError(t("{platform} answered {reply}", platform="Banco Central", reply=said))
