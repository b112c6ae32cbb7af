"""Attribution rules, beside the sales that still need one."""

from urllib.parse import urlencode

from fastapi import APIRouter, Response

from netroas.settings.reading import rules_in
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import ADMIN
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor, saved
from netroas.web.pages.settings.entries import entries_in, saves_section, section_form
from netroas.web.urls import redirect

_PATH = "/settings/attribution"

router = APIRouter(prefix=_PATH, dependencies=[ADMIN])


@router.api_route("", methods=SHOW_AND_SAVE)
@in_one_session()
def rules(editor: CurrentEditor) -> Response:
    form = section_form(editor, "attribution")
    if saves_section(editor, form):
        return saved(_PATH)
    return editor.render(
        "attribution.html",
        form=form,
        lists=entries_in(editor, "attribution"),
        tracking=editor.page.report("tracking", "value"),
    )


@router.get("/place")
def place(editor: CurrentEditor, value: str) -> Response:
    """On to a new rule that asks for this value."""
    field = editor.admin.field_holding(value) or "utm_campaign"
    query = urlencode({"when": [field, value]}, doseq=True)
    return redirect(f"{_PATH}/rule/new?{query}")


@router.post("/accept")
def accept(editor: CurrentEditor) -> Response:
    """A proposal, as the report spells it. Nothing but its rules is read."""
    with editor.admin.editing(None) as draft:
        for rule in rules_in(editor.sent["rule"]):
            draft.add(("attribution", "rule"), rule)
    return saved(_PATH)
