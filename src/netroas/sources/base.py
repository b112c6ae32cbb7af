"""What a source is: its settings, how it finds changes, and how it reads its own records."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import ExitStack
from datetime import date, datetime, timedelta
from pathlib import Path
from threading import Event
from typing import Any, ClassVar, Generic, Literal, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Struct, field

from netroas.records import LeftOut, Record
from netroas.support import clock
from netroas.support.errors import BadRecordError
from netroas.support.secrets import Secrets
from netroas.support.translation import t

Json = dict[str, Any]
Provides = Literal["sales", "spend", "traffic", "search", "rates"]


class Settings(Struct, kw_only=True, frozen=True):
    """A `[sources.NAME]` block. A platform's subclass adds its keys and overrides the defaults."""

    # The keys, besides `base_url`, that say which host gets the credentials.
    keys_of_host: ClassVar[tuple[str, ...]] = ()

    type: str
    since: date | None = None
    orders_from: str | None = None
    lookback: timedelta = timedelta(days=3)
    sweep: timedelta = timedelta(days=120)
    final_after: timedelta = timedelta(days=120)
    schedule: str = "0 * * * *"
    stale_after: timedelta | None = None  # by default, from the schedule
    timezone: str | None = None
    base_url: str | None = None
    retry_wait: timedelta = timedelta(seconds=1)
    enabled: bool = True


class TableSettings(Settings, kw_only=True, frozen=True):
    """What a table does not say itself. These keys mean what the options of `import` mean."""

    # Counted from the last change of content, and a table that is written daily is in good health.
    stale_after: timedelta | None = timedelta(days=2)
    locale: str | None = None
    currency: str | None = None
    encoding: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    layout: Literal["leads"] | None = None


S = TypeVar("S", bound=Settings)


class Context(Struct, kw_only=True):
    """What a source may know of its project."""

    folder: Path
    zone: ZoneInfo
    currency: str
    secrets: Secrets


class Account(Struct, kw_only=True):
    """What the platform tells about the account behind the credential."""

    id: str | None = None
    timezone: str | None = None
    # Nothing older can be read, so those days never count as complete.
    history_from: date | None = None


class ListedAccount(Struct, kw_only=True):
    """One of the accounts that a credential may read."""

    name: str | None
    currency: str | None = None
    # The settings that lead to it: `account`, and whatever else it takes.
    keys: dict[str, str]


class Window(Struct, frozen=True):
    """A stretch of time, both ends included, and the zone that its days are in."""

    start: datetime
    end: datetime
    zone: ZoneInfo
    # True for the wide reads: a backfill, the daily sweep, `--since`.
    is_sweep: bool = False

    @property
    def first_day(self) -> date:
        return self.start.astimezone(self.zone).date()

    @property
    def last_day(self) -> date:
        return self.end.astimezone(self.zone).date()

    @property
    def days(self) -> list[date]:
        return list(clock.each_day(self.first_day, self.last_day))


class Raw(Struct, gc=False):
    """One record as the platform gave it, with all that `normalise` needs.

    The same state of a record must always give an equal payload, or a repeat would write it again.
    """

    key: str
    payload: Json
    page: str = ""
    read_at: datetime = field(default_factory=clock.now)


class StoppedError(Exception):
    """The run was asked to stop."""


class Source(ABC, Generic[S]):
    """Building one touches neither the network nor a secret, so that `replay` needs neither."""

    settings_type: ClassVar[type[Settings]]
    # The keys that a new `[sources.NAME]` block needs, as commented TOML.
    example: ClassVar[str]
    lists_accounts: ClassVar[bool] = False

    def __init__(self, settings: S, context: Context) -> None:
        self.settings = settings
        self.context = context
        self.zone = ZoneInfo(settings.timezone) if settings.timezone else context.zone
        # Closed by the pipeline when the run ends.
        self.resources = ExitStack()
        # Limits met along the way that users must hear of. Reports show the latest run's.
        self.warnings: list[str] = []
        # The pipeline puts the run's own in its place.
        self.stop = Event()
        # Hears of each record that counts nowhere. Only a dry run listens.
        self.leave_out: Callable[[LeftOut], None] = lambda record: None

    def accounts(self) -> list[ListedAccount]:
        """For `lists_accounts`: all that the credential may read, whatever `account` says."""
        raise NotImplementedError

    def warn(self, text: str, /, **values: object) -> None:
        if (message := t(text, **values)) not in self.warnings:
            self.warnings.append(message)

    def pause(self, seconds: float) -> None:
        """Wait, unless the run is asked to stop."""
        if self.stop.wait(seconds):
            raise StoppedError


class ApiSource(Source[S]):
    """A platform's API, read window by window.

    `finds_changes` says what a window selects:
    - `updated`: records changed in it.
    - `created`: records created in it, as they are now. Late changes are the sweep's to find.
    - `events`: as `created`, and `changes` follows a feed between sweeps.
    - `days`: whole days. Each is one `Raw`, keyed by its ISO date, that replaces the stored day;
      a day without rows is still yielded.
    """

    finds_changes: ClassVar[Literal["updated", "created", "events", "days"]]
    provides: ClassVar[Provides] = "sales"
    window_days: ClassVar[int] = 30
    # How far back the feed of an `events` source goes.
    feed_reach: ClassVar[timedelta] = timedelta(0)
    # How long after a day's end the platform has all of it.
    latency: ClassVar[timedelta] = timedelta(0)
    # Payloads from before this `READING_EDITION` lack something, so all are read again.
    whole_since_edition: ClassVar[int] = 1

    def __init__(self, settings: S, context: Context) -> None:
        super().__init__(settings, context)
        # The start of the first day to load. Without `since`, the pipeline says when that is.
        self.origin = clock.start_of(settings.since, context.zone) if settings.since else None

    @abstractmethod
    def connect(self) -> Account:
        """Sign in. The pipeline then sets `zone` to the account's, unless the settings name one."""

    @abstractmethod
    def extract(self, window: Window) -> Iterator[Raw | LeftOut]:
        """Everything in the window, or an error: never a silent part of it."""

    def changes(self, window: Window) -> Iterator[Raw | LeftOut]:
        """For `events`: the records that the feed names in the window, as they are now."""
        raise NotImplementedError

    @abstractmethod
    def normalise(self, payload: Json) -> Iterable[Record | LeftOut | BadRecordError]:
        """The records in one payload, or why it is left out. Pure.

        Raising rejects the whole payload. Yielding the error rejects it too, but keeps the rest.
        """


class RateSource(ApiSource[S]):
    """A central bank. A day's rates are one `Raw`, and never change."""

    finds_changes = "created"
    provides = "rates"
    # The first day that it has, and the longest that it goes without a rate.
    first_day: ClassVar[date]
    longest_break: ClassVar[timedelta]
    # The pipeline names the days that are stored, and need no call.
    held_days: Set[date] = frozenset()


class TableSource(Source[S]):
    """A source of files, which are loaded as `import` would load them."""

    @abstractmethod
    def files(self) -> Iterator[Path]:
        """The files as they are now, oldest first."""
