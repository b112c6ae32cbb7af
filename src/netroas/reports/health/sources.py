"""The state of each source, from its runs and its lock."""

from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice, pairwise
from typing import Literal
from zoneinfo import ZoneInfo

from cronsim import CronSim
from msgspec import Struct

from netroas.settings.models import Config
from netroas.sources.base import Settings
from netroas.sources.webhooks import has_only_webhooks
from netroas.support import clock
from netroas.support.display import spell
from netroas.support.translation import t
from netroas.warehouse.engines.base import Row, Session, sql_file
from netroas.warehouse.listening import listening
from netroas.warehouse.runs import Run, as_run

State = Literal["ok", "running", "failed", "dead", "stale", "never_run"]
Trouble = Literal["failed", "dead", "stale"]

_MISSED_RUNS_BEFORE_STALE = 3


class Health(Struct, kw_only=True):
    name: str
    type: str
    zone: ZoneInfo  # the project's, which its times are told in
    # Syncs are expected of it: it is in netroas.toml, and enabled.
    is_watched: bool
    # Nothing but imports has ever fed it.
    is_by_hand: bool
    has_only_webhooks: bool
    # Of a folder or a sheet.
    file_kinds: set[str]
    state: State
    # Outlasts a run in progress: only a good run clears it.
    trouble: Trouble | None = None
    alerted: str | None
    watermark: datetime | None
    fresh_at: datetime | None
    last_run: Run | None
    last_finished_sync: Run | None = None
    # The load of its latest webhooks, which began when the last of them came.
    last_event: Run | None


def health_of_sources(session: Session, config: Config) -> list[Health]:
    stored = {row["name"]: row for row in session.lasting_rows("select * from control.sources")}
    runs = session.lasting_rows(sql_file(__file__, "latest_runs"))
    return [
        _health(
            session,
            config,
            name,
            stored.get(name, {}),
            [run for run in runs if run["source"] == name],
        )
        for name in dict.fromkeys([*config.sources, *sorted(stored)])
    ]


def describe_trouble(source: Health) -> str:
    run = source.last_finished_sync
    if run and source.trouble == "failed":
        return t(
            "The last sync of {source} failed: {error}", source=source.name, error=run["error"]
        )
    if run and source.trouble == "dead":
        return t(
            "The sync of {source} that began at {time} died before it finished. Sync it again.",
            source=source.name,
            time=spell(run["started_at"], source.zone),
        )
    if source.has_only_webhooks:
        return t(
            "No sale of {source} has come by webhook since {time}, which is far longer than usual. "
            "Check its webhook in the platform, and import an export of the days since.",
            source=source.name,
            time=spell(source.fresh_at, source.zone),
        )
    return t(
        "The source {source} has brought nothing fresh since {time}, so its figures may be short.",
        source=source.name,
        time=spell(source.fresh_at, source.zone),
    )


def stale_after(settings: Settings) -> timedelta:
    if settings.stale_after is not None:
        return settings.stale_after
    this_hour = clock.now().replace(minute=0, second=0, microsecond=0)
    longest_gap = _longest_gap(settings.schedule, this_hour)
    return max(longest_gap * _MISSED_RUNS_BEFORE_STALE, timedelta(hours=1))


@lru_cache
def _longest_gap(schedule: str, since: datetime) -> timedelta:
    times = islice(CronSim(schedule, since), 200)
    return max(later - earlier for earlier, later in pairwise(times))


def _health(session: Session, config: Config, name: str, stored: Row, runs: list[Row]) -> Health:
    settings = config.sources.get(name)
    for run in runs:
        if run["state"] == "running" and session.is_abandoned(name, run["id"]):
            run["state"] = "dead"
    syncs = [as_run(run) for run in runs if run["kind"] == "sync"]
    events = [as_run(run) for run in runs if run["kind"] == "webhook"]
    loads = [as_run(run) for run in runs if run["kind"] != "webhook"]
    files = session.lasting_rows(sql_file(__file__, "file_kinds"))
    health = Health(
        name=name,
        type=settings.type if settings else stored["type"],
        zone=config.zone,
        is_watched=bool(settings and settings.enabled),
        is_by_hand=not (settings or syncs or events),
        has_only_webhooks=bool(settings and has_only_webhooks(settings)),
        file_kinds={row["file_kind"] for row in files if row["source"] == name},
        state="ok",
        alerted=stored.get("alerted"),
        watermark=stored.get("watermark"),
        fresh_at=stored.get("fresh_at"),
        last_run=next(iter(loads or events), None),
        last_event=next(iter(events), None),
    )
    if not (settings and settings.enabled):
        return health
    if health.has_only_webhooks:
        if heard := listening(session, name, settings.stale_after):
            health.fresh_at = heard.last_at
            health.trouble = "stale" if heard.is_silent_at(clock.now()) else None
        health.state = health.trouble or ("ok" if events else "never_run")
        return health
    ended = health.last_finished_sync = next((r for r in syncs if r["state"] != "running"), None)
    if ended and ended["state"] == "ok" and health.file_kinds == {"unit_costs"}:
        health.fresh_at = ended["finished_at"]  # costs may well stand for months
    if ended and ended["state"] != "ok":
        health.trouble = "dead" if ended["state"] == "dead" else "failed"
    elif health.fresh_at and clock.now() - health.fresh_at > stale_after(settings):
        health.trouble = "stale"
    if syncs and syncs[0]["state"] == "running":
        health.state = "running"
    else:
        health.state = health.trouble or ("ok" if syncs else "never_run")
    return health
