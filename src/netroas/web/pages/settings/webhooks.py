"""The server's public address, and each source's webhook under it."""

from urllib.parse import quote

from fastapi import APIRouter, Response
from msgspec import Struct

from netroas.settings.forms import fields_of
from netroas.settings.models import Config
from netroas.sources import source_class
from netroas.sources.webhooks import WebhookSource
from netroas.web.access import ADMIN, is_loopback
from netroas.web.hooks import HOOKS, ORDERS
from netroas.web.pages.request import PageRequest
from netroas.web.pages.settings.editor import SHOW_AND_SAVE, CurrentEditor, Form, saved
from netroas.web.urls import url

PATH = "/settings/webhooks"

router = APIRouter(dependencies=[ADMIN])


class Webhook(Struct):
    address: str
    is_public: bool
    help: str


@router.api_route(PATH, methods=SHOW_AND_SAVE)
def public_address(editor: CurrentEditor) -> Response:
    form = Form(fields_of(Config, "public_address"), editor.saved.at(()))
    if editor.saves(form, lambda draft: draft.change((), form.changes())):
        return saved(PATH)
    return editor.render("webhooks.html", form=form, port=editor.page.server.hooks_port)


def webhook_of(page: PageRequest, name: str, source_type: str) -> Webhook | None:
    kind, asked = source_class(source_type), page.request.url
    if not issubclass(kind, WebhookSource):
        return None
    is_local, public = is_loopback(asked.hostname or ""), page.project.config.public_address
    origin = public or f"{asked.scheme if is_local else 'https'}://{asked.netloc}"
    path = url(ORDERS if source_type == "order_api" else HOOKS + quote(name))
    return Webhook(origin.rstrip("/") + path, bool(public) or not is_local, kind.webhook_help())
