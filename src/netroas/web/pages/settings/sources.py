"""Connecting a source: its credentials, its account, a dry run, and only then the first load."""

from collections import defaultdict
from datetime import timedelta
from itertools import count
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Response

from netroas.commands import Result
from netroas.settings.connecting import (
    add_source,
    can_be_tried,
    change_source,
    connectable_types,
    source_fields,
)
from netroas.settings.document import Table
from netroas.settings.forms import Field, FieldError
from netroas.settings.reading import check_source_name
from netroas.settings.writing import Draft
from netroas.sources import source_class
from netroas.sources.base import ApiSource, TableSettings, TableSource
from netroas.support import clock
from netroas.support.errors import NetroasError, UsageError
from netroas.support.secrets import mask
from netroas.support.translation import t
from netroas.web.access import ADMIN
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor, Editor, Form, saved
from netroas.web.pages.settings.project import currencies, zones
from netroas.web.pages.settings.webhooks import webhook_of
from netroas.web.urls import redirect

_NAME = Field(key="name", kind="text", is_required=True, default=None)
# Few people need these.
_RARE = {*TableSettings.__struct_fields__, "api_version", "login_customer"} - {"since"}
_OF_READING = ("since", "lookback", "sweep", "schedule")
_LONGER_TRIAL = timedelta(days=29)

router = APIRouter(prefix="/settings", dependencies=[ADMIN])


@router.get("/sources")
def sources(editor: CurrentEditor) -> Response:
    configured = editor.admin.config.sources
    return editor.render("sources.html", configured=configured, types=connectable_types())


@router.api_route("/connect/{source_type}", methods=SHOW_AND_SAVE)
def connect(editor: CurrentEditor, source_type: str) -> Response:
    if source_type not in connectable_types():
        raise HTTPException(404)
    known = {source["name"]: source["type"] for source in editor.admin.status()["sources"]}
    form = _form(editor, source_type, "", {})
    form.fields = [*form.fields, _NAME]
    form.typed = {"name": [_likely_name(editor, source_type, known)]}
    # Another spelling of a name is that source, as it is for an import.
    name = editor.sent["name"]
    if name not in known:
        name = next((each for each in known if each.casefold() == name.casefold()), name)

    def add(draft: Draft) -> None:
        try:
            check_source_name(name)
        except UsageError as error:
            raise FieldError(str(error), "name") from None
        if "type" in draft.at(("sources", name)) or known.get(name, source_type) != source_type:
            raise FieldError(t("Another source has this name."), "name")
        add_source(draft, name, source_type, editor.sent.typed, editor.sent.files)

    if editor.saves(form, add, adds=True):
        return _onward(editor, name)
    return _page(editor, form, name=None)


@router.api_route("/sources/{name}", methods=SHOW_AND_SAVE)
def source(editor: CurrentEditor, name: str) -> Response:
    block, sent = _block(editor, name), editor.sent
    form = _form(editor, block["type"], name, block)
    if editor.saves(form, lambda draft: change_source(draft, name, sent.typed, sent.files)):
        return _onward(editor, name)
    secrets = editor.saved.secrets
    return _page(
        editor,
        form,
        name=name,
        can_be_tried=can_be_tried(name, block),
        path=_path(name),
        stored={
            field.key
            for field in form.fields
            if field.is_credential
            and (named := block.get(field.key, field.default))
            and (field.kind == "key_file" or secrets.find(named))
        },
        is_running=block.get("enabled", True),
        is_empty=editor.admin.is_empty(name),
        lists_accounts=source_class(block["type"]).lists_accounts,
    )


@router.get("/sources/{name}/accounts")
def accounts(editor: CurrentEditor, name: str) -> Response:
    if _is_from_elsewhere(editor) or not source_class(_block(editor, name)["type"]).lists_accounts:
        return redirect(_path(name))
    status = _status_first(editor)
    try:
        found, fault = editor.admin.accounts(name), None
    except NetroasError as error:
        found, fault = [], mask(str(error))
    block, blocks = _block(editor, name), editor.saved.at(("sources",))
    taken = {
        _digits(each.get("account")): other
        for other, each in blocks.items()
        if other != name and each.get("type") == block["type"]
    }
    choices = [(account, taken.get(_digits(account.keys["account"]))) for account in found]
    return editor.render(
        "accounts.html", status=status, name=name, path=_path(name), choices=choices, fault=fault
    )


