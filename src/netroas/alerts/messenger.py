"""Sending to the project's addresses. A fault is logged, and never raised."""

import re
from typing import Literal
from urllib.parse import unquote_plus

from msgspec import Struct

from netroas.settings.models import Config
from netroas.support.errors import UsageError
from netroas.support.logs import log
from netroas.support.secrets import SealedSecrets, Secrets, hide, mask
from netroas.support.translation import t

_HEARTBEAT_TIMEOUT_SECONDS = 15
# Apprise's other services may use this machine's programs, desktop, keys or cloud account.
_REMOTE_SERVICE = re.compile(
    r"(tgram|slack|discord|gchat|workflows?|whatsapp|twilio|pover|pbul"
    r"|(ntfy|mailto|gotify|mmost|rocket|json|form|xml)s?)://"
)
_OPTION_WITH_A_FILE = re.compile(r"[?&;][^=&]*(template|pgp|wkd|file)", re.IGNORECASE)


class Message(Struct):
    """Plain text, which Apprise escapes as each service needs."""

    title: str
    body: str
    tone: Literal["info", "success", "warning", "failure"] = "failure"


class Messenger:
    def __init__(self, config: Config, secrets: Secrets) -> None:
        self._config, self._secrets = config, secrets

    def send(self, message: Message) -> bool:
        """Whether anyone got it. Waiting for a broken address would repeat it to all the others."""
        return any(self._send_to_each(message))

    def send_test(self) -> list[bool]:
        """Whether each address took it, in their order."""
        body = t("This is a test. Alerts will arrive here.")
        return self._send_to_each(Message(t("test message"), body, "info"))

    def beat(self) -> None:
        url = self._secret(self._config.alerts.heartbeat_url_env)
        if url:
            import httpx2

            try:
                httpx2.get(url, timeout=_HEARTBEAT_TIMEOUT_SECONDS).raise_for_status()
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                log.error("the heartbeat could not be sent", error=type(error).__name__)

    def _send_to_each(self, message: Message) -> list[bool]:
        urls = [hide(url) for url in (self._secret(self._config.alerts.urls_env) or "").split()]
        return [self._send_to(url, number, message) for number, url in enumerate(urls, start=1)]

    def _send_to(self, url: str, number: int, message: Message) -> bool:
        from apprise import Apprise

        notifier, title = Apprise(), mask(f"netroas {self._config.name}, {message.title}")
        if isinstance(self._secrets, SealedSecrets) and not _needs_nothing_here(url):
            log.error("a server of many projects does not send to this address", address=number)
        elif not notifier.add(url):
            log.error("an alert address is not an Apprise URL", address=number)
        elif notifier.notify(mask(message.body), title, message.tone, body_format="text"):
            return True
        else:
            log.error("the alert could not be sent", title=message.title, address=number)
        return False

    def _secret(self, name: str | None) -> str | None:
        try:
            return name and self._secrets[name]
        except UsageError as error:
            log.error("nothing can be sent", error=str(error))
            return None


def _needs_nothing_here(url: str) -> bool:
    is_single = url.count("://") == 1  # Apprise takes a list in one text too
    names_file = _OPTION_WITH_A_FILE.search(unquote_plus(url))
    return bool(is_single and _REMOTE_SERVICE.match(url) and not names_file)
