"""The digest: one day, on one screen of a phone."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from netroas.alerts import wording
from netroas.alerts.messenger import Message
from netroas.alerts.outbox import Outbox
from netroas.reports.health.maturity import Coverage
from netroas.reports.health.readings import readings
from netroas.reports.health.sources import health_of_sources
from netroas.reports.making import make_report
from netroas.reports.scope import Query
from netroas.support import clock
from netroas.support.display import label, spell
from netroas.support.money import spelled
from netroas.support.translation import plural, t
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row, sql_file

_DAY, _WEEK = timedelta(days=1), timedelta(days=7)
_MOST_OF_A_VERDICT = 3
_NAME_LENGTH = 45
# How long the digest waits for a sync, as when a laptop wakes after its time.
_PATIENCE = timedelta(minutes=15)


def make(warehouse: Warehouse, day: date) -> Row:
    report = make_report(warehouse, "roas", Query(first_day=day, last_day=day, by="channel"))
    short = "⚠️ " + t("Not every source has read the whole day.")
    lines = [
        *_outcome(report),
        *([] if _is_read(warehouse, day, day) else [short]),
        *_week_before(warehouse, day),
        *_verdicts(warehouse, day),
        *_late_returns(warehouse, day),
        *_troubles(warehouse, report),
    ]
    return {"day": day, "total": report["total"], "text": "\n".join(lines)}


def due_day(warehouse: Warehouse, outbox: Outbox) -> date | None:
    """Yesterday, if its digest is to be sent now."""
    config = warehouse.config
    now, at = clock.now().astimezone(config.zone), config.alerts.digest_time
    day = now.date() - _DAY
    if at is None or now.time() < at or not outbox.untold({str(day): day}):
        return None
    with warehouse.reading() as session:
        sources = health_of_sources(session, config)
    running = (each.last_run for each in sources if each.state == "running" and each.last_run)
    return None if any(now - run["started_at"] < _PATIENCE for run in running) else day


def tell(outbox: Outbox, digest: Row) -> bool:
    news = {str(digest["day"]): digest["text"]}
    return outbox.tell("digest", news, lambda text: Message(t("daily digest"), text, "info"))


def _outcome(report: Row) -> Iterator[str]:
    total, currency = report["total"], report["currency"]
    facts = {"day": spell(report["to"]), "amount": wording.figure(total, "profit", currency)}
    if not report["rows"]:
        yield t("{day}: no spend and no sales", day=facts["day"])
    else:
        yield t("Profit on {day}: {amount}", **facts)
        yield wording.figures(total, ("spend", "net_revenue"), currency)
        yield wording.figures(total, ("orders", "net_roas", "break_even_roas"), currency)


def _week_before(warehouse: Warehouse, day: date) -> Iterator[str]:
    first, last, currency = day - _WEEK, day - _DAY, warehouse.config.currency
    week = make_report(warehouse, "roas", Query(first_day=first, last_day=last, by="day"))
    if not week["rows"] or week["total"]["profit"] is None:
        return
    if _is_read(warehouse, first, first):
        yield t("A week earlier: {amount}", amount=spelled(week["rows"][0]["profit"], currency))
    if _is_read(warehouse, first, last):
        average = spelled(week["total"]["profit"] / _WEEK.days, currency)
        yield t("Average of the 7 days before: {amount}", amount=average)


def _is_read(warehouse: Warehouse, first: date, last: date) -> bool:
    """As maturity has it, but with webhooks taken at their word once they have begun."""
    with warehouse.reading() as session:
        sources = health_of_sources(session, warehouse.config)
        heard = {
            each.source.name
            for each in readings(session, sources)
            if each.first_heard and (each.first_day or first) < first and not each.source.trouble
        }
        others = [source for source in sources if source.name not in heard]
        return Coverage(session, warehouse.config, others).maturity(first, last) != "incomplete"


def _verdicts(warehouse: Warehouse, day: date) -> Iterator[str]:
    today = clock.today(warehouse.config.zone)
    last = today if day == today - _DAY else day  # as the dashboard has them
    query = Query(first_day=last - _WEEK + _DAY, last_day=last, by="campaign")
    rows = make_report(warehouse, "forecast", query)["rows"]
    for verdict, sign in (("cut", "🔻"), ("scale", "🚀")):
        if own := [row for row in rows if row["verdict"] == verdict]:
            why = label(own[0]["reason"]).lower()
            yield f"{sign} {label(verdict)}: {why} ({t('7 days')})"
            yield from wording.at_most(_MOST_OF_A_VERDICT, [_campaign(row) for row in own])
    if rows and all(row["verdict"] == "wait" for row in rows):
        yield t("Nothing to cut or scale yet.")


def _campaign(row: Row) -> str:
    why = t("Expected ROAS {roas}", roas=spell(row["expected_net_roas"]))
    if row["break_even_roas"]:
        why += ", " + t("needs {roas}", roas=spell(row["break_even_roas"]))
    return f"• {wording.one_line(row['name'] or row['id'], _NAME_LENGTH)}: {why}"


def _late_returns(warehouse: Warehouse, day: date) -> Iterator[str]:
    """What came to be known since the digest of the day before."""
    config = warehouse.config
    since = datetime.combine(day, config.alerts.digest_time or time(), config.zone)
    until = since + _DAY if day < clock.today(config.zone) - _DAY else clock.now()
    with warehouse.reading() as session:
        query = sql_file(__file__, "late_returns")
        (late,) = session.rows(query, day=day, since=since, until=until, zone=config.timezone)
    if late["payments"]:
        yield "↩️ " + plural(
            "{count} late refund or chargeback took {amount} from the sales of {days}.",
            "{count} late refunds and chargebacks took {amount} from the sales of {days}.",
            late["payments"],
            amount=spelled(late["amount"], config.currency),
            days=" – ".join(dict.fromkeys(spell(late[end]) for end in ("first_day", "last_day"))),
        )


def _troubles(warehouse: Warehouse, report: Row) -> Iterator[str]:
    with warehouse.reading() as session:
        sources = health_of_sources(session, warehouse.config)
    troubled = [f"{each.name} ({label(each.trouble).lower()})" for each in sources if each.trouble]
    if troubled:
        yield "⚠️ " + t("In trouble: {sources}", sources=", ".join(troubled))
    # Each source in trouble is one of the report's warnings.
    if (others := len(report["warnings"]) - len(troubled)) > 0:
        yield "⚠️ " + plural(
            "The dashboard has {count} warning about these figures.",
            "The dashboard has {count} warnings about these figures.",
            others,
        )
