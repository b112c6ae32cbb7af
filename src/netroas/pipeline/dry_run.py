"""`sync --dry-run`: a real sync of the last few days, into a database that is thrown away."""

from collections import defaultdict
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import structs

from netroas.pipeline.sync import Sync, sync_sources
from netroas.records import LeftOut
from netroas.settings.models import Config
from netroas.sources.base import Source
from netroas.sources.webhooks import has_only_webhooks
from netroas.support import clock
from netroas.support.translation import t
from netroas.warehouse import contents
from netroas.warehouse.database import Warehouse
from netroas.warehouse.engines.base import Row
from netroas.warehouse.engines.duck import Duck

DAYS = 4  # three whole ones, and today


def dry_runs(config: Config, sources: dict[str, Source[Any]], how: Sync) -> list[Row]:
    """Each run, with its `days`, its `net_mismatches` and what it `left_out`."""
    since = how.since or clock.today(config.zone) - timedelta(days=DAYS - 1)
    left_out: dict[str, dict[LeftOut, None]] = defaultdict(dict)
    for name, source in sources.items():
        source.settings = structs.replace(source.settings, since=since)
        source.leave_out = left_out[name].setdefault
    # Unlinked, so that each source's days hold what its own panel shows.
    config = structs.replace(config, order_links={})
    with TemporaryDirectory(prefix="netroas-") as folder:
        warehouse = Warehouse(Duck(Path(folder) / "dry.duckdb"), lambda: config)
        runs = sync_sources(warehouse, sources, Sync(stop=how.stop))
        with warehouse.reading() as session:
            found = {name: contents.of_source(session, name, since) for name in sources}
    for name, records in left_out.items():
        found[name]["left_out"] += map(structs.asdict, records)
    for run in runs:
        if has_only_webhooks(sources[run["source"]].settings):
            run["warnings"].append(t("Only webhooks feed it, so there is nothing to try."))
    return [{**run, "id": None, "rows_written": 0, **found[run["source"]]} for run in runs]
