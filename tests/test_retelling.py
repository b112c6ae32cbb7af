"""Messages as pages give them: with no flags, and in the reader's language though stored."""

import re
from datetime import date

import pytest

from netroas.support import page_wording
from netroas.support.retelling import retold
from netroas.support.translation import on_page, speaking, t
from tests import translations

# What only a terminal ever hears of.
TERMINAL_ONLY = ("cli/", "demo/", "pipeline/forget.py")
# Starting the server, and a tunnel to it, are all that needs a terminal.
FOR_A_TERMINAL = r"(?<!\w)--(?!host|port|bg)[a-z]|`netroas (?!start)|\{detail"


@pytest.fixture(scope="module")
def messages():
    """Each English text, with the files that say it."""
    return {
        text: [file for file, _ in message.locations]
        for message in translations.read("messages")
        for text in (message.id if message.pluralizable else [message.id])
    }


def said(text, language, /, **values):
    with speaking(language):
        return t(text, **values)


@pytest.mark.parametrize("language", ["en", "pt-BR"])
def test_no_page_names_a_flag_or_a_command(messages, language):
    shown = (
        text
        for text, files in messages.items()
        if not all(file.startswith(TERMINAL_ONLY) for file in files)
    )
    with on_page():
        worded = [said(text, language) for text in shown if text]
    assert [text for text in worded if re.search(FOR_A_TERMINAL, text)] == []


def test_no_rewording_has_outlived_its_message(messages):
    assert [old for old in page_wording._INSTEAD if not any(old in text for text in messages)] == []


@pytest.mark.parametrize(("stored_in", "read_in"), [("en", "pt-BR"), ("pt-BR", "en")])
def test_every_message_of_a_load_is_retold_as_it_would_be_said_anew(stored_in, read_in):
    wrong = []
    for message in translations.read("messages"):
        is_stored = any(file.startswith(("sources/", "pipeline/")) for file, _ in message.locations)
        if is_stored and not message.pluralizable and " " in said(message.id, stored_in):
            values = {name: f"<{name}>" for name in re.findall(r"\{(\w+)", message.id)}
            stored = said(message.id, stored_in, **values)
            with on_page(), speaking(read_in):
                if retold(stored) != t(message.id, **values):
                    wrong.append((stored, retold(stored)))
    assert not wrong, "\n".join(map(str, wrong))


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            "Google refused the refresh token in TOKEN. Check ID and SECRET. (invalid_client)",
            "Google recusou o token de atualização em TOKEN. Confira ID e SECRET. (invalid_client)",
        ),
        (
            "Meta could not be reached: no connection could be made ([Errno 111] Refused).",
            "Não foi possível acessar Meta: a conexão não foi estabelecida.",
        ),
        (
            'a.csv, row 3: column "test order" has "2026-03-01": it must be filled in.',
            'a.csv, linha 3: a coluna "test order" tem "2026-03-01": ela precisa ser preenchida.',
        ),
        ("Access to {the} total was denied", "Access to {the} total was denied"),
    ],
)
def test_messages_in_a_row_are_each_retold_and_others_words_are_left(stored, shown):
    with speaking("pt-BR"):
        assert retold(stored) == stored
        with on_page():
            assert retold(stored) == shown


def test_days_and_money_are_spelled_in_the_readers_way():
    message = "The first day, {first}, is after the last, {last}."
    assert "02/03/2026" in said(message, "pt-BR", first=date(2026, 3, 2), last=date(2026, 3, 1))
    stored = (
        "a.csv: The source meta already holds BRL 1234.50 of other spend on this file's days, from "
        "2026-03-01 to 2026-03-02 (such as the account as a whole). The file may be a filtered "
        "export, a second account or a rename. Use --replace to drop that spend, --keep to keep "
        "it, or another --source."
    )
    with on_page(), speaking("pt-BR"):
        assert retold(stored).startswith(
            "a.csv: A fonte meta já tem R$\xa01.234,50 de outros gastos nos dias deste arquivo, "
            "de 01/03/2026 a 02/03/2026 (por exemplo, a conta"
        )
