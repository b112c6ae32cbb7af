"""Everything that users' programs can name, a line each."""

import inspect
from itertools import count
from typing import get_args, get_origin

from msgspec import Struct, structs
from typer.main import get_command

import netroas
from netroas.airflow import build_dags
from netroas.cli.common import app
from netroas.reports.declaring import all_reports
from netroas.reports.options import FILTERS
from netroas.settings.models import Config
from netroas.sources import SOURCE_TYPES, source_class
from netroas.support.clock import PERIODS
from netroas.web.app import create_app


def surface(shop):
    commands = _commands(get_command(app))
    return {*_python(), *commands, *_http(), *_settings(), *_reports(), *_views(shop)}


def _python():
    yield from (f"python netroas.{name}" for name in netroas.__all__)
    callables = {"airflow.build_dags": build_dags, "Project": netroas.Project}
    for name, member in inspect.getmembers(netroas.Project):
        if not name.startswith("_"):
            yield f"python netroas.Project.{name}"
            callables |= {f"Project.{name}": member} if callable(member) else {}
    for name, function in callables.items():
        places = count(1)
        for each in inspect.signature(function).parameters.values():
            if each.name != "self":
                place = "" if each.kind == each.KEYWORD_ONLY else f" at {next(places)}"
                bare = inspect.Parameter(each.name, each.kind)
                yield f"python netroas.{name}({bare}){place}"


def _commands(command, name="netroas"):
    yield name
    yield from (f"{name} {flag}" for each in command.params for flag in each.opts)
    for inner, each in getattr(command, "commands", {}).items():
        yield from _commands(each, f"{name} {inner}")


def _http():
    described = create_app(state=None).openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield f"{method.upper()} {path}"
            for each in operation.get("parameters", ()):
                if each["in"] == "query":
                    yield f"{method.upper()} {path}?{each['name']}"
    for name, schema in described["components"]["schemas"].items():
        yield from (f"json {name}.{field}" for field in schema.get("properties", ()))


def _settings():
    yield from _keys("", Config)
    for name in SOURCE_TYPES:
        yield from _keys(f"sources.{name}.", source_class(name).settings_type)


def _keys(table, model):
    for field in structs.fields(model):
        if field.name != "order_links":
            yield f"toml {table}{field.encode_name}"
        inner = get_args(field.type)[0] if get_origin(field.type) is list else field.type
        if isinstance(inner, type) and issubclass(inner, Struct):
            yield from _keys(f"{table}{field.name}.", inner)


def _reports():
    yield from (
        f"netroas report {name} --by {by}" for name, own in all_reports().items() for by in own.rows
    )
    yield from (f"netroas report --filter {field}" for field in FILTERS)
    yield from (f"netroas report --period {period}" for period in PERIODS)


def _views(shop):
    with shop.session() as session:
        for view in ("gold.sales", "gold.spend", "gold.daily"):
            yield from (f"sql {view}.{column}" for column in session.columns(view))
