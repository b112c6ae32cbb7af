"""One request to a settings page: what was sent, and a form that is shown again if it fails."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from msgspec import Struct, field

from netroas.settings.document import Table
from netroas.settings.forms import Field, FieldError, Typed, changes_in
from netroas.settings.writing import Draft, EditedMeanwhileError
from netroas.support.errors import UsageError
from netroas.support.secrets import mask
from netroas.web.pages.request import CurrentPage
from netroas.web.pages.settings import wording
from netroas.web.urls import redirect

SHOW_AND_SAVE = ["GET", "POST"]
# By key: the only choices with their names, or a list of suggestions.
Options = Mapping[str, Mapping[str, str] | list[str]]


class Sent(Struct):
    typed: dict[str, list[str]] = {}
    files: dict[str, bytes] = {}

    def __getitem__(self, name: str) -> str:
        return self.typed.get(name, [""])[-1].strip()


class Form(Struct):
    fields: Sequence[Field]
    table: Table = {}
    options: Options = {}
    # Whose words its fields have, where a key means several things.
    topic: str = ""
    typed: Typed = field(default_factory=dict)
    # By key. The whole form's is under "".
    faults: dict[str, str] = {}

    def texts(self, field: Field) -> Sequence[str]:
        return [] if field.is_private else self.typed.get(field.name, field.shown(self.table))

    def changes(self) -> dict[str, Any]:
        return changes_in(self.typed, self.fields, self.table)

    def note(self, error: UsageError) -> None:
        """The models' messages name a key, and so go beside its field."""
        message = re.sub(r"^(sources\.[^:]+: )?(\w+: )*", "", mask(str(error)))
        keys = {field.key for field in self.fields}
        named = (word for word in re.findall(r"\w+", str(error)) if word in keys)
        key = error.key if isinstance(error, FieldError) else next(named, "")
        self.faults[key] = str(error) if isinstance(error, FieldError) else message


async def _sent(request: Request) -> Sent:
    sent = Sent()
    for name, value in (await request.form()).multi_items():
        if isinstance(value, str):
            sent.typed.setdefault(name, []).append(value)
        elif value.filename:
            sent.files[name] = await value.read()
    return sent


class Editor:
    def __init__(self, page: CurrentPage, sent: Annotated[Sent, Depends(_sent)]) -> None:
        self.page, self.sent = page, sent
        self.admin = page.project
        self.saved = self.admin.saved()
        self._code = 200

    @cached_property
    def source_names(self) -> dict[str, str]:
        return {source["name"]: source["name"] for source in self.admin.status()["sources"]}

    def submits(self, form: Form, act: Callable[[], object]) -> bool:
        """Whether the form was sent, and `act` took it. If it did not, the form says why."""
        if self.page.request.method != "POST":
            return False
        form.typed = self.sent.typed
        try:
            act()
        except EditedMeanwhileError as error:
            # Sending the same values again would undo the other edit.
            form.typed, form.faults[""], self._code = {}, str(error), 409
        except UsageError as error:
            form.note(error)
            self._code = 400
        return not form.faults

    def saves(self, form: Form, edit: Callable[[Draft], object], *, adds: bool = False) -> bool:
        """As `submits`, for an edit of the settings. One that only `adds` can overwrite nothing."""

        def act() -> None:
            with self.admin.editing(None if adds else self.sent["version"]) as draft:
                edit(draft)

        return self.submits(form, act)

    def render(self, template: str, /, **context: Any) -> Response:
        context |= {"version": self.saved.version, "words": wording}
        return self.page.render(f"settings/{template}", self._code, **context)


CurrentEditor = Annotated[Editor, Depends()]


def saved(path: str) -> Response:
    return redirect(path, saved=1)
