"""`[[attribution.rule]]` as tables."""

import re
from datetime import date
from unicodedata import normalize
from urllib.parse import quote

import polars as pl

from netroas.settings.models import Rule
from netroas.warehouse.commit import Commit
from netroas.warehouse.folds.dimensions import with_stored_trackings

# A rule names a place as a link would.
_FIELDS = {
    "channel": "utm_source",
    "campaign": "utm_campaign",
    "adset": "utm_term",
    "ad": "utm_content",
}


def store(commit: Commit) -> None:
    session, rules = commit.session, commit.config.attribution.rule
    session.run("delete from control.rules; delete from control.rule_conditions")
    for number, rule in enumerate(rules, start=1):
        patterns = {field: pattern_of(str(text)) for field, text in rule.when.items()}
        session.insert(
            "control.rules",
            rule=number,
            origin_key=_origin(commit, rule),
            is_override=rule.override,
            names_ad=rule.names_ad,
            since=rule.since or date.min,
            until=rule.until or date.max,
            product=patterns.pop("product", None),
            affiliate=patterns.pop("affiliate", None),
        )
        for field, pattern in patterns.items():
            session.insert("control.rule_conditions", rule=number, field=field, pattern=pattern)


def _origin(commit: Commit, rule: Rule) -> int:
    named = {field: quote(str(getattr(rule, key) or "")) for key, field in _FIELDS.items()}
    return int(with_stored_trackings(commit, pl.DataFrame([named]))["tracking_key"][0] or 0)


def pattern_of(text: str) -> str:
    """Each letter in both cases, since PostgreSQL's own folding of case stops at ASCII."""

    def part(letter: str) -> str:
        if letter.isalpha() and len(letter.swapcase()) == 1:
            return f"[{letter}{letter.swapcase()}]"
        return {"*": "(.|\n)*", " ": " +"}.get(letter) or re.escape(letter)

    return f"^{''.join(map(part, normalize('NFC', ' '.join(text.split()))))}$"
