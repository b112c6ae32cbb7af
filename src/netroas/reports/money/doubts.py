"""Why a period's sales may be wrong though they look right. `check` asks the same questions."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from netroas.reports.money.blind_spots import blind_spots
from netroas.reports.scope import Notice, Scope, notice
from netroas.support.clock import each_day
from netroas.support.money import spelled
from netroas.support.translation import plural, t
from netroas.warehouse.engines.base import Row, sql_file

_SOURCES = "select distinct provides, source from control.known_windows"
# Spend that names no channel may be any's.
_SHARED_CHANNEL = """
    with channels as (select distinct source, channel from silver.places)
    select 1 from channels as one cross join channels as other
    where one.source < other.source and (one.channel != other.channel) is not true limit 1
"""
# With `limit 1`, PostgreSQL would expect one at once, and scan the whole table, not its index.
_MISMATCHED_DAY = (
    "select min(day) as day from silver.sales where coalesce(net_gap, shop_gap) is not null"
)
_ANY_FEE = "select 1 from silver.live_sale_versions where source = $source and fee != 0 limit 1"
_ANY_OUTDATED = "select 1 from control.runs where is_outdated limit 1"


def doubts(scope: Scope) -> list[Notice]:
    counts = (notice("double_counting", message) for message, _ in double_counts(scope))
    kinds = (mismatches, _broken_links, _backward_links, blind_spots, _old_readings)
    return [*counts, *(found for kind in kinds for found in kind(scope))]


def mismatches(scope: Scope) -> Iterator[Notice]:
    has_any = scope.session.lasting_rows(_MISMATCHED_DAY)[0]["day"]
    for row in scope.rows(__file__, "mismatches") if has_any else ():
        amount = spelled(row["amount"], row["currency"])
        facts = {"source": row["source"], "amount": amount}
        if row["kind"] == "net":
            fault = plural(
                "{count} payment of {source}, less fees, is {amount} from the gateway's own net.",
                "{count} payments of {source}, less fees, are {amount} from the gateway's own net.",
                row["payments"],
                **facts,
            )
        else:
            fault = plural(
                "{shop} has {amount} paid or refunded, in {count} order, that {source} lacks.",
                "{shop} has {amount} paid or refunded, in {count} orders, that {source} lacks.",
                row["payments"],
                shop=row["order_source"],
                **facts,
            )
        hint = t("The profit may be off by as much. See `netroas trace {id}`.", id=row["example"])
        yield notice(f"{row['kind']}_mismatch", f"{fault} {hint}")


def _broken_links(scope: Scope) -> Iterator[Notice]:
    """A name that no source has, once there are sources that it could have meant."""
    links = scope.config.order_links
    known = [source.name for source in scope.sources]
    strays = (name for link in links.items() for name in link if name not in known)
    for name in dict.fromkeys(strays) if _count_sources(scope, "sales") > len(links) else ():
        fault = t(
            "netroas.toml links {name} by orders_from, but no source has that name.", name=name
        )
        choices = t("The choices are: {choices}.", choices=", ".join(known))
        yield notice("broken_link", f"{fault} {choices}")


def _backward_links(scope: Scope) -> Iterator[Notice]:
    """A shop that names its gateway supersedes the payments that have the fees."""
    stored = scope.session.lasting_rows
    for source, named in scope.config.order_links.items():
        if (
            not stored(_ANY_FEE, source=source)
            and stored(_ANY_FEE, source=named)
            and scope.has_sales(source)
        ):
            yield notice(
                "broken_link",
                "The payments of {source} state no fees, and take the place of those of {named}, "
                "which do. If {named} is the gateway, orders_from is backwards: it belongs to "
                "{named}, and names {source}.",
                source=source,
                named=named,
            )


def _count_sources(scope: Scope, provides: str) -> int:
    return sum(row["provides"] == provides for row in scope.session.lasting_rows(_SOURCES))


def doubled_sales(scope: Scope) -> list[Row]:
    has_rivals = _count_sources(scope, "sales") > 1 and scope.rows(__file__, "shared_amount")
    return _pairs(scope, "same_sales") if has_rivals else []


def doubled_spend(scope: Scope) -> list[Row]:
    has_rivals = _count_sources(scope, "spend") > 1 and scope.session.lasting_rows(_SHARED_CHANNEL)
    return _pairs(scope, "same_spend") if has_rivals else []


def double_counts(scope: Scope) -> list[tuple[str, bool]]:
    """Each message, and whether it is sure."""
    sales, spend = doubled_sales(scope), doubled_spend(scope)
    return [
        *((_about_sales(row), row["is_sure"]) for row in sales),
        *((_about_spend(row), True) for row in spend),
    ]


def _pairs(scope: Scope, name: str) -> list[Row]:
    """Those of which a filter does not keep just one source."""
    named = set(scope.query.filters.get("source", ()))
    rows = scope.rows(__file__, name)
    return [row for row in rows if len(named & {row["first_source"], row["second_source"]}) != 1]


def _about_sales(row: Row) -> str:
    if row["is_sure"]:
        fault = plural(
            "{first} and {second} share {count} sale, {example}: {amount} counts twice.",
            "{first} and {second} share {count} sales, such as {example}: {amount} counts twice.",
            row["shared"],
            **_facts(row),
        )
    else:
        fault = t(
            "The sources {first} and {second} have {count} sales of the same amount and time, "
            "such as {example}, so {amount} may count twice.",
            count=row["shared"],
            **_facts(row),
        )
    fix = t(
        "Undo one import. Or, if one is the other's gateway, add [sources.GATEWAY] with "
        'orders_from = "SHOP" to netroas.toml, and see that its payments name the orders.'
    )
    return f"{fault} {fix}"


def _about_spend(row: Row) -> str:
    fault = plural(
        "{first} and {second} share {count} campaign-day, {example}: {amount} counts twice.",
        "{first} and {second} share {count} campaign-days, as {example}: {amount} counts twice.",
        row["shared"],
        **_facts(row),
    )
    return fault + " " + t("Undo one import, and load it with the other's --source.")


def _facts(row: Row) -> Row:
    return {
        "first": row["first_source"],
        "second": row["second_source"],
        "example": row["example"],
        "amount": spelled(row["amount"], row["currency"]),
    }


def _old_readings(scope: Scope) -> Iterator[Notice]:
    stored = scope.session.lasting_rows
    rows = stored(sql_file(__file__, "old_readings")) if stored(_ANY_OUTDATED) else []
    first, last = scope.first_day or date.min, scope.last_day or date.max

    def days(row: Row) -> set[date]:
        return set(each_day(max(first, row["first_day"]), min(last, row["last_day"])))

    read_anew: dict[str, set[date]] = defaultdict(set)
    for row in rows:
        read_anew[row["source"]] |= set() if row["is_outdated"] else days(row)

    def is_at_fault(row: Row) -> bool:
        # Another file of the same days may hold other sales, so only its own mends an import.
        mended = set() if row["kind"] == "import" else read_anew[row["source"]]
        return not row["first_day"] or bool(days(row) - mended)

    at_fault = (
        (row["source"], row["file_name"]) for row in rows if row["is_outdated"] and is_at_fault(row)
    )
    for source, file in dict.fromkeys(at_fault):
        fault = t(
            "An earlier netroas misread {what}, and `netroas replay` cannot mend that.",
            what=file or source,
        )
        again = t("Import the same file again, or undo it and import a newer one.")
        fix = again if file else t("The next sync reads it again.")
        yield notice("old_reading", f"{fault} {fix}")
