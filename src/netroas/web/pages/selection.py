"""The days and filters that a person types. A wrong one is left out, and said at its field."""

from collections.abc import Iterable

from starlette.datastructures import QueryParams

from netroas.commands import Commands
from netroas.records import FIRST_YEAR, LAST_YEAR
from netroas.reports.declaring import report_named
from netroas.reports.options import SALE_FILTERS, WORDS, parse_day, parse_filters
from netroas.sources.tables.words import unaccented
from netroas.support.clock import PERIODS
from netroas.support.display import value_name
from netroas.support.errors import UsageError
from netroas.support.translation import t

# A filter that found nothing, on its way back to the form.
UNMATCHED = "unmatched"


class Selection:
    def __init__(self, asked: QueryParams) -> None:
        # By the name of a form's field: what is wrong with it, and what it held.
        self.faults: dict[str, str] = {}
        self.typed: dict[str, str] = {}
        self._check_days(asked)
        dropped = {"from", "to", "period"} if self.faults else set()
        kept = []
        for key, text in asked.multi_items():
            if key == UNMATCHED or (key == "filter" and not _is_filter(text)):
                self._refuse_filter(text)
            elif key not in dropped:
                kept.append((key, text))
        self.query = QueryParams(kept)

    def refuse(self, name: str, typed: str, fault: str) -> None:
        self.typed[name], self.faults[name] = typed, fault

    def refuse_day(self, name: str, typed: str) -> None:
        years = {"first": FIRST_YEAR, "last": LAST_YEAR - 1}
        self.refuse(name, typed, t("Choose a day from {first} to {last}.", **years))

    def _check_days(self, asked: QueryParams) -> None:
        typed, days = {name: asked.get(name, "") for name in ("from", "to")}, []
        for name, text in typed.items():
            try:
                days.append(parse_day(text or None, name))
            except UsageError:
                self.refuse_day(name, text)
        match days:
            case [first, last] if first and last and last < first:
                self.faults["to"] = t("The last day is before the first.")
            case [None, None] if asked.get("period", "") not in ("", "all", *PERIODS):
                self.faults["from"] = t("There is no such period. Choose its days.")
        if self.faults:
            self.typed |= typed

    def _refuse_filter(self, text: str) -> None:
        field, _, value = (part.strip() for part in text.partition("="))
        self.typed |= {"field": field, "value": value}
        if field in WORDS:
            choices = ", ".join(value_name(field, word) for word in WORDS[field])
            self.faults["value"] = t("The choices are: {choices}.", choices=choices)
        else:
            self.faults["value"] = t("Nothing has this name or id.")


def filters_meant(project: Commands, field: str, typed: str) -> list[str]:
    """The filter as it was typed if it finds anything, or else with other accents and case."""
    text = f"{field}={typed.strip()}"
    if _is_filter(text) and project.report(by="channel", filters=[text])["rows"]:
        return [text]
    return [
        f"{field}={value}"
        for value in dict.fromkeys(_known_values(project, field))
        if plain(typed) in (plain(value), plain(value_name(field, value)))
    ]


def plain(text: str) -> str:
    """What a search compares."""
    return " ".join(unaccented(text).split())


def _is_filter(text: str) -> bool:
    try:
        return all(field in SALE_FILTERS for field in parse_filters([text]))
    except UsageError:
        return False


def _known_values(project: Commands, field: str) -> Iterable[str]:
    if field == "source":
        return (source["name"] for source in project.status()["sources"])
    if field in WORDS or field not in SALE_FILTERS or field not in report_named("roas").rows:
        return WORDS.get(field, ())
    return (row["name"] for row in project.report(by=field)["rows"] if row["name"])
