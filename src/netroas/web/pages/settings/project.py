"""The project's own settings, beside what would make its profit truer."""

from zoneinfo import available_timezones

from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies
from fastapi import APIRouter, Response

from netroas.settings.forms import fields_of
from netroas.settings.models import Config
from netroas.support.display import current_locale
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import ADMIN
from netroas.web.pages.settings.advice import advice
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor, Editor, Form
from netroas.web.urls import redirect

router = APIRouter(dependencies=[ADMIN])


@router.api_route("/settings", methods=SHOW_AND_SAVE)
@in_one_session()
def project(editor: CurrentEditor) -> Response:
    form = project_form(editor)
    if saves_project(editor, form):
        return redirect("/settings", saved=1, lang=editor.admin.config.language)
    return editor.render("project.html", form=form, advice=advice(editor))


def project_form(editor: Editor) -> Form:
    """Not its name, by which a database knows whose it is."""
    fields = fields_of(Config, "timezone", "currency", "language")
    fields.sort(key=lambda field: field.key != "language")
    for field in fields:
        field.is_required = True
    options = {
        "language": {"pt-BR": "Português", "en": "English"},
        "timezone": zones(),
        "currency": currencies(),
    }
    return Form(fields, editor.saved.at(()), options)


def saves_project(editor: Editor, form: Form) -> bool:
    is_saved = editor.saves(form, lambda draft: draft.change((), form.changes()))
    if is_saved:
        editor.page.server.language = editor.admin.config.language
    return is_saved


def zones() -> dict[str, str]:
    """Brazil's come first."""
    countries = get_global("zone_territories")
    names = (name for name in available_timezones() if name in countries or name == "UTC")
    ordered = sorted(names, key=lambda name: (countries.get(name) != "BR", name))
    return {name: name.replace("_", " ") for name in ordered}


def currencies() -> dict[str, str]:
    countries = get_global("territory_currencies")
    codes = {code for country in countries for code in get_territory_currencies(country)}
    return {
        code: f"{code} · {get_currency_name(code, locale=current_locale())}"
        for code in ("BRL", "USD", "EUR", *sorted(codes))
    }
