"""The command as scripts see it: what goes to which stream, and the exit status."""

import csv
import json
import logging
import subprocess
import sys
from io import StringIO

import openpyxl
import pytest

from netroas.cli import main
from tests.fakes.mercado_pago import FakeMercadoPago
from tests.fakes.server import SECRET, Response, ago

NAMES = ["=1+1", "[red]x[/red]", "@cmd", "a\x1b[2Jb"]
SPEND = "\n".join(["day,campaign,spend", *(f"2026-03-01,{name},1000.50" for name in NAMES)])


@pytest.fixture
def netroas(duck_shop, capsys, monkeypatch):
    """Runs the command in this process. Gives its exit status, stdout and stderr."""
    monkeypatch.chdir(duck_shop.folder)
    # The command's handler writes to a stream that closes with the test.
    monkeypatch.setattr(logging.getLogger("netroas"), "handlers", [])

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["netroas", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            main()
        return exited.value.code, *capsys.readouterr()

    return run


def test_a_new_project_is_written_once_and_found_three_ways(netroas, monkeypatch):
    assert netroas("init", "loja", "--currency", "usd", "--language", "pt-BR")[0] == 0
    status, _, error = netroas("init", "loja")
    assert (status, "exists already" in error) == (2, True)
    outputs = [
        netroas("--project", "loja", "report", "roas", "--format", "json")[1],
        netroas("report", "roas", "--format", "json", "--project=loja")[1],
    ]
    monkeypatch.setenv("NETROAS_PROJECT", "loja")
    outputs.append(netroas("report", "--format", "json")[1])
    assert [json.loads(output)["currency"] for output in outputs] == ["USD"] * 3


def test_names_stay_text_in_the_terminal_and_in_spreadsheets(netroas, duck_shop):
    assert netroas("import", duck_shop.file(SPEND))[0] == 0
    table = netroas("report", "roas")[1]
    assert "[red]x[/red]" in table
    assert "\x1b" not in table
    assert "-4,002.00" in table

    rows = list(csv.DictReader(StringIO(netroas("report", "roas", "--format", "csv")[1])))
    assert {"'=1+1", "'@cmd"} < {row["name"] for row in rows}
    assert {row["profit"] for row in rows} == {"-1000.50"}

    assert netroas("report", "roas", "--output", "out.xlsx")[0] == 0
    sheet = openpyxl.load_workbook(duck_shop.folder / "out.xlsx").active
    name, spend = next((row[1], row[4]) for row in sheet.iter_rows() if row[1].value == "=1+1")
    assert (name.data_type, spend.value) == ("s", 1000.5)


def test_a_portuguese_project_speaks_portuguese_but_keeps_its_field_names(netroas, duck_shop):
    duck_shop.configure('language = "pt-BR"')
    duck_shop.load(SPEND)
    table = netroas("report", "roas", "--by", "day")[1]
    for part in ("Lucro", "4.002,00", "01/03/2026"):
        assert part in table
    assert json.loads(netroas("report", "--format", "json")[1])["total"]["spend"] == "4002.00"
    assert "linha 2" in netroas("import", duck_shop.file("dia,campanha,gasto\n2026-03-02,A,x"))[2]


def test_a_refused_file_is_a_failed_run_and_the_others_still_load(netroas, duck_shop):
    status, output, error = netroas("import", "gone.csv", duck_shop.file(SPEND), "--format", "json")
    assert (status, "gone.csv" in error) == (1, True)
    assert [run["state"] for run in json.loads(output)["runs"]] == ["failed", "ok"]
    assert "file-1.csv" in netroas("status", "--runs", 5)[1]
    assert netroas("undo", json.loads(output)["runs"][1]["id"])[0] == 0
    assert "Nothing to show" in netroas("report")[1]
    assert "spend ← spend" in netroas("import", "file-1.csv", "--dry-run")[1]


def test_a_failed_sync_exits_1_and_not_even_debug_shows_the_secret(netroas, duck_shop):
    with FakeMercadoPago() as gateway:
        duck_shop.connect(gateway, since=ago(2).date())
        gateway.intercept = lambda request: Response({"message": str(request.headers)}, 400)
        status, output, error = netroas("sync", "--debug", "--format", "json")
    assert (status, json.loads(output)["runs"][0]["state"]) == (1, "failed")
    assert "Traceback" in error
    assert SECRET not in output + error
    assert [netroas(command)[0] for command in ("status", "check")] == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("report roaz", "Did you mean 'roas'?"),
        ("report roas --by campain", "Did you mean 'campaign'?"),
        ("report roas --from 01/03/2026", "a day such as"),
        ("report roas --from 2026-03-02 --to 2026-03-01", "is after"),
        ("report roas --period 7d --from 2026-03-01", "not both"),
        ("report roas --filter colour=red", "Unknown filter"),
        ("report roas --as-of yesterday", "a time such as"),
        ("report roas --format xlsx", "--output"),
        ("import a.csv --replace --keep", "not both"),
        ("import a.csv --source a/b", "cannot name a source"),
        ("sync nothing", "Unknown source"),
        ("init x --timezone Mars/Base", "not a time zone"),
        ("status --project elsewhere", "netroas init"),
    ],
)
def test_wrong_usage_exits_2_with_the_way_out(netroas, arguments, message):
    status, output, error = netroas(*arguments.split())
    assert (status, output) == (2, "")
    assert message in error


