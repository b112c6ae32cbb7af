import ast
import re
from string import Formatter

import pytest

from netroas.reports.declaring import all_reports
from netroas.reports.options import FILTERS
from netroas.support.display import label
from netroas.support.errors import UsageError
from netroas.support.translation import plural, speaking
from tests import translations


def forms(texts):
    return [texts] if isinstance(texts, str) else texts


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_message_has_its_portuguese_and_no_other_has():
    needed = {message.id for message in translations.in_the_code() if message.id}
    stored = translations.read("messages")
    assert len(needed) > 500
    assert {m.id for m in stored if m.id and all(forms(m.string)) and not m.fuzzy} == needed


def test_a_translation_keeps_its_placeholders():
    for message in filter(lambda message: message.id, translations.read("messages")):
        for english, portuguese in zip(forms(message.id), forms(message.string), strict=True):
            assert placeholders(portuguese) == placeholders(english), english


def test_every_heading_has_its_portuguese():
    fields = {*FILTERS}
    for report in all_reports().values():
        fields |= {*report.columns.split(), *report.rows}
    for path in translations.SOURCE.rglob("*.*"):
        if path.suffix in (".py", ".html"):
            fields |= set(re.findall(r"""\blabel\(["'](\w+)["']\)""", path.read_text("utf-8")))
    translated = {message.id for message in translations.read("labels") if message.string}
    assert set(map(label, fields)) - translated == set()


@pytest.mark.parametrize("domain", ["messages", "labels"])
def test_the_compiled_catalogue_is_fresh(domain):
    stored = (translations.PORTUGUESE / f"{domain}.mo").read_bytes()
    assert stored == translations.compiled(translations.read(domain)), "Run scripts/translate."


def test_no_message_is_put_together_before_it_is_translated():
    built = [
        f"{path.name}:{node.lineno}"
        for path in translations.SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).split(".")[-1] in translations.KEYWORDS
        for argument in node.args
        if isinstance(argument, ast.JoinedStr)
        for part in argument.values
        if isinstance(part, ast.Constant) and re.search("[a-z]+ [a-z]+", part.value)
    ]
    assert built == []


def test_plurals_and_errors_speak_the_language_and_a_users_braces_stay_text():
    one = "{count} payment lacks an amount or a day, and counts nowhere."
    with speaking("pt-BR"):
        said = [plural(one, "unused", count).split(" sem ")[0] for count in (0, 1, 2)]
        assert said == ["0 pagamentos estão", "1 pagamento está", "2 pagamentos estão"]
        assert str(
            UsageError("{variable} must be a postgresql:// URL.", variable="{x}")
        ).startswith("{x} deve")
        assert (str(UsageError("{x}")), label("{x}")) == ("{x}", "{x}")
