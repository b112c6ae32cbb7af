"""The alert addresses that a form may add. Each is built from checked parts, and never pasted.

Apprise takes options in an address that name other hosts, and files on this machine.
"""

import re
import socket
from ipaddress import ip_address
from typing import Literal
from urllib.parse import quote, urlencode

from msgspec import Struct

from netroas.settings.forms import FieldError
from netroas.settings.writing import Draft
from netroas.support.errors import UsageError
from netroas.support.translation import t

_HOST = r"([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z]{2,}"
_EMAIL = rf"[\w.+-]+@{_HOST}"
_NTFY = "ntfy.sh"
_PLACE = ("alerts",)


class Telegram(Struct, kw_only=True):
    bot_token: str
    chat_id: str

    def url(self) -> str:
        _check("bot_token", self.bot_token, r"[0-9]+:[\w-]+", "123456789:AAH…")
        _check("chat_id", self.chat_id, r"-?[0-9]+|@\w+", "-1001234567890")
        return f"tgram://{self.bot_token}/{self.chat_id}"


class Slack(Struct, kw_only=True):
    webhook: str

    def url(self) -> str:
        start = "https://hooks.slack.com/services/"
        shape = re.escape(start) + "T[a-z0-9]+/[a-z0-9]+/[a-z0-9]+"
        _check("webhook", self.webhook, shape, f"{start}T…/B…/…")
        return f"slack://{self.webhook[len(start) :]}"


class Ntfy(Struct, kw_only=True):
    topic: str
    server: str = _NTFY

    def url(self) -> str:
        _check("topic", self.topic, r"[\w-]{1,64}", "loja-k3x9q7")
        if self.server != _NTFY:
            _check_public("server", self.server, _NTFY)
        # Over TLS and with no redirect, so that the name cannot lead somewhere else later.
        return f"ntfys://{self.server}/{self.topic}?mode=private&redirect=no"


class Email(Struct, kw_only=True):
    recipient: str
    sender: str
    smtp_server: str
    port: Literal["587", "465", "2525"] = "587"
    user: str | None = None
    password: str

    def url(self) -> str:
        _check("recipient", self.recipient, _EMAIL, "ana@example.com")
        _check("sender", self.sender, _EMAIL, "ana@example.com")
        _check_public("smtp_server", self.smtp_server, "smtp.gmail.com")
        options = {
            "smtp": self.smtp_server,
            "mode": "ssl" if self.port == "465" else "starttls",
            "from": self.sender,
            "to": self.recipient,
        }
        login = ":".join(quote(part, safe="") for part in (self.user or self.sender, self.password))
        return f"mailtos://{login}@{self.smtp_server}:{self.port}?{urlencode(options)}"


Address = Telegram | Slack | Ntfy | Email
SERVICES: dict[str, type[Address]] = {
    "telegram": Telegram,
    "slack": Slack,
    "ntfy": Ntfy,
    "email": Email,
}
_SCHEMES = {"tgram": "telegram", "slack": "slack", "ntfy": "ntfy", "mailto": "email"}


def services_in(draft: Draft) -> list[str | None]:
    """Of each address, in order. That is all that may be shown of one."""
    return [_SCHEMES.get(url.partition("://")[0].removesuffix("s")) for url in _urls(draft)]


def add_address(draft: Draft, url: str) -> None:
    _keep(draft, list(dict.fromkeys([*_urls(draft), url])))


def remove_address(draft: Draft, index: int) -> None:
    _keep(draft, [url for number, url in enumerate(_urls(draft)) if number != index])


def _urls(draft: Draft) -> list[str]:
    name = draft.at(_PLACE).get("urls_env")
    return ((name and draft.secrets.find(name)) or "").split()


def _keep(draft: Draft, urls: list[str]) -> None:
    name = draft.at(_PLACE).get("urls_env")
    if name and draft.secrets.is_set_elsewhere(name):
        raise UsageError(
            "The addresses come from {variable}, in the server's environment. Change them there.",
            variable=name,
        )
    if urls:
        draft.keep_secret(_PLACE, "urls_env", " ".join(urls), like="ALERT_URLS")
    else:
        draft.change(_PLACE, {"urls_env": None})


def _check(key: str, text: str, shape: str, example: str) -> None:
    if not re.fullmatch(shape, text, re.ASCII | re.IGNORECASE):
        raise FieldError(t("Write it like {example}.", example=example), key)


def _check_public(key: str, host: str, example: str) -> None:
    _check(key, host, _HOST, example)
    try:
        found = [ip_address(info[4][0]) for info in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):
        raise FieldError(t("No server has this name."), key) from None
    if not all(address.is_global and not address.is_multicast for address in found):
        fault = t("This server is not on the public internet. Such an address is set in .env.")
        raise FieldError(fault, key)