@router.get("/sources/{name}/test")
def trial(editor: CurrentEditor, name: str, longer: bool = False) -> Response:
    block = _block(editor, name)
    if _is_from_elsewhere(editor):
        return redirect(_path(name))
    if _lacks_account(block) or not can_be_tried(name, block):
        return _onward(editor, name)
    since = clock.today(editor.page.zone) - _LONGER_TRIAL if longer else None
    status = _status_first(editor)
    run = editor.admin.try_source(name, since)
    return editor.render(
        "trial.html",
        status=status,
        name=name,
        path=_path(name),
        run=run,
        tables=_tables(run["days"]),
        is_longer=longer,
        is_running=block.get("enabled", True),
    )


@router.post("/sources/{name}/start")
def start(editor: CurrentEditor, name: str) -> Response:
    _block(editor, name)
    with editor.admin.editing(None) as draft:
        draft.change(("sources", name), {"enabled": None})
    editor.admin.record_sync(name)
    editor.page.server.syncs.start(editor.page.project, name)
    return redirect("/sources")


@router.post("/sources/{name}/pause")
def pause(editor: CurrentEditor, name: str) -> Response:
    _block(editor, name)
    with editor.admin.editing(None) as draft:
        draft.change(("sources", name), {"enabled": False})
    editor.page.server.syncs.stop(name)
    return saved(_path(name))


@router.post("/sources/{name}/remove")
def remove(editor: CurrentEditor, name: str) -> Response:
    _block(editor, name)
    editor.admin.remove_source(name, editor.sent["version"])
    return saved("/settings/sources")


def _page(editor: Editor, form: Form, **context: object) -> Response:
    name = context["name"] or form.typed.get("name", [""])[-1]
    context["webhook"] = webhook_of(editor.page, str(name), form.topic)
    context["has_only_webhooks"] = not _is_read(form.topic)
    rare = [field.key for field in form.fields if field.key in _RARE or field.kind == "duration"]
    return editor.render("source.html", form=form, type=form.topic, rare=rare, **context)


def _form(editor: Editor, source_type: str, name: str, block: Table) -> Form:
    fields = source_fields(source_type)
    if not _is_read(source_type):
        fields = [field for field in fields if field.key not in _OF_READING]
    fields.sort(key=_order)
    options = {
        "orders_from": {other: other for other in editor.source_names if other != name},
        "timezone": zones(),
        "currency": currencies(),
        "locale": {"pt-BR": "1.234,56 · 31/01/2026", "en-US": "1,234.56 · 01/31/2026"},
    }
    return Form(fields, block, options, source_type)


def _is_read(source_type: str) -> bool:
    return issubclass(source_class(source_type), ApiSource | TableSource)


def _order(field: Field) -> tuple[bool, ...]:
    """What most people fill in comes first."""
    is_late = field.key in ("webhook_secret_env", "since")
    return is_late, not field.is_required, not field.is_credential, field.kind != "key_file"


def _block(editor: Editor, name: str) -> Table:
    block: Table = editor.saved.at(("sources", name))
    if "type" not in block:
        raise HTTPException(404)
    return block


def _path(name: str) -> str:
    return f"/settings/sources/{quote(name)}"


def _onward(editor: Editor, name: str) -> Response:
    block = editor.admin.saved().at(("sources", name))
    if not can_be_tried(name, block):
        return saved(_path(name))
    step = "accounts" if _lacks_account(block) else "test"
    return redirect(f"{_path(name)}/{step}")


def _lacks_account(block: Table) -> bool:
    return source_class(block["type"]).lists_accounts and "account" not in block


def _status_first(editor: Editor) -> Result:
    """A page that waits for the database refreshes, and must not ask the platform each time."""
    return editor.page.project.status()


def _is_from_elsewhere(editor: Editor) -> bool:
    """Another site's page must not be able to spend a platform's quota."""
    return editor.page.request.headers.get("sec-fetch-site") in ("cross-site", "same-site")


def _likely_name(editor: Editor, source_type: str, known: dict[str, str]) -> str:
    """That of this platform's exports, so that a sale that comes both ways counts once."""
    configured, stem = editor.admin.config.sources, source_type.removesuffix("_ads")
    imported = (name for name in known if known[name] == source_type and name not in configured)
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(imported, None) or next(name for name in names if name not in known)


def _digits(account: object) -> str:
    return "".join(filter(str.isdigit, str(account)))


def _tables(days: list[Result]) -> list[tuple[list[Result], Result]]:
    """The days of each kind and currency, with their sums."""
    alike: dict[object, list[Result]] = defaultdict(list)
    for day in days:
        alike[day.get("currency"), *day].append(day)
    return [(rows, _sums(rows)) for rows in alike.values()]


def _sums(rows: list[Result]) -> Result:
    figures = (key for key in rows[0] if key not in ("day", "currency"))
    return {key: sum(row[key] or 0 for row in rows) for key in figures}
