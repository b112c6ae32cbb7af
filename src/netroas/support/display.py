"""Fields and values in people's words, in the current language, for the terminal and the pages."""

from datetime import date, datetime, tzinfo
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from netroas.support.translation import Language, catalogue, current_language, t

if TYPE_CHECKING:
    from babel import Locale

NOTHING = "–"
# Shown as percentages.
SHARES = ("ctr", "approval_rate", "refund_rate", "margin", "sessions_per_click")
# Fields that hold a code, which is shown in words.
CODES = ("state", "maturity", "reason", "verdict", "cause", "segment")
# Fields whose label is not their own name with spaces.
_LABELS = {
    "net_roas": "Net ROAS",
    "gross_roas": "Gross ROAS",
    "break_even_roas": "Break-even",
    "platform_roas": "Panel ROAS",
    "platform_revenue": "Panel revenue",
    "expected_net_roas": "Expected ROAS",
    "low_roas": "Lowest ROAS",
    "high_roas": "Highest ROAS",
    "adset": "Ad set",
    "cac_customers": "Customers in CAC",
    **{field: field.upper() for field in ("cpa", "cpc", "cpm", "cpl", "ctr", "aov")},
    **{field: field.upper() for field in ("cac", "ltv", "id", "sku")},
    # Why a verdict is what it is.
    "above_break_even": "Clearly above break-even",
    "below_break_even": "Clearly below break-even",
    "near_break_even": "Too close to call",
    "few_orders": "Too few orders to tell",
    "untracked_sales": "Untracked sales may be its own",
    "open_leads": "Its leads may pay for it later",
    "spend_gap": "Some days lack their spend",
    "sales_gap": "Some days lack their sales",
    "spend_ahead_of_sales": "Its latest sales are not in yet",
    "source_trouble": "A source is in trouble",
    "missing_rate": "An exchange rate is missing",
    "not_placed": "No ad to judge",
    **{f"ltv_{days}": f"LTV {days}" for days in (30, 90, 180, 365)},
}


def label(field: str) -> str:
    """The heading of a field, or the words for a code such as `never_run`."""
    english = _LABELS.get(field) or field.replace("_", " ").replace("-", " ").capitalize()
    return english and catalogue(current_language(), "labels").gettext(english)


def value_name(field: str, value: str) -> str:
    """A value of a grouping or a filter, in words where it is a code."""
    if field == "weekday":
        from babel.dates import get_day_names

        return str(get_day_names(locale=current_locale())[int(value) - 1]).capitalize()
    if field == "hour":
        return f"{value:0>2}:00"
    if field == "evidence":
        return {
            "order": t("The order's own tracking"),
            "parent": t("Its parent order's tracking"),
            "rule": t("An attribution rule"),
            "lead": t("The buyer's lead"),
        }.get(value, value)
    return label(value) if field == "method" else value


def current_locale() -> "Locale":
    return _locale_of(current_language())


@cache
def _locale_of(language: Language) -> "Locale":
    from babel import Locale

    return Locale.parse(language, sep="-")


def spell(value: object, zone: tzinfo | None = None) -> str:
    # Here, so that `netroas --help` does not wait for Babel.
    from babel.dates import format_date, format_datetime
    from babel.numbers import format_decimal

    locale, is_english = current_locale(), current_language() == "en"
    match value:
        case None:
            return NOTHING
        case bool():
            return t("yes") if value else t("no")
        case Decimal() | float():
            return format_decimal(value, "#,##0.00", locale)
        case int():
            return format_decimal(value, locale=locale)
        case datetime():
            pattern = "yyyy-MM-dd HH:mm" if is_english else "dd/MM/yyyy HH:mm"
            return format_datetime(value, pattern, zone, locale)
        case date():
            return value.isoformat() if is_english else format_date(value, "short", locale)
        case list():
            return "; ".join(spell(item, zone) for item in value) or NOTHING
        case _:
            return str(value)
