"""Where a test's alerts arrive."""

from datetime import datetime

from tests.fakes.server import Fake, Response

NOW = datetime.fromisoformat("2026-03-20T15:00-03:00")


class Phone(Fake):
    is_off = False

    def answer(self, request):
        if self.is_off or request.path == "/broken":
            self.requests.remove(request)
            return Response({}, 500)
        return Response({})

    def listen_to(self, shop, alerts, top=""):
        """Beside an address that never works."""
        shop.configure(f'{top}\n[alerts]\nurls_env = "ALERT_URLS"\n{alerts}')
        address = self.url.replace("http", "json")
        shop.keep_secrets(ALERT_URLS=f"{address}/broken?rto=60 {address}/alert?rto=60")

    def take(self):
        """Each message since the last call: its title after the project's name, and its body."""
        taken = [self.requests.pop(0).json for _ in list(self.requests)]
        return [(each["title"].partition(", ")[2], each["message"]) for each in taken]

    def titles(self):
        return [title for title, _ in self.take()]
