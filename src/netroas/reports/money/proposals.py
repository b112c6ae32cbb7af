"""Rules that would place unplaced sales. They are only ever shown, and the user pastes them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from netroas.reports.scope import Scope
from netroas.sources.tables.words import unaccented
from netroas.warehouse.engines.base import Row
from netroas.warehouse.folds.rules import pattern_of

# Where a near name is sought, and then where only an id is.
_OF_CAMPAIGNS = ("campaign_id", "utm_campaign", "utm_id", "sck", "xcod", "src")
_FIELDS = (*_OF_CAMPAIGNS, "utm_content", "utm_source")
_ID = re.compile(r"(?<![0-9])(?!(?:19|20)[0-9]{2}(?![0-9]))[0-9]{3,}")  # a year is none
_NEAR, _RIVAL = 0.8, 0.75
_SHORTEST_NAME = 4


class Campaign(NamedTuple):
    key: str
    label: str  # its id, or else its name
    channel: str | None


class Proposal(NamedTuple):
    rule: str
    net_revenue: Decimal


class Proposals:
    def __init__(self, scope: Scope, unplaced: list[Row]) -> None:
        self._campaigns = _Campaigns(scope.rows(__file__, "known_places"))
        self._trackings: dict[int, Row] = {}
        self._by_text: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row in scope.rows(__file__, "unplaced_trackings"):
            key, field, value = row["tracking_key"], row["field"], row["value"]
            self._trackings.setdefault(key, row)[field] = value
            self._by_text[field, _loosely(value)].add(key)
        self._unplaced = unplaced
        self._by_value: dict[str, set[int]] = defaultdict(set)
        # The groups of sales that a rule would place, by each tracking that it might fit.
        self._groups: dict[int, set[int]] = defaultdict(set)
        for number, group in enumerate(unplaced):
            if tracking := self._trackings.get(group["tracking_key"]):
                self._by_value[tracking["shown"]].add(group["tracking_key"])
            for key in (group["ruled_key"], *map(int, (group["lead_keys"] or "").split())):
                self._groups[key].add(number)
        self._made: dict[int, Proposal] = {}

    def of(self, value: str) -> Proposal | None:
        """Spellings that one rule fits share that rule, and its money."""
        keys = sorted(key for key in self._by_value[value] if self._likely(key))
        if len({self._likely(key) for key in keys}) != 1:
            return None
        if all(key in self._made for key in keys):
            return self._made[keys[0]]
        campaign = self._likely(keys[0])
        if not campaign or not (target := self._campaigns.as_named(campaign)):
            return None
        # An e-mail may be named like the campaign, so the source is asked for wherever it helps.
        has_one_source = len({self._trackings[key].get("utm_source") for key in keys}) == 1
        narrowings = [(), ("utm_source",), ("utm_source", "utm_medium")][has_one_source:]
        for narrowing in narrowings:
            whens = [dict(w) for w in sorted({self._when(key, narrowing) for key in keys})]
            fitted = {key for when in whens for key in self._fitted(when)}
            groups = {number for key in fitted for number in self._groups[key]}
            if groups and all(self._likely(key) == campaign for key in fitted):
                proposal = Proposal(
                    "\n\n".join(_as_toml(when, target) for when in whens),
                    sum((self._unplaced[number]["net_revenue"] for number in groups), Decimal(0)),
                )
                self._made |= dict.fromkeys(fitted, proposal)
                return proposal
        return None

    def _field(self, key: int) -> str | None:
        tracking = self._trackings[key]
        return next((f for f in _FIELDS if tracking.get(f, "") == tracking["shown"]), None)

    def _likely(self, key: int) -> Campaign | None:
        tracking, field = self._trackings[key], self._field(key)
        if not field or tracking["is_unpaid"]:
            return None
        found = self._campaigns.by_id(tracking["shown"])
        if not found and field in _OF_CAMPAIGNS:
            found = self._campaigns.by_name(tracking["shown"], tracking["channel"])
        return next(iter(found)) if len(found) == 1 else None

    def _when(self, key: int, narrowing: Iterable[str]) -> tuple[tuple[str, str], ...]:
        tracking = self._trackings[key]
        fields = dict.fromkeys(filter(None, (self._field(key), *narrowing)))
        return tuple((field, _spaced(tracking.get(field, ""))) for field in fields)

    def _fitted(self, when: dict[str, str]) -> list[int]:
        field, text = next(iter(when.items()))
        keys = self._trackings if "*" in text else self._by_text[field, _loosely(text)]
        patterns = {name: re.compile(pattern_of(value)) for name, value in when.items()}
        return [
            key
            for key in keys
            if all(p.match(self._trackings[key].get(name, "")) for name, p in patterns.items())
        ]


class _Campaigns:
    def __init__(self, places: list[Row]) -> None:
        self._ids: dict[str, set[Campaign]] = defaultdict(set)
        self._names: dict[tuple[str, ...], set[Campaign]] = defaultdict(set)
        self._labels: dict[str, set[Campaign]] = defaultdict(set)
        for place in places:
            campaign = Campaign(place["campaign_key"], place["label"], place["channel"])
            self._names[_words(place["campaign"] or "")].add(campaign)
            for label in filter(None, (campaign.label, place["campaign"])):
                self._labels[_loosely(label)].add(campaign)
            for level in ("campaign_id", "adset_id", "ad_id"):
                self._ids[place[level]].add(campaign)
        self.by_name = cache(self._by_name)

    def by_id(self, text: str) -> set[Campaign]:
        return {campaign for number in _ID.findall(text) for campaign in self._ids.get(number, ())}

    def _by_name(self, text: str, channel: str | None) -> set[Campaign]:
        """Every campaign that may be meant, so more than one where there is doubt."""
        own = _words(text)
        joined, names = "".join(own), defaultdict[str, set[Campaign]](set)
        spellings = {}
        for words, campaigns in self._names.items():
            if fitting := {c for c in campaigns if not channel or c.channel in (None, channel)}:
                names["".join(words)] |= fitting
                spellings["".join(words)] = words
        if not joined or joined in names:
            return names[joined] if joined else set()
        numbers = {word for word in own if word.isdigit()}
        possible = [name for name, words in spellings.items() if numbers.issubset(words)]
        rivals = {name for name in possible if joined in name}
        rivals.update(get_close_matches(joined, possible, 9, _RIVAL))
        is_likely = len(joined) >= _SHORTEST_NAME and any(
            _is_near(own, spellings[name]) for name in rivals
        )
        return {campaign for name in rivals for campaign in names[name]} if is_likely else set()

    def as_named(self, campaign: Campaign) -> dict[str, str]:
        """What a rule must say to find it and no other. Empty if nothing does."""
        namesakes = self._labels[_loosely(campaign.label)] - {campaign}
        if not namesakes:
            return {"campaign": campaign.label}
        if campaign.channel and all(c.channel not in (None, campaign.channel) for c in namesakes):
            return {"channel": campaign.channel, "campaign": campaign.label}
        return {}


def _is_near(words: tuple[str, ...], name: tuple[str, ...]) -> bool:
    """A slip or a shortening. Another number or another short word makes another campaign."""
    joined, whole = "".join(words), "".join(name)
    is_part = joined in whole and 2 * len(joined) >= len(whole)
    return (is_part or bool(get_close_matches(joined, [whole], 1, _NEAR))) and all(
        word in name
        or (
            word.isalpha()
            and len(word) > 2
            and (word in whole or get_close_matches(word, [*name, whole], 1, _RIVAL))
        )
        for word in words
    )


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[0-9]+|[^\W\d_]+", unaccented(text)))


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _loosely(text: str) -> str:
    return _spaced(text).casefold()


def _as_toml(when: dict[str, str], target: dict[str, str]) -> str:
    conditions = ", ".join(f"{field} = {_quoted(text)}" for field, text in when.items())
    lines = (f"{key} = {_quoted(text)}" for key, text in target.items())
    return "\n".join(["[[attribution.rule]]", f"when = {{ {conditions} }}", *lines])


def _quoted(text: str) -> str:
    """What cannot be seen is spelt out, so that it lives through a terminal and a paste."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return '"{}"'.format("".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped))
