"""The first run: the project's language, zone and currency; its first data; its first profit."""

from fastapi import APIRouter, Response

from netroas.settings.connecting import connectable_types
from netroas.support.translation import current_language
from netroas.warehouse.one_session import in_one_session
from netroas.web.access import ADMIN
from netroas.web.pages.settings.advice import advice
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor
from netroas.web.pages.settings.project import project_form, saves_project
from netroas.web.uploads import MOST_MEGABYTES
from netroas.web.urls import cookie_path, redirect

# Files and syncs end on Sources, which leads back here for as long as this is set.
_COOKIE = "netroas_welcome"

router = APIRouter(prefix="/welcome", dependencies=[ADMIN])


@router.api_route("", methods=SHOW_AND_SAVE)
def basics(editor: CurrentEditor) -> Response:
    form = project_form(editor)
    form.typed = {"language": [current_language()]}
    if saves_project(editor, form):
        return redirect("/welcome/data", lang=editor.admin.config.language)
    return editor.render("welcome.html", step=1, form=form)


@router.get("/data")
def data(editor: CurrentEditor) -> Response:
    response = editor.render(
        "welcome.html", step=2, types=connectable_types(), most_megabytes=MOST_MEGABYTES
    )
    response.set_cookie(_COOKIE, "yes", path=cookie_path(), httponly=True)
    return response


@router.get("/profit")
@in_one_session()
def profit(editor: CurrentEditor) -> Response:
    found = advice(editor)
    response = editor.render("welcome.html", step=3, advice=found)
    if found.has_spend and found.has_sales:
        response.delete_cookie(_COOKIE, cookie_path())
    return response
