"""Alerts: where they go, a test message, and what is told."""

from fastapi import APIRouter, HTTPException, Response

from netroas.settings.addresses import SERVICES, add_address, remove_address, services_in
from netroas.settings.forms import fields_of
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor, Editor, Form, saved
from netroas.web.pages.settings.entries import entries_in, saves_section, section_form

_PATH = "/settings/alerts"

router = APIRouter(prefix=_PATH)


@router.api_route("", methods=SHOW_AND_SAVE)
def alerts(editor: CurrentEditor) -> Response:
    form = section_form(editor, "alerts")
    return saved(_PATH) if saves_section(editor, form) else _page(editor, form, [])


@router.post("/test")
def send_test(editor: CurrentEditor) -> Response:
    return _page(editor, section_form(editor, "alerts"), editor.admin.send_test_alert())


@router.api_route("/add/{service}", methods=SHOW_AND_SAVE)
def add(editor: CurrentEditor, service: str) -> Response:
    if service not in SERVICES:
        raise HTTPException(404)
    model = SERVICES[service]
    form = Form(fields_of(model), topic=service)

    def url() -> str:
        return model(**{key: text for key, text in form.changes().items() if text}).url()

    if editor.saves(form, lambda draft: add_address(draft, url()), adds=True):
        return saved(_PATH)
    return editor.render("entry.html", form=form, tab="alerts", is_new=True)


@router.post("/remove/{index}")
def remove(editor: CurrentEditor, index: int) -> Response:
    with editor.admin.editing(editor.sent["version"]) as draft:
        remove_address(draft, index)
    return saved(_PATH)


def _page(editor: Editor, form: Form, outcomes: list[bool]) -> Response:
    return editor.render(
        "alerts.html",
        form=form,
        lists=entries_in(editor, "alerts"),
        addresses=services_in(editor.saved),
        services=SERVICES,
        outcomes=outcomes,
    )
