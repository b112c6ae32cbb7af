"""Alerts: where they go, a test message, and what is told."""

from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Response

from netroas.settings.addresses import SERVICES, add_address, remove_address, services_in
from netroas.settings.forms import fields_of
from netroas.support.translation import t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import ADMIN
from netroas.web.pages.request import CurrentPage
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor, Editor, Form, saved
from netroas.web.pages.settings.entries import entries_in, saves_section, section_form

_PATH = "/settings/alerts"

router = APIRouter(prefix=_PATH, dependencies=[ADMIN])


@router.api_route("", methods=SHOW_AND_SAVE)
def alerts(editor: CurrentEditor) -> Response:
    form = section_form(editor, "alerts")
    return saved(_PATH) if saves_section(editor, form) else _page(editor, form, [])


@router.post("/test")
def send_test(editor: CurrentEditor) -> Response:
    return _page(editor, section_form(editor, "alerts"), editor.admin.send_test_alert())


@router.get("/preview")
@in_one_session()
def preview(page: CurrentPage) -> Response:
    fitting, digest = page.project.alerts()["alerts"], page.project.digest()
    return page.render_part("alerts.html", fitting=fitting, digest=digest)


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
        ready_rules=_ready_rules(),
    )


def _ready_rules() -> dict[str, str]:
    """By name, the query that fills in a form: only its owner knows how much money is much."""
    rules = {
        t("Ad spends and sells nothing"): ("ad", "today", "spend > 100 orders = 0"),
        t("Campaign loses money"): ("campaign", "yesterday", "spend > 100 profit < 0"),
        t("Spend over the budget"): ("", "today", "spend > 1000"),
        t("Too many refunds"): ("product", "30d", "orders >= 20 refund_rate > 10"),
        t("Few checkouts get paid"): ("", "today", "checkouts >= 20 approval_rate < 30"),
    }
    return {
        name: urlencode({"name": name, "by": by, "period": period, "when": when.split()}, True)
        for name, (by, period, when) in rules.items()
    }
