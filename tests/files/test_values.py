import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from babel.numbers import format_currency

from netroas.sources.tables import dates, numbers, times

ZONE = "America/Sao_Paulo"


def parse_numbers(texts, mark):
    return numbers.parse(numbers.without_sign(pl.Series(texts))[0], mark).to_list()


def mangled(rng, seeds, alphabet):
    """Texts that are a few keystrokes away from good ones."""
    for _ in range(3000):
        text = list(rng.choice(seeds))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.randrange(2)] = rng.choices(alphabet, k=rng.randrange(2))
        yield "".join(text)


@pytest.mark.parametrize(
    ("locale", "mark"), [("pt_BR", ","), ("en_US", "."), ("fr_FR", ","), ("en_IN", ".")]
)
def test_any_amount_is_read_back_as_a_locale_writes_it(locale, mark):
    rng = random.Random(1)
    values = [Decimal(rng.randint(-(10**n), 10**n)) / 100 for n in range(1, 13) for _ in range(20)]
    texts = [format_currency(value, "BRL", locale=locale) for value in values]
    assert parse_numbers(texts, mark) == values


@pytest.mark.parametrize("mark", ".,")
def test_a_mangled_number_is_nothing_or_keeps_its_digits(mark):
    seeds = ["1.234,56", "R$ 1,234.56", "(97)", "0.5", "12 345"]
    texts = list(mangled(random.Random(2), seeds, "0123456789.,-+ ()$x٣"))
    values = parse_numbers(texts, mark)
    assert 0 < values.count(None) < len(values)
    for text, value in zip(texts, values, strict=True):
        if value is not None:
            digits = "".join(c for c in text if c in f"0123456789{mark}").replace(mark, ".")
            assert abs(value) == Decimal(digits or 0), text


@pytest.mark.parametrize(
    ("spelling", "order"),
    [
        ("%Y-%m-%dT%H:%M:%S", "dmy"),
        ("%Y-%m-%d %H:%M:%S %z", "dmy"),
        ("%Y/%m/%d %H:%M:%S.%f", "mdy"),
        ("%d/%m/%Y %H:%M:%S", "dmy"),
        ("%m/%d/%Y %H:%M:%S", "mdy"),
        ("%d.%m.%y às %H:%M:%S", "dmy"),
        ("%a, %b %d, %Y, %I:%M:%S %p", "dmy"),
        ("%d-%b-%y %H:%M:%S GMT%z", "mdy"),
    ],
)
def test_any_time_is_read_back_as_it_is_written(spelling, order):
    rng, start = random.Random(3), datetime(2020, 1, 1, tzinfo=ZoneInfo(ZONE))
    values = [start + timedelta(seconds=rng.randrange(2 * 10**8)) for _ in range(300)]
    texts = pl.Series([value.strftime(spelling) for value in values])
    assert times.parse(texts, order, ZONE).to_list() == values


def test_a_mangled_time_is_nothing_or_likely_and_the_same_in_any_company():
    seeds = ["2026-03-05T10:15:00-03:00", "05/03/2026 10:15:00", "5 de maio de 2026", "46088.5"]
    texts = list(mangled(random.Random(4), seeds, "0123456789:/-+. TZap٣"))
    values = times.parse(pl.Series(texts), "dmy", ZONE).to_list()
    assert 0 < values.count(None) < len(values)
    assert all(1979 <= value.year <= 2100 for value in values if value)
    for text, value in list(zip(texts, values, strict=True))[:200]:
        assert times.parse(pl.Series([text]), "dmy", ZONE)[0] == value, text
    for text in texts:
        first, last = dates.period_of(text, "month", "dmy") or (0, 0)
        assert first <= last


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2018-11-04 00:30:00", "2018-11-04 03:30"),  # the clocks skipped this hour
        ("2019-02-16 23:30:00", "2019-02-17 01:30"),  # and went through this one twice
        ("2018-11-04", "2018-11-04 14:00"),
        ("2026-03-05T10:00+05:30", "2026-03-05 04:30"),
        ("1772704800", "2026-03-05 10:00"),
        ("20260305", "2026-03-05 15:00"),
    ],
)
def test_odd_times_fall_where_they_should(text, utc):
    parsed = times.parse(pl.Series([text, "2026-03-05T10:00:00Z"]), "dmy", ZONE)[0]
    assert parsed == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "1 de julio de 2026 - 20 de septiembre de 2026",
        "Shop-Campanhas-1-de-jul-de-2026-20-de-set-de-2026.csv",
        "Shop-Campaigns-Jul-1-2026-Sep-20-2026.csv",
        "Report20260828112403(20260701 to 20260920).xlsx",
    ],
)
def test_a_range_is_found_in_a_title_or_a_name(text):
    assert [str(day) for day in dates.range_in(text, "dmy")] == ["2026-07-01", "2026-09-20"]
