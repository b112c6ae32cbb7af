import stat
from decimal import Decimal
from textwrap import dedent

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from netroas.settings.reading import load_config
from netroas.settings.writing import Draft, EditedMeanwhileError, editing
from netroas.support.errors import UsageError
from netroas.support.secrets import Secrets

TOML = dedent("""\
    # top
    currency = "BRL"  # beside

    [[costs.product]]  # on a heading
    per_order = 5.00
    # under the first cost

    [sources.stripe]
    type = "stripe"
    token_env = "KEY"

    # about the next cost
    [[costs.product]]
    product = "Book"
    per_order = 7

    [sources.other]
    type = "stripe"
    # last
""")
STRIPE = ("sources", "stripe")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "netroas.toml"
    path.write_text(TOML)
    return path


def edit(file, version=None):
    return editing(file.parent, Secrets(file.parent), version)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_outlive_every_kind_of_change(file, newline):
    file.write_text(TOML, newline=newline)
    file.chmod(0o640)
    with edit(file) as draft:
        draft.change((), {"currency": "USD", "language": "pt-BR"})
        draft.change(("costs", "product", 0), {"per_order": Decimal("5.10")})
        draft.add(("costs", "sales_tax"), {"rate": Decimal("0.06")})
        draft.add(("costs", "product"), {"product": 'a"\n[b]', "per_order": Decimal(1)})
        draft.add(("attribution", "rule"), {"when": {"src": "x"}, "campaign": "1"})
        draft.change(("attribution",), {"lead_pick": "first"})
        draft.change(("sources", "a.b c"), {"type": "asaas"})
        draft.remove(STRIPE)
        draft.remove(("costs", "product", 1))

    text, config = file.read_bytes().decode(), load_config(file.parent)
    for comment in (line[line.index("#") :] for line in TOML.splitlines() if "#" in line):
        assert text.count(comment) == 1, text
    assert (text.count(newline), stat.S_IMODE(file.stat().st_mode)) == (text.count("\n"), 0o640)
    assert [(c.product, str(c.per_order)) for c in config.costs.product] == [
        (None, "5.10"),
        ('a"\n[b]', "1"),
    ]
    assert "# about the next cost" in text.partition("[sources.other]")[0]
    assert (config.currency, set(config.sources)) == ("USD", {"other", "a.b c"})
    assert (config.attribution.lead_pick, config.attribution.rule[0].campaign) == ("first", "1")


@pytest.mark.parametrize(
    "toml",
    [
        "costs.sales_tax = [{rate = 0.01}]\n",
        "costs = {sales_tax = [{rate = 0.01}]}\n",
        "[costs]\nsales_tax = [\n  {rate = 0.01},  # why\n]\n",
        "\ufeff[[costs.sales_tax]]\nrate = 0.01",
    ],
)
def test_other_ways_to_write_a_list_are_added_to(file, toml):
    file.write_text(toml)
    for _ in range(2):
        with edit(file) as draft:
            draft.add(("costs", "sales_tax"), {"rate": Decimal("0.02")})
            draft.add(("costs", "product"), {"per_order": Decimal(3)})
    costs = load_config(file.parent).costs
    assert [str(tax.rate) for tax in costs.sales_tax] == ["0.01", "0.02"]
    assert [cost.per_order for cost in costs.product] == [3]


def test_an_invalid_change_touches_no_file(file):
    with pytest.raises(UsageError, match="time zone"), edit(file) as draft:  # noqa: PT012
        draft.keep_secret(STRIPE, "token_env", "new-secret", like="TOKEN")
        draft.change(("sources", "site"), {"type": "ga4", "account": "1"})
        draft.keep_file(("sources", "site"), "key_file", b"{}")
        draft.change((), {"timezone": "Mars"})
    assert file.read_text() == TOML
    assert {path.name for path in file.parent.iterdir()} == {file.name, ".netroas"}


@pytest.mark.parametrize("name", ["netroas.toml", ".env"])
def test_an_edit_by_hand_is_never_overwritten(file, name):
    def by_hand():
        with file.with_name(name).open("a") as edited:
            edited.write("# by hand\n")

    seen = Draft(file.parent, Secrets(file.parent)).version
    with pytest.raises(EditedMeanwhileError), edit(file) as draft:  # noqa: PT012
        draft.change((), {"currency": "USD"})
        by_hand()
    with pytest.raises(EditedMeanwhileError), edit(file, seen) as draft:
        draft.change((), {"currency": "USD"})
    assert load_config(file.parent).currency == "BRL"


@given(st.text("a $'\"\\\n\r#={}é", min_size=1).filter(lambda text: text == text.strip()))
@example("x'\nNETROAS_TOKEN='y")
@example("${HOME}\\")
def test_any_secret_stays_one_value(tmp_path, value):
    secrets, file = Secrets(tmp_path), tmp_path / ".env"
    file.write_text("# mine\nexport A=1\n\nKEY='old'\nB=\"two\nlines\"")
    secrets.save({"KEY": value, "NEW": value})
    assert [secrets.find(name) for name in ("KEY", "NEW", "NETROAS_TOKEN")] == [value, value, None]
    secrets.save({"NEW": None, "KEY": "k"})
    assert file.read_text() == "# mine\nexport A=1\n\nKEY='k'\nB=\"two\nlines\"\n"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_new_variable_is_one_that_nothing_sets_or_reads(file, monkeypatch):
    secrets = Secrets(file.parent)
    file.with_name(".env").write_text("STRIPE_TOKEN_2=\nKEY=old-secret\nNETROAS_TOKEN=door")
    monkeypatch.setenv("STRIPE_TOKEN_3", "")

    def keep(value):
        with edit(file) as draft:
            draft.keep_secret(STRIPE, "token_env", value, like="STRIPE_TOKEN")
        name = load_config(file.parent).sources["stripe"].token_env
        assert secrets[name] == value
        return name

    assert keep("renewed") == "KEY"
    monkeypatch.setenv("KEY", "the environment's wins")
    # The other source reads STRIPE_TOKEN, by default.
    assert keep("second") == "STRIPE_TOKEN_4"
    file.write_text(TOML.replace('"KEY"', '"NETROAS_TOKEN"'))
    assert (keep("third"), secrets["NETROAS_TOKEN"]) == ("STRIPE_TOKEN_5", "door")


def test_a_block_with_a_table_under_it_is_changed_and_removed_whole(file):
    rule = '[[attribution.rule]]\ncampaign = """\n[a]\n"""\n[attribution.rule.when]\nsrc = "{}"\n'
    file.write_text(rule.format("one") + rule.format("two"))
    with edit(file) as draft:
        draft.change(("attribution", "rule", 1), {"when": {"sck": "three"}})
        draft.remove(("attribution", "rule", 0))
    (kept,) = load_config(file.parent).attribution.rule
    assert (kept.when, kept.campaign) == ({"sck": "three"}, "[a]\n")
