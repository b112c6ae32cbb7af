"""Gathering the clients' rows, so that none waits for another's database."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TypeVar, get_args
from weakref import WeakKeyDictionary

from anyio import CapacityLimiter, to_thread
from cachetools import TTLCache
from msgspec import Struct

from netroas.commands import Result
from netroas.reports.portfolio import PortfolioRows, Standing, unknown_row
from netroas.support.errors import NetroasError
from netroas.support.identities import customers_are_hidden, discreet
from netroas.support.logs import log_failure
from netroas.support.secrets import mask
from netroas.support.translation import current_language, is_on_page, t
from netroas.warehouse.database import DUCKDB_FILE
from netroas.warehouse.engines.patience import BusyError, waiting_at_most
from netroas.web.agency.client import Client

T = TypeVar("T")

# Each takes a DuckDB instance, or a connection.
_READERS = 4
# How long a database has to answer, and another process to let go of a DuckDB file.
_REACH_SECONDS, _LOCK_SECONDS = 1.5, 0.9
_LOCK_TRIES = 6
_START_SECONDS, _WARM_SECONDS, _RECENT_SECONDS = 4, 60, 20
USUAL_PERIOD = "30d"


class Period(Struct, frozen=True):
    """As it was asked for. Each client reads it in its own time zone."""

    first_day: str | None = None
    last_day: str | None = None
    period: str | None = None


class Portfolio:
    def __init__(self) -> None:
        self._readers = CapacityLimiter(_READERS)
        self._of_clients: WeakKeyDictionary[Client, _RowReader] = WeakKeyDictionary()

    async def rows(self, clients: Iterable[Client], period: Period, seconds: float) -> list[Result]:
        """A row that takes longer is `loading`, and its work goes on for the next call."""

        async def row(client: Client) -> Result:
            reader = self._of_clients.setdefault(client, _RowReader(self._readers))
            with client.secrets.in_use():
                try:
                    async with asyncio.timeout(seconds):
                        found = await reader.row(client, period)
                except TimeoutError:
                    found = reader.recent(period) or unknown_row("loading", None)
            return {"project": client.name, **_known_of(client), **found, "problem": _told(found)}

        rows = await asyncio.gather(*map(row, clients))
        ranks = get_args(Standing)
        return sorted(rows, key=lambda row: (ranks.index(row["standing"]), row["project"]))

    @asynccontextmanager
    async def kept_warm(self, clients: Callable[[], dict[str, Client]]) -> AsyncIterator[None]:
        """Entered once the first rows are ready, or soon in any case, since webhooks wait too."""
        # A few at a time, or whoever asks meanwhile would queue behind them all.
        is_warm, places = asyncio.Event(), asyncio.Semaphore(_READERS)

        async def warm(client: Client) -> None:
            async with places:
                # It makes no database: a folder may still be on its way in.
                if _has_database(client):
                    await self.rows([client], Period(period=USUAL_PERIOD), _WARM_SECONDS)

        async def keep_warm() -> None:
            while True:
                with suppress(OSError):
                    await asyncio.gather(*map(warm, clients().values()))
                is_warm.set()
                await asyncio.sleep(_WARM_SECONDS)

        warming = asyncio.create_task(keep_warm())
        with suppress(TimeoutError):
            await asyncio.wait_for(is_warm.wait(), _START_SECONDS)
        yield
        warming.cancel()


class _RowReader:
    """One client's. However many are asking, one thread at most connects, and one reads."""

    def __init__(self, readers: CapacityLimiter) -> None:
        self._readers, self._rows = readers, PortfolioRows()
        self._reaching: asyncio.Task[Result | None] | None = None
        self._reading: asyncio.Task[Result] | None = None
        self._recent: TTLCache[object, Result] = TTLCache(4, _RECENT_SECONDS)

    def recent(self, period: Period) -> Result | None:
        """What an earlier call set going. Without it, a slow server's page would never fill."""
        return self._recent.get(_question(period))

    async def row(self, client: Client, period: Period) -> Result:
        for _ in range(_LOCK_TRIES):
            row = await self._unreachable(client) or await self._read(client, period)
            if row["standing"] != "busy":
                break
            # Without a reader's place, which a few busy clients would otherwise keep from all.
            await asyncio.sleep(_LOCK_SECONDS / _LOCK_TRIES)
        return row

    async def _unreachable(self, client: Client) -> Result | None:
        if not _is_remote(client):
            return None
        if self._reaching is None or self._reaching.done():
            reach = partial(_or_failure, lambda: client.open()[0].reach_database())
            self._reaching = asyncio.create_task(_in_thread(reach, CapacityLimiter(1)))
        reaching = self._reaching
        await asyncio.wait([reaching], timeout=_REACH_SECONDS)
        silence = unknown_row("broken", t("Its database does not answer."))
        return reaching.result() if reaching.done() else silence

    async def _read(self, client: Client, period: Period) -> Result:
        # One that began earlier may not see what was loaded since.
        while self._reading and not self._reading.done():
            await asyncio.wait([self._reading])

        async def read() -> Result:
            work = partial(_or_failure, partial(self._row_of, client, period))
            row = self._recent[_question(period)] = await _in_thread(work, self._readers)
            return row

        self._reading = asyncio.create_task(read())
        return await asyncio.shield(self._reading)

    def _row_of(self, client: Client, period: Period) -> Result:
        project = client.open()[0].reopened(current_language())
        with waiting_at_most(0.05):
            return project.portfolio_row(
                self._rows, period.first_day, period.last_day, period.period
            )


def _told(row: Result) -> str | None:
    """A database's own words may quote a record, or say where it is."""
    is_withheld = row["standing"] == "broken" and customers_are_hidden()
    return None if is_withheld else discreet(row["problem"])


def _question(period: Period) -> object:
    """With all that a row's words depend on."""
    return period, current_language(), is_on_page(), customers_are_hidden()


async def _in_thread(work: Callable[[], T], limiter: CapacityLimiter) -> T:
    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)


def _or_failure(work: Callable[[], T]) -> T | Result:
    try:
        return work()
    except BusyError:
        return unknown_row("busy", t("A load is holding its database."))
    except (NetroasError, OSError) as error:
        return unknown_row("broken", mask(str(error)))
    except Exception as error:
        log_failure("the portfolio failed", error)
        return unknown_row("broken", t("The server's log has the details."))


def _is_remote(client: Client) -> bool:
    with suppress(Exception):  # reading says what is wrong
        return bool(client.open()[0].database_url())
    return False


def _has_database(client: Client) -> bool:
    return _is_remote(client) or client.folder.joinpath(DUCKDB_FILE).exists()


def _known_of(client: Client) -> Result:
    if client.project is None:
        return {"name": client.name, "currency": None, "timezone": None}
    config = client.project.last_good_config
    return {"name": client.project.title, "currency": config.currency, "timezone": config.timezone}
