"""`[[alerts.rule]]`: the rows of `roas` that fit a rule now."""

from datetime import date

from msgspec import Struct
from xxhash import xxh3_128_hexdigest

from netroas.alerts import wording
from netroas.alerts.messenger import Message
from netroas.alerts.outbox import Outbox
from netroas.reports.health.readings import readings
from netroas.reports.money import roas
from netroas.reports.options import parse_days
from netroas.reports.scope import Query, Scope
from netroas.settings.alerts import AD_FIGURES, AlertRule
from netroas.support import clock
from netroas.support.display import label, value_name
from netroas.support.translation import t
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row

# More new rows of one rule than this share a message.
_MOST_APART = 5
_MOST_LISTED = 12


class Finding(Struct, kw_only=True):
    rule: AlertRule
    # The rows that fit, by a subject that is theirs for today.
    alerts: dict[str, Row]
    # Why they are not sent.
    doubt: str | None

    def listed(self) -> list[Row]:
        return [
            {**alert, "message": " — ".join(filter(None, (alert["message"], self.doubt)))}
            for alert in self.alerts.values()
        ]


def find(warehouse: Warehouse, rule: AlertRule) -> Finding:
    config, conditions = warehouse.config, rule.conditions
    first, last = parse_days(None, None, rule.period, config.zone)
    with warehouse.reading() as session:
        scope = Scope(session, config, Query(first_day=first, last_day=last), rule.by or "channel")
        report = roas.build(scope)
        placed = [row for row in report.rows if row["id"] or row["name"]]
        rows = placed if rule.by else [{**report.total, "id": None, "name": None, "key": None}]
        rows = [row for row in rows if all(each.holds(row) for each in conditions)]
        is_about_sales = any(each.field not in AD_FIGURES for each in conditions)
        doubt = _doubt_about_sales(scope) if rows and is_about_sales else None
    today = clock.today(config.zone)
    alerts = {_subject(rule, row, today): _alert(rule, row, config.currency) for row in rows}
    return Finding(rule=rule, alerts=alerts, doubt=doubt)


def tell(outbox: Outbox, finding: Finding) -> bool:
    def together(alerts: list[Row]) -> Message:
        lines = wording.at_most(_MOST_LISTED, [alert["message"] for alert in alerts])
        return Message(wording.one_line(finding.rule.name), "\n".join(lines), "warning")

    news = {} if finding.doubt else outbox.untold(finding.alerts)
    if len(news) > _MOST_APART:
        return outbox.tell_together("rule", news, together)
    return outbox.tell("rule", news, lambda alert: together([alert]))


def _doubt_about_sales(scope: Scope) -> str | None:
    """An ad whose sales have not been read looks just like one that sells nothing."""
    spent = {row["day"] for row in scope.rows(roas.__file__, "daily_sums") if row["spend"]}
    days = spent or {scope.last_day or date.max}
    all_read = readings(scope.session, scope.sources)
    awaited = [each for each in all_read if each.provides == "sales" and each.is_awaited]
    if not awaited:
        return t("Held back, since no sales are loaded.")
    # A source that began later is not waited for on earlier days, but some source must have them.
    earliest = min(reading.first_day or date.max for reading in awaited)
    for reading in awaited:
        if reading.source.trouble:
            return t("Held back while {source} is in trouble.", source=reading.source.name)
        if not (reading.time_of_reading(max(days)) and earliest <= min(days)):
            return t(
                "Held back until {source} has been read on the days of the spend.",
                source=reading.source.name,
            )
    return None


def _subject(rule: AlertRule, row: Row, today: date) -> str:
    # A digest, since a name may hold an address that is to be forgotten.
    return xxh3_128_hexdigest(repr((today, rule.name, row["key"] or row["id"])).encode())


def _alert(rule: AlertRule, row: Row, currency: str) -> Row:
    name = value_name(rule.by, row["name"] or row["id"]) if rule.by else t("Total")
    # Ads of one name run in many ad sets.
    names = row.get("campaign"), row.get("adset"), name
    place = " / ".join(wording.one_line(text, 50) for text in names if text)
    fields = list(dict.fromkeys(each.field for each in rule.conditions))
    period = {"7d": t("7 days"), "30d": t("30 days")}.get(rule.period) or label(rule.period)
    message = f"{place} ({period.lower()}): {wording.figures(row, fields, currency)}"
    return {"rule": rule.name, "id": row["id"], "name": row["name"], "message": message}
