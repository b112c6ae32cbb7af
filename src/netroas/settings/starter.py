"""The commented netroas.toml that a new project starts from, and the block for each source type."""

import json
from pathlib import Path

from netroas.settings.locating import FILE_NAME
from netroas.settings.models import Config
from netroas.settings.reading import check_source_name, checked_source_class, parse_config
from netroas.sources import SOURCE_TYPES
from netroas.support import clock
from netroas.support.errors import UsageError

_TEMPLATE = """\
name = {name}
timezone = {timezone}  # sales fall on days of this zone
currency = {currency}
language = {language}  # "pt-BR" or "en"

# Files need no set-up:  netroas import meta.csv sales.csv
#
# To sync an account, `netroas source TYPE` prints the block to paste here. The types are:
#   {ad_types}
#   {other_types}
# A secret is never in this file. Name its variable here, and set it in .env or the environment.
#
# [sources.meta]
# type = "meta_ads"
# account = "act_1234"
# token_env = "META_TOKEN"
# since = 2026-01-01  # the first day to load

# Costs turn net revenue into profit. Each may have `since = 2026-01-01`, and a later entry takes
# over from its day.
#
# [[costs.sales_tax]]  # a share of net revenue
# rate = 0.06
#
# [[costs.ad_tax]]  # a tax inside the invoice: ad cost = spend / (1 - rate)
# channel = "meta"
# rate = 0.1215
#
# [[costs.product]]  # per paid order, refunded or not; without `product`, for all others
# product = "Course"
# per_order = 5.00  # or per_unit, times the quantity; `sku` may stand for `product`
#
# [[costs.shipping]]  # where an order states none
# per_order = 18.00
#
# [[costs.fee]]  # where a payment states none
# rate = 0.0499
# fixed = 0.39

# A rule places sales whose link was broken. `netroas report tracking --by value` proposes some.
#
# [[attribution.rule]]
# when = {{ utm_source = "fb", utm_campaign = "bf-*" }}
# campaign = "Black Friday"

# [alerts]
# urls_env = "ALERT_URLS"  # Apprise URLs, separated by spaces
# heartbeat_url_env = "HEARTBEAT"  # called after each good sync, for an outside watchdog
# digest = "08:00"  # yesterday's summary
# sales = true  # a message for each live sale, refund and chargeback

# [[alerts.rule]]
# name = "Burning"
# by = "ad"
# when = ["spend > 100", "orders = 0"]
"""


def write_project(folder: Path, **settings: str) -> None:
    values = {"name": folder.name or "default", **settings}
    text = _TEMPLATE.format(
        ad_types=", ".join(SOURCE_TYPES[:7]),
        other_types=", ".join(SOURCE_TYPES[7:]),
        **{key: json.dumps(value, ensure_ascii=False) for key, value in values.items()},
    )
    parse_config(text)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / FILE_NAME).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError as error:
        raise UsageError(
            "{file} exists already, and was left as it is.", file=error.filename
        ) from None
    ignored = folder / ".gitignore"
    if not ignored.exists():
        ignored.write_text(".env\n.netroas/\nnetroas.duckdb*\n")


def source_block(source_type: str, name: str | None) -> str:
    kind = checked_source_class(source_type)
    # The name that an export of this platform gets too, so that the two count once.
    name = name or source_type.removesuffix("_ads")
    check_source_name(name)
    key = name if name.isascii() and name.replace("-", "_").isidentifier() else f'"{name}"'
    block = f'[sources.{key}]\ntype = "{source_type}"\n{kind.example.strip()}\n'
    if hasattr(kind, "finds_changes") and "since =" not in block:
        block += f"since = {clock.today(Config().zone):%Y}-01-01  # the first day to load\n"
    return block
