"""A project under test, driven as users drive it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from itertools import count
from textwrap import dedent

from netroas import Project
from netroas.reports.export import to_json


class Shop:
    def __init__(self, folder, database=None):
        """`database` is a PostgreSQL URL. Without one, the shop is on DuckDB."""
        self.folder = folder
        self.database = database
        self._secrets = {"NETROAS_DATABASE": database} if database else {}
        self._sources = {}
        self._toml = ""
        self._numbers = count(1)
        folder.mkdir(parents=True, exist_ok=True)
        self._write_settings()

    @property
    def project(self):
        return Project(self.folder)

    def configure(self, toml):
        """Set what netroas.toml says, besides the sources that `connect` has added."""
        self._toml = dedent(toml)
        self._write_settings()

    def connect(self, fake, name="source", **settings):
        """Add a source that reads a fake platform, or change its settings."""
        own = {"type": fake.source_type, "base_url": fake.url, "retry_wait": "0.001s"}
        self._sources[name] = {**own, **fake.settings(), **settings}
        self.keep_secrets(**fake.secrets())

    def add_source(self, name, **keys):
        self._sources[name] = keys
        self._write_settings()

    def move_to(self, database):
        self.database = database
        self.keep_secrets(NETROAS_DATABASE=database)

    def keep_secrets(self, **secrets):
        self._secrets.update(secrets)
        self._write_settings()

    def file(self, text, name=None):
        path = self.folder / (name or f"file-{next(self._numbers)}.csv")
        path.write_text(dedent(text).strip() + "\n", encoding="utf-8")
        return path

    def attempt(self, text, **options):
        """Import a file with this text, and give its run."""
        return self.project.import_files(self.file(text), **options)["runs"][0]

    def load(self, text, **options):
        run = self.attempt(text, **options)
        assert run["state"] == "ok", run["error"]
        return run

    def sync(self, *sources, **options):
        """The run of the only source, which must succeed."""
        (run,) = self.project.sync(*sources, **options)["runs"]
        assert run["state"] == "ok", run["error"]
        return run

    def report(self, name="roas", **options):
        """As JSON has it, so that money compares with "10.00"."""
        return json.loads(to_json(self.project.report(name, **options)))

    def total(self, **options):
        return self.report(**options)["total"]

    def column(self, field, key="name", **options):
        rows = self.report(**options)["rows"]
        column = {row[key]: row[field] for row in rows}
        assert len(column) == len(rows), rows
        return column

    def warnings(self, **options):
        return {w["code"]: w["message"] for w in self.report(**options)["warnings"]}

    def state(self, source="source"):
        return next(s for s in self.project.status()["sources"] if s["name"] == source)

    def failed_checks(self):
        return {c["name"]: c["detail"] for c in self.project.check()["checks"] if not c["ok"]}

    @contextmanager
    def session(self, write=False):
        with self.project._warehouse() as warehouse:
            opened = warehouse.writing if write else warehouse.reading
            with opened() as session:
                yield session

    def sql(self, query):
        with self.session() as session:
            return session.tuples(query)

    def gold(self):
        """Both public views, whole and in order."""
        return (
            self.sql("select * from gold.sales order by source, payment_id"),
            self.sql("select * from gold.spend order by source, day, campaign_id, ad_id, spend"),
        )

    def stored_text(self):
        """Every value of every table, to search for what must not be stored."""
        with self.session() as session:
            tables = session.tuples(
                "select table_schema, table_name from information_schema.tables where "
                "table_schema in ('bronze', 'silver', 'control') and table_type = 'BASE TABLE'"
            )
            return str(
                [session.tuples(f"select * from {schema}.{name}") for schema, name in tables]
            )

    def start(self, *arguments, **options):
        """Start the real command."""
        return subprocess.Popen(
            [sys.executable, "-m", "netroas", *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, **options.pop("env", {})},
            stdin=subprocess.DEVNULL,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        )

    def cli(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def _write_settings(self):
        blocks = [
            f"[sources.{name}]\n"
            + "".join(f"{key} = {_toml(value)}\n" for key, value in keys.items())
            for name, keys in self._sources.items()
        ]
        (self.folder / "netroas.toml").write_text(
            "\n".join([self._toml, *blocks]), encoding="utf-8"
        )
        (self.folder / ".env").write_text("".join(f"{k}='{v}'\n" for k, v in self._secrets.items()))


def _toml(value):
    return str(value) if isinstance(value, date | Decimal) else json.dumps(value)