def test_a_damaged_or_absent_database_is_an_error_without_a_traceback(netroas, duck_shop):
    (duck_shop.folder / "netroas.duckdb").write_text("not a database" * 1000)
    status, _, error = netroas("report")
    assert (status, "netroas.duckdb" in error, "Traceback" in error) == (1, True, False)
    duck_shop.keep_secrets(NETROAS_DATABASE=f"postgresql://shop:{SECRET}@127.0.0.1:1/shop")
    status, _, error = netroas("report", "--debug")
    assert (status, "PostgreSQL" in error, SECRET in error) == (1, True, False)


@pytest.mark.parametrize(
    ("toml", "arguments", "message"),
    [
        ("curency = 1", "status", "A chave 'curency' não existe. Você quis dizer 'currency'?"),
        ("name = x", "status", "tem um erro de TOML na linha 2"),
        ('[sources.ads]\ntype = "meta_ads"', "status", "sources.ads: Falta a chave account."),
        ("", "sync nothing", "A fonte 'nothing' não existe."),
        ("", "report --period 8d", "O período '8d' não existe."),
        ("", "import a.csv --source a/b", "não serve como nome de fonte"),
        ("", "import a.csv --keep --replace", "mas não os dois"),
        ("", "serve --port 70000", "Uma porta é"),
    ],
)
def test_errors_come_in_the_projects_language(netroas, duck_shop, toml, arguments, message):
    duck_shop.configure(f'language = "pt-BR"\n{toml}')
    status, _, error = netroas(*arguments.split())
    assert (status, error[:6], message in error) == (2, "Erro: ", True), error


def test_without_a_project_errors_come_in_the_language_asked_for_or_the_systems(
    netroas, monkeypatch
):
    monkeypatch.setenv("LC_ALL", "C")
    assert netroas("init", "x", "--language", "pt-BR", "--currency", "R$")[2].startswith(
        "Erro: currency é"
    )
    monkeypatch.setenv("LC_ALL", "pt_BR.UTF-8")
    assert netroas("status", "--project", "nowhere")[2].startswith("Erro: Não há netroas.toml")


def test_a_report_imports_none_of_what_only_loads_and_forecasts_need():
    script = (
        "import sys, netroas.cli, netroas.project, netroas.reports.making;"
        "import netroas.reports.money.roas, netroas.warehouse.engines.duck;"
        "print(*{'polars', 'numpy', 'structlog', 'httpx2'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
