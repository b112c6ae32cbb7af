import ast
from pathlib import Path
from string import Formatter

import netroas
from netroas.reports.declaring import all_reports
from netroas.support.display import label
from netroas.support.translation import catalogue


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_message_and_heading_has_its_portuguese():
    messages = {
        node.args[0].value
        for path in Path(netroas.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", None) in ("t", "plural")
        and isinstance(node.args[0], ast.Constant)
    }
    headings = {
        label(field)
        for report in all_reports().values()
        for field in (*report.columns.split(), *report.rows)
    }
    assert len(messages) > 100
    assert (messages | headings) - set(catalogue("pt-BR")) == set()


def test_a_translation_keeps_its_placeholders():
    for english, portuguese in catalogue("pt-BR").items():
        if isinstance(portuguese, str):
            assert placeholders(portuguese) == placeholders(english), english
