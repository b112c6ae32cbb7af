"""Keeping a database in step with the code and with netroas.toml.

Tables change by numbered migrations: `NNNN_name.sql`, and then `NNNN_name.<engine>.sql`.
All else is made again when its edition is not the stored one.
"""

from collections.abc import Callable
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from netroas.settings.costs import cost_rows
from netroas.settings.models import Attribution, Config, Costs
from netroas.sources import READING_EDITION
from netroas.support import clock
from netroas.support.errors import SettingsError
from netroas.warehouse import views
from netroas.warehouse.engines.base import Session
from netroas.warehouse.folds import rollups

MIGRATIONS = sorted(
    path for path in (Path(__file__).parent / "migrations").glob("*.sql") if "." not in path.stem
)
# Reads again the raw records that an earlier edition has read, which the warehouse cannot do.
CatchUp = Callable[[Session, Config, int], None]


def is_due(session: Session, config: Config) -> bool:
    return _version(session) < len(MIGRATIONS) or _stored_editions(session) != _editions(config)


def upgrade(session: Session, config: Config, catch_up: CatchUp) -> None:
    has_migrated = _migrate(session)
    stored, wanted = _stored_editions(session), _editions(config)
    _define_constants(session, config)
    if stored.get("views") != wanted["views"]:
        views.create(session)
    else:
        views.follow_constants(session)
    if stored.get("settings") != wanted["settings"]:
        _adopt_settings(session, config)
    # Unmeasured, an empty table passes for hundreds of rows, and whole loads are sorted to join it.
    session.run("analyze control.costs; analyze control.order_links")
    # The commit that adopts a rule moves only the sums of the sales that it places.
    if has_migrated or stored | {"attribution": wanted["attribution"]} != wanted:
        rollups.settle(session)
    if stored.get("attribution", _edition(Attribution(), config.timezone)) != wanted["attribution"]:
        _adopt_attribution(session, config)
    reading = int(stored.get("reading", 1))
    if reading < READING_EDITION and session.value("select max(id) from control.runs"):
        catch_up(session, config, reading)
    session.run("delete from control.editions")
    for name, edition in wanted.items():
        session.insert("control.editions", name=name, edition=edition)


def _define_constants(session: Session, config: Config) -> None:
    def has_any(record: str) -> bool:
        return bool(session.value(f"select 1 from silver.{record}_versions limit 1"))

    costs = config.costs
    names_goods = any(cost.product or cost.sku or cost.per_unit for cost in costs.product)
    names_goods |= any(cost.product for cost in costs.shipping)
    flags = {f"has_{record}s": has_any(record) for record in ("rate", "lead", "item")}
    flags |= {"has_costs": costs != Costs(), "prices_goods": names_goods or has_any("unit_cost")}
    for name, flag in flags.items():
        session.define_constant(name, str(flag), "boolean")
    session.define_constant("currency", f"'{config.currency}'", "text")


def _editions(config: Config) -> dict[str, str]:
    return {
        "views": views.edition(),
        "settings": _edition(
            config.name, config.timezone, config.currency, config.order_links, config.costs
        ),
        "attribution": _edition(config.attribution, config.timezone),
        "reading": str(READING_EDITION),
    }


def _edition(*settings: object) -> str:
    return xxh3_64_hexdigest(repr(settings).encode())


def _stored_editions(session: Session) -> dict[str, str]:
    rows = session.lasting_rows("select * from control.editions")
    return {row["name"]: row["edition"] for row in rows}


def _version(session: Session) -> int:
    if not session.has_table("control", "migrations"):
        return 0
    (latest,) = session.lasting_rows("select max(version) as version from control.migrations")
    version: int = latest["version"]
    if version > len(MIGRATIONS):
        raise SettingsError(
            "The database was written by a newer netroas: its schema is version {version}, "
            "and this one knows up to {known}. Upgrade netroas.",
            version=version,
            known=len(MIGRATIONS),
        )
    return version


def _migrate(session: Session) -> bool:
    """Tells whether there was anything to do."""
    version = _version(session)
    if not version:
        session.run("create schema control")
        session.run("create table control.migrations (version integer, applied_at timestamptz)")
    for number, path in enumerate(MIGRATIONS[version:], start=version + 1):
        for script in (path, path.with_suffix(f".{session.dialect}.sql")):
            if script.exists():
                session.run(script.read_text("utf-8"))
        session.insert("control.migrations", version=number, applied_at=clock.now())
    return version < len(MIGRATIONS)


def _adopt_settings(session: Session, config: Config) -> None:
    stored = session.row("select * from control.project")
    if stored and stored["name"] != config.name:
        raise SettingsError(
            "This database belongs to the project {stored}, not to {name}. "
            "Give each project its own database, or put the name back in netroas.toml.",
            stored=repr(stored["name"]),
            name=repr(config.name),
        )
    links = set(session.tuples("select source, orders_from from control.order_links"))
    session.run(
        "delete from control.project; delete from control.order_links; delete from control.costs"
    )
    session.insert(
        "control.project", name=config.name, timezone=config.timezone, currency=config.currency
    )
    for source, orders_from in config.order_links.items():
        session.insert("control.order_links", source=source, orders_from=orders_from)
    for cost in cost_rows(config.costs):
        session.insert("control.costs", **cost)
    if stored and stored["timezone"] != config.timezone:
        # The day is stored, for speed. History moves too, as `--as-of` goes by today's settings.
        day = "cast(sold_at at time zone $zone as date)"
        session.run(f"update silver.sales set day = {day} where day != {day}", zone=config.timezone)
    if stored and (relinked := {source for source, _ in links ^ set(config.order_links.items())}):
        from netroas.warehouse.commit import committing
        from netroas.warehouse.folds import sales

        with committing(session, config, "settings") as commit:
            for source in sorted(relinked):
                sales.refold_source(commit, source)


def _adopt_attribution(session: Session, config: Config) -> None:
    from netroas.warehouse.commit import committing
    from netroas.warehouse.folds import rules

    with committing(session, config, "settings") as commit:
        rules.store(commit)
        commit.touch_leads()
        commit.weighs_all_evidence = True
