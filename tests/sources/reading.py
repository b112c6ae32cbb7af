"""Runs a source against its fake with no database, for tests of one platform's peculiarities."""

from datetime import timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from netroas.records import LeftOut
from netroas.sources import source_class
from netroas.sources.base import Context, Window
from netroas.support.secrets import Secrets
from tests.fakes.server import ago, now


def source_for(fake, folder=Path("no-such-project"), **settings):
    kind = source_class(fake.source_type)
    keys = {"type": fake.source_type, "base_url": fake.url, **fake.settings(), **settings}
    keys.setdefault("retry_wait", timedelta(milliseconds=1))
    secrets = Secrets(folder, fake.secrets().get)
    zone = ZoneInfo("America/Sao_Paulo")
    context = Context(folder=folder, zone=zone, currency="BRL", secrets=secrets)
    return kind(msgspec.convert(keys, kind.settings_type), context)


class Run:
    """One window's run: an ordinary one of three days, or a sweep of `days`."""

    def __init__(self, fake, days=None, **settings):
        self.source = source = source_for(fake, **settings)
        with source.resources:
            self.account = source.connect()
            if self.account.timezone and not source.settings.timezone:
                source.zone = ZoneInfo(self.account.timezone)
            window = Window(ago(days or 3), now(), source.zone, is_sweep=bool(days))
            self.raws = list(source.extract(window))
        self._never_raw = [one for one in self.raws if isinstance(one, LeftOut)]
        self.raws = [raw for raw in self.raws if not isinstance(raw, LeftOut)]
        self.payloads = {raw.key: raw.payload for raw in self.raws}

    @property
    def _meanings(self):
        return [one for payload in self.payloads.values() for one in self.source.normalise(payload)]

    @property
    def records(self):
        return [one for one in self._meanings if not isinstance(one, LeftOut)]

    @property
    def left_out(self):
        """The reason for each, by its key."""
        found = [*self._never_raw, *self._meanings]
        return {one.key: one.reason for one in found if isinstance(one, LeftOut)}

    @property
    def payments(self):
        return {payment.payment_id: payment for payment in self.records}


def read(fake, days=20, **settings):
    """Every record of the last `days` days."""
    return Run(fake, days, **settings).records
