"""`netroas mcp`, as an assistant meets it: through the SDK's client, over real stdio."""

import json
import os
import sys
from contextlib import contextmanager
from decimal import Decimal
from typing import get_args

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from netroas import UsageError
from netroas.cli.common import app, invocation
from netroas.mcp import server, tools
from netroas.reports.declaring import all_reports
from netroas.reports.definitions import definitions
from netroas.support.errors import SourceError
from netroas.warehouse import runs

# One customer, wherever a person's details may end up. Every spelling holds "zuleika".
ADDRESS, NAME = "zuleika@example.com", "Zuleika Q. Prado"
SALES = f"""
    payment_id,status,amount,created_at,customer,utm_source,utm_campaign
    p1,paid,0.10,2026-03-01,{ADDRESS},,{NAME}
    p2,paid,0.20,2026-03-02,{NAME},{ADDRESS},for {ADDRESS}|120200000000001
    {ADDRESS},paid,99999999999.99,2026-03-03,{ADDRESS},,zuleika%2540example.com
    p4,paid,{NAME},2026-03-04,,,
"""
YEAR = {"by": "day", "from": "2026-01-01", "to": "2026-12-31"}


class Assistant:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def call(self, tool, /, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def ask(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def assistant_of(shop):
    arguments = ["-m", "netroas", "mcp", "--project", str(shop.folder)]
    stdio = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(stdio)) as c:
        yield Assistant(portal, c)


def fail_a_sync(shop):
    shop.add_source("exports", type="files", path="exports/*.csv")
    run = runs.finish(runs.new_run("exports"), SourceError(f"Stripe answered HTTP 400: {NAME}"))
    run["warnings"] = [f"Nothing is known of {NAME}."]
    with shop.session(write=True) as session:
        runs.start(session, run, "sync")


def test_an_assistant_reads_the_figures_and_no_customer(duck_shop, monkeypatch):
    duck_shop.load(SALES, skip_bad_rows=True)
    fail_a_sync(duck_shop)
    with assistant_of(duck_shop) as assistant:
        check_the_tools(assistant)
        check_the_pages(assistant, duck_shop.report(by="day"))
        check_the_refusals(assistant)
        for tool, arguments in QUESTIONS:
            said = assistant.call(tool, **arguments).model_dump_json()
            assert "zuleika" not in said.lower(), (tool, arguments)
        assert "Stripe answered HTTP 400" in assistant.ask("status")["sources"][0]["problem"]
        details = {check["name"]: check["detail"] for check in assistant.ask("check")["checks"]}
        assert 'row 5: column "amount" has "[…]"' in details["no_rejected_rows"]

    # With the flag she is in each of those answers. A second process would only cost time.
    answers = []

    def serve(project):
        answers.extend(tools.answer(project, *question) for question in QUESTIONS)

    monkeypatch.setattr(server, "serve", serve)
    monkeypatch.setattr(invocation, "project", str(duck_shop.folder))
    with invocation:
        app(["mcp", "--customers"], standalone_mode=False)
    for question, answer in zip(QUESTIONS, answers, strict=True):
        assert "zuleika" in str(answer | {"warnings": None}).lower(), question


# Each way in which she would come out.
QUESTIONS = [
    ("report", {"name": "rfm", "by": "customer"}),
    ("report", {"name": "predicted-ltv", "by": "customer"}),
    ("report", {"name": "tracking"}),
    ("report", {"name": "tracking", "by": "value"}),
    ("report", {"name": "roas"}),
    ("report", {"name": "ltv", "by": "channel"}),
    ("explain", {"since": "2020-01-01"}),
    ("status", {}),
    ("check", {}),
]


def check_the_tools(assistant):
    listed = assistant.tools()
    assert list(listed) == ["report", "explain", "status", "check"]
    assert all(tool.annotations.read_only_hint for tool in listed.values())
    assert all(f"- `{name}`: " in listed["report"].description for name in all_reports())
    for name in all_reports():
        answer = assistant.ask("report", name=name, period=None)
        assert answer["total"].keys() <= answer["definitions"].keys()
        assert "source_failed" in [warning["code"] for warning in answer["warnings"]]
        assert "zuleika" not in json.dumps(answer).lower()
    assert {"then", "profit"} <= assistant.ask("explain", since="2020-01-01")["definitions"].keys()


def check_the_pages(assistant, whole):
    first = assistant.ask("report", **YEAR)
    assert (first["row_count"], len(first["rows"]), first["more_rows"]) == (365, 50, True)
    assert first["total"]["net_revenue"] == "100000000000.29"
    second = assistant.ask("report", **YEAR, offset=first["next_offset"], limit=1000)
    last = assistant.ask("report", **YEAR, offset=second["next_offset"], limit=115)
    assert (len(second["rows"]), last["more_rows"], last["next_offset"]) == (200, False, None)
    rows = first["rows"] + second["rows"] + last["rows"]
    assert (len({row["id"] for row in rows}), rows[59:62]) == (365, whole["rows"])
    statement = assistant.ask("report", name="statement", by="day", offset=1, limit=1)
    assert {part["id"] for part in statement["parts"]} == {"2026-03-02"}
    assert assistant.ask("report", filter="source=nobody")["total"]["orders"] == 0


def check_the_refusals(assistant):
    for arguments, words in (
        ({"name": "raos"}, "Did you mean 'roas'?"),
        ({"form": "2026-03-01"}, "Did you mean 'from'?"),
        ({"from": "March"}, "from takes a day such as"),
        ({"limit": -1}, "limit: Input should be greater than or equal to 0."),
        ({"name": "rfm", "by": "customer"}, "may name customers"),
    ):
        assert words in assistant.refusal("report", **arguments)
    assert assistant.refusal("explain") == "since: Field required."
    assert assistant.refusal("sync").startswith("Unknown tool 'sync'.")


@pytest.mark.parametrize("name", all_reports())
def test_every_figure_has_a_definition(name):
    def is_figure(kind):
        return kind in (Decimal, int, float) or any(map(is_figure, get_args(kind)))

    rows = all_reports()[name].rows.values()
    figures = {f for row in rows for f, kind in row.__annotations__.items() if is_figure(kind)}
    assert figures
    assert definitions(name, figures).keys() == figures


def test_without_the_sdk_it_names_the_extra(duck_shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(UsageError, match=r"netroas\[mcp\]"):
        duck_shop.project.mcp()
