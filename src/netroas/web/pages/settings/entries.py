"""Every list of entries in a section of the settings: costs, attribution rules, alert rules."""

from collections import Counter
from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from msgspec import Struct

from netroas.records.channels import AD_CHANNELS
from netroas.records.values import TRACKING_FIELDS
from netroas.settings.alerts import GROUPINGS, Alerts
from netroas.settings.costs import count_unused
from netroas.settings.document import Table
from netroas.settings.forms import Field, FieldError, fields_of, lists_of
from netroas.settings.models import Attribution, Costs
from netroas.settings.reading import parse_config
from netroas.settings.writing import Draft
from netroas.support.clock import PERIODS
from netroas.support.display import label
from netroas.support.translation import t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import ADMIN
from netroas.web.pages.settings import wording
from netroas.web.pages.settings.editor import (
    SHOW_AND_SAVE,
    CurrentEditor,
    Editor,
    Form,
    Options,
    saved,
)

_SECTIONS: dict[str, type[Struct]] = {"costs": Costs, "attribution": Attribution, "alerts": Alerts}

router = APIRouter(prefix="/settings", dependencies=[ADMIN])


class Entries(Struct):
    """One list, as a page shows it."""

    topic: str
    path: str
    fields: list[Field]
    rows: list[Table]
    options: Options


def entries_in(editor: Editor, section: str) -> list[Entries]:
    return [_entries(editor, section, key) for key in lists_of(_SECTIONS[section])]


def section_form(editor: Editor, section: str) -> Form:
    """Of the keys beside its lists. A variable there is no credential, and may name any host."""
    fields = [field for field in fields_of(_SECTIONS[section]) if not field.is_credential]
    return Form(fields, editor.saved.at((section,)), topic=section)


def saves_section(editor: Editor, form: Form) -> bool:
    return editor.saves(form, lambda draft: draft.change((form.topic,), form.changes()))


@router.get("/costs")
@in_one_session()
def costs(editor: CurrentEditor) -> Response:
    uncosted = editor.admin.uncosted_products()
    return editor.render("costs.html", lists=entries_in(editor, "costs"), uncosted=uncosted)


@router.api_route("/{section}/{key}/{index}", methods=SHOW_AND_SAVE)
def entry(editor: CurrentEditor, section: str, key: str, index: int | Literal["new"]) -> Response:
    """A link may fill in a new entry's form."""
    entries = _entries(editor, section, key)
    form = Form(entries.fields, {}, entries.options, entries.topic)
    if index == "new":
        form.typed = {name: editor.page.query.getlist(name) for name in editor.page.query}
    elif 0 <= index < len(entries.rows):
        form.table = entries.rows[index]
    else:
        raise HTTPException(404)

    def edit(draft: Draft) -> None:
        unused = count_unused(parse_config(draft.text).costs)
        if index == "new":
            draft.add((section, key), form.changes())
        elif editor.sent["remove"]:
            draft.remove((section, key, index))
        else:
            draft.change((section, key, index), form.changes())
        if count_unused(parse_config(draft.text).costs) > unused:
            fault = t(
                "Another entry holds from the same day, and the two would not add up. "
                "Change that one, or give this one a later day."
            )
            raise FieldError(fault, "since")

    if editor.saves(form, edit, adds=index == "new"):
        return saved(f"/settings/{section}")
    return editor.render("entry.html", form=form, tab=section, is_new=index == "new")


def _entries(editor: Editor, section: str, key: str) -> Entries:
    model = lists_of(_SECTIONS[section]).get(key) if section in _SECTIONS else None
    if model is None:
        raise HTTPException(404)
    topic, fields = f"{section}.{key}", fields_of(model)
    options = {f.key: found for f in fields if (found := _options(editor, section, f.key))}
    fields.sort(key=lambda f: (not f.is_required, not isinstance(options.get(f.key), dict)))
    rows = list(editor.saved.at((section, key)))
    return Entries(topic, f"/settings/{section}/{key}", fields, rows, options)


def _options(editor: Editor, section: str, key: str) -> dict[str, str] | list[str] | None:
    match section, key:
        case _, "source":
            return editor.source_names
        case _, "product" | "sku":
            return editor.admin.goods(key)
        case "costs", "channel":
            return {channel: wording.platform(f"{channel}_ads") for channel in AD_CHANNELS}
        case "attribution", "channel":
            return [*AD_CHANNELS, "email", "organic"]
        case "attribution", "campaign":
            return _campaigns(editor)
        case "attribution", "when":
            fields = (*TRACKING_FIELDS, "product", "affiliate")
            return {f: f if f in TRACKING_FIELDS else label(f) for f in fields}
        case "alerts", "by":
            return {grouping: label(grouping) for grouping in GROUPINGS}
        case "alerts", "period":
            return {period: wording.period(period) for period in PERIODS}
    return None


def _campaigns(editor: Editor) -> dict[str, str]:
    """By name, with the id where two share one."""
    rows = editor.admin.report(by="campaign")["rows"]
    names = {row["id"] or row["name"]: row["name"] or row["id"] for row in rows}
    names.pop(None, None)
    uses = Counter(names.values())
    return {key: f"{name} · {key}" if uses[name] > 1 else name for key, name in names.items()}
