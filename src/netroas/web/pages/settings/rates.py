"""Exchange rates: those that are missing, the bank's, the latest, and a form for one more."""

import re
from datetime import date
from decimal import Decimal
from itertools import count

from fastapi import APIRouter, Response
from msgspec import Struct

from netroas.settings.forms import FieldError, fields_of
from netroas.sources import bank_among
from netroas.support import clock
from netroas.support.translation import t
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import ADMIN
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor, Form, saved
from netroas.web.pages.settings.project import currencies

router = APIRouter(dependencies=[ADMIN])


class Rate(Struct):
    currency: str
    day: date
    worth: Decimal


@router.api_route("/settings/rates", methods=SHOW_AND_SAVE)
@in_one_session()
def rates(editor: CurrentEditor) -> Response:
    admin, foreign = editor.admin, currencies()
    foreign.pop(admin.config.currency, None)
    form = Form(fields_of(Rate), options={"currency": foreign}, topic="rates")
    form.typed = {"day": [str(clock.today(editor.page.zone))]}

    def add() -> None:
        rate = Rate(**form.changes())
        if not re.fullmatch("[A-Z]{3}", rate.currency) or rate.currency == admin.config.currency:
            raise FieldError(t("Choose one from the list."), "currency")
        if not rate.worth:
            raise FieldError(t("A rate is above zero."), "worth")
        admin.add_rate(rate.day, rate.currency, rate.worth)

    if editor.submits(form, add):
        return saved("/settings/rates")
    warnings, bank = admin.report(by="channel")["warnings"], bank_among(admin.config.sources)
    return editor.render(
        "rates.html",
        form=form,
        rates=admin.latest_rates(),
        currency=admin.config.currency,
        bank=bank,
        is_automatic=bool(bank and admin.config.sources[bank].enabled),
        lacking={"warnings": [each for each in warnings if each["code"].endswith("_rate")]},
    )


@router.post("/settings/rates/automatic")
def automatic(editor: CurrentEditor) -> Response:
    """With no trial first, since there is no account to get wrong."""
    taken = {source["name"].casefold() for source in editor.admin.status()["sources"]}
    names = (f"banco-central-{number}" if number > 1 else "banco-central" for number in count(1))
    name = bank_among(editor.admin.config.sources) or next(
        each for each in names if each not in taken
    )
    with editor.admin.editing(None) as draft:
        draft.change(("sources", name), {"type": "exchange_rates", "enabled": None})
    editor.admin.record_sync(name)
    editor.page.server.syncs.start(editor.page.project, name)
    return saved("/settings/rates")
