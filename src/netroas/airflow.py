"""Airflow: a DAG per project and source, whose tasks only call `Project`.

Building them reads each netroas.toml, and no secret, database or network. Nothing else in the
package imports this module, since Airflow is an extra.
"""

import re
from datetime import timedelta
from functools import cache
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any
from zlib import crc32

from airflow.sdk import DAG, BaseOperator, Context, CronTriggerTimetable, Param, Variable
from airflow.sdk.exceptions import AirflowFailException

from netroas.project import Project
from netroas.settings.locating import language_of
from netroas.settings.models import Config
from netroas.settings.reading import load_config
from netroas.support.errors import NetroasError, UsageError
from netroas.support.logs import log
from netroas.support.translation import speaking, t

_RETRIES = {
    "retries": 5,
    "retry_delay": timedelta(minutes=1),
    "retry_exponential_backoff": 2,
    "max_retry_delay": timedelta(minutes=15),
}


def build_dags(*project_dirs: str | PathLike[str]) -> list[DAG]:
    """The DAGs `netroas_<name>_<source>`. A broken project gets one that fails, saying why."""
    dags: dict[Path, list[DAG]] = {}
    prefixes: dict[Path, str] = {}
    faults: dict[Path, str] = {}
    for folder in (Path(given).resolve() for given in project_dirs):
        try:
            config = load_config(folder)
            enabled = (name for name, settings in config.sources.items() if settings.enabled)
            with speaking(config.language):
                dags[folder] = [_source_dag(folder, config, name) for name in enabled]
            prefixes[folder] = _variable_prefix(config.name)
        except Exception as error:
            faults[folder] = str(error)
    for folder in dags:
        with speaking(language_of(folder)):
            if clash := _shared_secrets(folder, prefixes) or _shared_id(folder, dags):
                faults[folder] = clash
    sound = [dag for folder in dags if folder not in faults for dag in dags[folder]]
    return sound + [_broken_dag(folder, fault) for folder, fault in faults.items()]


class _ProjectTask(BaseOperator):
    def __init__(self, *, folder: str, **options: Any) -> None:
        super().__init__(**options)
        self.folder = folder

    def execute(self, context: Context) -> Any:
        try:
            prefix = _variable_prefix(Project(self.folder).name)
            secrets = cache(lambda name: Variable.get(prefix + name, None))
            project = Project(self.folder, secrets=secrets)
            with speaking(project.language):
                return self.work(project, context)
        except UsageError as error:
            raise AirflowFailException(str(error)) from None

    def work(self, project: Project, context: Context) -> Any:
        """`AirflowFailException` fails the task for good. Any other error is retried."""
        raise NotImplementedError


class Sync(_ProjectTask):
    _stop: Event | None = None

    def __init__(self, *, source: str, **options: Any) -> None:
        super().__init__(**options)
        self.source = source

    def work(self, project: Project, context: Context) -> dict[str, Any]:
        self._stop = Event()
        since = context["params"].get("since")
        (run,) = project.sync(self.source, since=since, stop=self._stop)["runs"]
        if run["state"] == "running":
            raise NetroasError(
                "Another sync holds {source}, perhaps an attempt that outlived its worker. "
                "This one loaded nothing.",
                source=self.source,
            )
        if run["state"] == "failed" and not run["retryable"]:
            raise AirflowFailException(run["error"])
        if run["state"] != "ok":
            raise NetroasError(run["error"] or t("The run was stopped before it had loaded all."))
        for warning in run["warnings"]:
            log.warning(warning)
        return {key: run[key] for key in ("id", "rows_read", "rows_written", "rows_rejected")}

    def on_kill(self) -> None:
        if self._stop:
            self._stop.set()


class Check(_ProjectTask):
    def work(self, project: Project, context: Context) -> None:
        faults = []
        for check in project.check()["checks"]:
            log.info("checked", **check)
            # This source has just loaded, so a dead run is another's, whose own DAG mends it.
            if not check["ok"] and check["name"] != "no_dead_runs":
                faults.append(f"{check['name']}: {check['detail']}")
        if faults:
            raise AirflowFailException("\n".join(faults))


class Broken(BaseOperator):
    def execute(self, context: Context) -> None:
        raise AirflowFailException(self.dag.description)


def _source_dag(folder: Path, config: Config, source: str) -> DAG:
    schedule = config.sources[source].schedule
    if len(schedule.split()) != 5:
        # Airflow would take the sixth field for the seconds, which netroas puts first.
        fault = t("On Airflow, the schedule of {source} must have five fields.", source=source)
        raise UsageError(f"{folder}: {fault}")
    with DAG(
        _as_id(f"netroas_{config.name}_{source}"),
        description=f"Sync {source} of {config.name}, then check the project.",
        schedule=CronTriggerTimetable(schedule, timezone=config.timezone, run_immediately=True),
        # The watermark is in the warehouse, so one run covers all that were missed.
        catchup=False,
        max_active_runs=1,
        params={
            "since": Param(
                None, "Read again from this day.", type=["null", "string"], format="date"
            )
        },
        default_args=_RETRIES,
        tags=["netroas"],
        auto_register=False,
    ) as dag:
        sync = Sync(task_id="sync", folder=str(folder), source=source)
        sync.set_downstream(Check(task_id="check", folder=str(folder)))
    dag.validate()  # type: ignore[no-untyped-call]
    return dag


def _broken_dag(folder: Path, fault: str) -> DAG:
    """Raising would take every project's DAGs away, and a log line alone goes unread."""
    log.error("the project has no DAGs", folder=str(folder), error=fault)
    with DAG(
        _as_id(f"netroas_broken_{folder.name[:100]}_{crc32(bytes(folder)):08x}"),
        description=fault,
        schedule=CronTriggerTimetable("0 * * * *", timezone="UTC", run_immediately=True),
        catchup=False,
        max_active_runs=1,
        is_paused_upon_creation=False,
        tags=["netroas", "broken"],
        auto_register=False,
    ) as dag:
        Broken(task_id="broken")
    return dag


def _shared_id(folder: Path, dags: dict[Path, list[DAG]]) -> str | None:
    for dag in dags[folder]:
        owners = [other for other in dags for each in dags[other] if each.dag_id == dag.dag_id]
        if len(owners) > 1:
            facts = {"folders": ", ".join(map(str, dict.fromkeys(owners))), "dag": dag.dag_id}
            return t("Sources of {folders} would share the DAG {dag}. Rename one.", **facts)
    return None


def _shared_secrets(folder: Path, prefixes: dict[Path, str]) -> str | None:
    """Both are refused: nothing tells a project from its copy, which would get its database."""
    for other in sorted(prefixes.keys() - {folder}):
        shorter, longer = sorted((prefixes[folder], prefixes[other]), key=len)
        # Some secrets backends ignore case.
        if longer.lower().startswith(shorter.lower()):
            return t(
                "The projects in {first} and {second} would share the variables {prefix}*. "
                "Give each its own name in netroas.toml.",
                first=folder,
                second=other,
                prefix=shorter,
            )
    return None


def _variable_prefix(project_name: str) -> str:
    return _as_id(f"netroas__{project_name}__")


def _as_id(text: str) -> str:
    """With `_` for each character that Airflow refuses in an id, a dot after a dot included."""
    return re.sub(r"[^\w.-]|(?<=\.)\.", "_", text)
