import os
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from netroas import Project, UsageError
from netroas.settings.durations import parse_duration
from netroas.support.secrets import Secrets

STRIPE = '[sources.pay]\ntype = "stripe"\n'


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('timezon = "UTC"', "Did you mean 'timezone'"),
        ('timezone = "Brasília"', "not a time zone"),
        ('currency = "R$"', "a code such as"),
        ('language = "fr"', "language"),
        ("name = x\n", "line 1"),
        ("[[costs.sales_tax]]\nrat = 0.06", "Did you mean 'rate'"),
        ("[[costs.sales_tax]]\nrate = 6", "6% is 0.06"),
        ("[costs.sales_tax]\nrate = 0.06", "costs"),
        ("[[costs.product]]\nper_order = nan", "per_order"),
        ('[sources.pay]\ntype = "strype"', "Did you mean 'stripe'"),
        ('[sources.ads]\ntype = "meta_ads"', "account"),
        (STRIPE + 'lookbak = "3d"', "Did you mean 'lookback'"),
        (STRIPE + "lookback = 3", "not a duration"),
        (STRIPE + 'schedule = "hourly"', "not a cron line"),
        (STRIPE + 'base_url = "localhost:80"', "https://host"),
        (STRIPE + 'orders_from = "pay"', "another source"),
        (STRIPE + 'token_env = "sk-live-pasted"', "never the secret itself"),
    ],
)
def test_a_wrong_setting_is_named(duck_shop, toml, message):
    duck_shop.configure(toml)
    with pytest.raises(UsageError, match=message) as raised:
        duck_shop.project.status()
    assert "netroas.toml" in str(raised.value)
    assert "sk-live" not in str(raised.value)


def test_a_named_database_variable_that_is_not_set_is_no_empty_database(duck_shop):
    duck_shop.configure('database_env = "SHOP_DATABASE"')
    with pytest.raises(UsageError, match="SHOP_DATABASE is not set"):
        duck_shop.report()


def test_secrets_come_from_the_caller_then_the_environment_then_the_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("ONE=file\nTWO=file\nTHREE='a$b{c}'\n")
    monkeypatch.setenv("ONE", "env")
    monkeypatch.setenv("TWO", "env")
    secrets = Secrets(tmp_path, {"ONE": "own"}.get)
    assert [secrets[name] for name in ("ONE", "TWO", "THREE")] == ["own", "env", "a$b{c}"]
    assert "THREE" not in os.environ


def test_durations_are_read_as_people_write_them():
    assert [parse_duration(text) for text in ("3d", "1H 30m", "0.05s")] == [
        timedelta(days=3),
        timedelta(minutes=90),
        timedelta(milliseconds=50),
    ]


@given(st.text("0123456789.-e dhmsw²٣") | st.text())
def test_any_text_is_a_duration_or_a_clear_error(text):
    try:
        outcome = parse_duration(text)
    except ValueError as error:
        outcome = str(error)
    assert outcome >= timedelta(0) if isinstance(outcome, timedelta) else repr(text) in outcome


def test_a_caller_gets_errors_in_the_projects_language_or_its_own(duck_shop):
    duck_shop.configure('language = "pt-BR"')
    with pytest.raises(UsageError, match="O filtro 'cor' não existe"):
        duck_shop.project.report(filters={"cor": "azul"})
    duck_shop.configure('language = "pt-BR"\ncurency = 1')
    with pytest.raises(UsageError, match="Unknown key"):
        Project(duck_shop.folder, language="en")
    with pytest.raises(UsageError, match="Não há netroas"):
        Project(duck_shop.folder / "nowhere", language="pt-BR")
