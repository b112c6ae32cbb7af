"""What Apprise sends each service, whose address is turned to loopback."""

import html
import re
from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread

from apprise.plugins.slack import NotifySlack
from apprise.plugins.telegram import NotifyTelegram

from tests.fakes.server import Fake, Response

NAME = "<b>x</b> *y* <!channel> <a href=//e.x>R&D</a> &lt;"


class Services(Fake):
    def answer(self, request):
        return Response(b"ok" if request.path.startswith("/slack") else {"ok": True})


class Mailbox(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for command in self.rfile:
            if command.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                self.server.mail = b"".join(iter(self.rfile.readline, b".\r\n"))
            self.wfile.write(b"250 ok\r\n")


def test_a_name_stays_text_in_every_service(duck_shop, clock, monkeypatch):
    with Services() as services, TCPServer(("127.0.0.1", 0), Mailbox) as smtp:
        Thread(target=smtp.handle_request, daemon=True).start()
        monkeypatch.setattr(NotifyTelegram, "notify_url", f"{services.url}/telegram")
        monkeypatch.setattr(NotifySlack, "webhook_url", f"{services.url}/slack")
        addresses = (
            "tgram://123456789:abcdefg_hijklmnop/42",
            "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
            services.url.replace("http", "ntfy") + "/topic?mode=private",
            f"mailto://127.0.0.1:{smtp.server_address[1]}?from=a@example.com&to=b@example.com",
        )
        duck_shop.keep_secrets(URLS=" ".join(addresses))
        duck_shop.configure(f"""
            [alerts]
            urls_env = "URLS"
            rule = [{{ name = "{NAME}", by = "campaign", when = ["spend > 0"] }}]
        """)
        duck_shop.load(f"day,channel,campaign,spend\n2026-03-20,meta,{NAME},150")
        duck_shop.project.alerts(send=True)
    telegram, slack, ntfy = services.requests
    escaped = html.escape(NAME, quote=False)

    assert telegram.json["parse_mode"] == "HTML"
    assert re.findall("<.*?>", telegram.json["text"]) == ["<b>", "</b>"]  # round the title
    assert telegram.json["text"].count(escaped) == 2
    (attachment,) = slack.json["attachments"]
    assert slack.json["mrkdwn"] is False
    assert attachment["text"].startswith(escaped)
    assert attachment["title"].endswith(escaped)
    assert ntfy.json["message"].startswith(NAME)
    assert "x-markdown" not in ntfy.headers
    mail = message_from_bytes(smtp.mail, policy=policy.default)
    assert mail.get_content_type() == "text/plain"
    assert mail.get_content().startswith(NAME)
