"""`sales = true`: a message for each live sale, refund and chargeback. None names the buyer."""

from collections import defaultdict
from datetime import timedelta

from netroas.alerts import wording
from netroas.alerts.messenger import Message
from netroas.alerts.outbox import Outbox
from netroas.support import clock
from netroas.support.display import label
from netroas.support.money import exact_sum, spelled
from netroas.support.translation import plural, t
from netroas.warehouse import told
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row, sql_file

# What could not be sent is tried again for this long.
_NEWS_FOR = timedelta(hours=1)
# Telegram lets a bot send a group 20 messages a minute.
_MINUTE, _MOST_A_MINUTE = timedelta(minutes=1), 15
_FIRST_COMMIT = "select min(id) from control.commits where committed_at > $since"


def tell(warehouse: Warehouse, outbox: Outbox) -> bool:
    """Whether it should be called again soon: a burst is summed up, once a minute."""
    now = clock.now()
    with warehouse.reading() as session:
        if told.count(session, "burst", now - _MINUTE):
            return True
        allowed = _MOST_A_MINUTE - told.count(session, "sale", now - _MINUTE)
        first = session.value(_FIRST_COMMIT, since=now - _NEWS_FOR)
        events = session.rows(sql_file(__file__), first_commit=first) if first else []
    news = {event["subject"]: event for event in events}
    if len(news) > allowed:
        outbox.tell_together("burst", news, _summary)
    else:
        outbox.tell("sale", news, _message)
    return False


def _message(event: Row) -> Message:
    amount = spelled(event["amount"], event["currency"])
    title = {
        "sale": t("sale of {amount}", amount=amount),
        "refund": t("refund of {amount}", amount=amount),
        "chargeback": t("chargeback of {amount}", amount=amount),
    }[event["event"]]
    names = (
        f"{label(f)}: {wording.one_line(event[f])}" for f in ("product", "campaign") if event[f]
    )
    words = (label(word) for word in (event["kind"], event["method"]) if word and word != "main")
    body = "\n".join((*names, " · ".join((amount, *words, event["source"]))))
    return Message(title, body, "success" if event["event"] == "sale" else "warning")


def _summary(events: list[Row]) -> Message:
    groups = defaultdict(list)
    for event in events:
        groups[event["event"], event["currency"]].append(event["amount"])
    lines = []
    for (event, currency), amounts in sorted(groups.items(), reverse=True):
        what = {
            "sale": plural("{count} sale", "{count} sales", len(amounts)),
            "refund": plural("{count} refund", "{count} refunds", len(amounts)),
            "chargeback": plural("{count} chargeback", "{count} chargebacks", len(amounts)),
        }[event]
        lines.append(f"{what}: {spelled(exact_sum(amounts), currency)}")
    return Message(t("the latest sales"), "\n".join(lines), "info")
