"""The benchmarks' data: a seeded year of payments over 500 ads, and the same with 1% refunded."""

import os
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl

DAYS = 360
START = datetime.now(UTC).replace(hour=3, minute=0, second=0, microsecond=0) - timedelta(DAYS + 1)
ADS = 500
_PART = 500_000


def payments(count: int, first: int = 0, last: int | None = None, ads: int = ADS) -> pl.DataFrame:
    """Payments `first` to `last` of `count`, in order of time."""
    number = np.arange(first, count if last is None else last)
    chance = np.random.default_rng(first)
    size = len(number)
    ad = pl.col("ad")
    created = pl.lit(START) + pl.duration(milliseconds=pl.col("n") * (DAYS * 86_400_000 // count))
    frame = pl.DataFrame(
        {
            "n": number,
            "ad": chance.integers(0, ads, size),
            "status": chance.choice(
                ["paid", "pending", "failed", "refunded"], size, p=[0.75, 0.05, 0.15, 0.05]
            ),
            "cents": chance.integers(1_000, 50_000, size),
            "method": chance.choice(["pix", "card", "boleto"], size),
            "buyer": chance.integers(0, count // 2, size),
        }
    )
    return frame.select(
        "n",
        payment_id=(pl.col("n") + 90_000_000_000).cast(pl.String),
        order_id=pl.format("order-{}", "n"),
        status="status",
        amount=pl.col("cents").cast(pl.Decimal(18, 2)) / 100,
        fee=(pl.col("cents") // 20).cast(pl.Decimal(18, 2)) / 100,
        currency=pl.lit("BRL"),
        method="method",
        created_at=created,
        updated_at=created + pl.duration(minutes=5),
        customer=pl.format("buyer-{}@example.com", "buyer"),
        product=pl.format("Product {}", ad % 7),
        utm_source=pl.lit("FB"),
        utm_campaign=pl.format("Campaign {}|{}", ad // 10, ad // 10 + 1000),
        utm_medium=pl.format("Audience {}|{}", ad // 5, ad // 5 + 5000),
        utm_content=pl.format("Video {}|{}", ad, ad + 9000),
    )


def with_changes(frame: pl.DataFrame) -> pl.DataFrame:
    is_changed = pl.col("n") % 100 == 0
    return frame.with_columns(
        status=pl.when(is_changed).then(pl.lit("refunded")).otherwise("status"),
        updated_at=pl.col("updated_at") + pl.duration(hours=is_changed.cast(pl.Int64)),
    )


def write_csv(path: Path, count: int, *, is_changed: bool = False, ads: int = ADS) -> Decimal:
    """Gives the net revenue that a right load ends with."""
    total = Decimal(0)
    with path.open("wb") as file:
        for first in range(0, count, _PART):
            part = payments(count, first, min(first + _PART, count), ads)
            part = with_changes(part) if is_changed else part
            part.drop("n").write_csv(file, include_header=not first, datetime_format="%FT%TZ")
            total += net_revenue(part)
        os.fsync(file.fileno())  # or writing it out would slow whatever is measured next
    return total


def net_revenue(frame: pl.DataFrame) -> Decimal:
    return Decimal(frame.filter(status="paid")["amount"].sum())


def month(number: int) -> dict[str, date]:
    """Thirty days. No two of 300 numbers in a row give the same, nor two in a row any in common."""
    first = (START + timedelta(10 + number * 37 % 300)).date()
    return {"first_day": first, "last_day": first + timedelta(29)}


def write_spend(path: Path, ads: int = ADS) -> None:
    """Every third ad runs on any day."""
    lines = (
        f"{START + timedelta(day):%F},meta,{ad // 10 + 1000},Campaign {ad // 10},"
        f"{ad // 5 + 5000},{ad + 9000},{(ad * day) % 300}.50\n"
        for day in range(DAYS)
        for ad in range(day % 3, ads, 3)
    )
    path.write_text("day,channel,campaign_id,campaign,adset_id,ad_id,spend\n" + "".join(lines))
