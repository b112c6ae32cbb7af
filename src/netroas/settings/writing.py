"""Changing netroas.toml and the secrets that it names: whole, valid, and over nobody's edit."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from secrets import token_hex
from stat import S_IMODE

from filelock import FileLock
from msgspec import structs
from xxhash import xxh3_64_hexdigest

from netroas.settings.document import Document, Place, Table, parsed
from netroas.settings.locating import FILE_NAME
from netroas.settings.reading import checked_source_class, parse_config
from netroas.support.errors import SettingsError, UsageError
from netroas.support.files import PRIVATE, replace_file
from netroas.support.secrets import Secrets, hide
from netroas.support.translation import t

_OWN_VARIABLES = "NETROAS_"
_KEYS_FOLDER = "keys"


class EditedMeanwhileError(UsageError):
    """The files are no longer those that the person was looking at."""


class Draft(Document):
    """The files as they stand, and changes that touch neither until `save`."""

    def __init__(self, folder: Path, secrets: Secrets) -> None:
        self._folder, self.secrets = folder, secrets
        self.version = _version_of(folder)
        self._original = (folder / FILE_NAME).read_bytes().decode("utf-8-sig")
        super().__init__(self._original)
        self._variables: dict[str, str] = {}
        self._key_files: dict[str, bytes] = {}

    def keep_secret(self, place: Place, key: str, value: str, *, like: str) -> None:
        """Rewrite the variable that `key` names, if it is that key's alone. Else name a new one."""
        name = self.at(place).get(key)
        is_own = _variables_in(self.table).count(name) == 1
        if not is_own or name.startswith(_OWN_VARIABLES) or self.secrets.is_set_elsewhere(name):
            name = self.name_variable(place, key, like=like)
        self._variables[name] = hide(value)

    def name_variable(self, place: Place, key: str, *, like: str) -> str:
        """Point `key` at a variable that holds nothing, and that no other key reads."""
        named = Counter(_variables_in(self.table))
        if key not in self.at(place):  # its own default is in nobody's way
            named.subtract(filter(None, [_defaults_of(self.at(place)).get(key)]))
        taken = {*+named, *_variables_in(parsed(self._original))}
        stem = like.upper().removeprefix(_OWN_VARIABLES)
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if name not in taken and self.secrets.is_unused(name))
        self.change(place, {key: name})
        return name

    def keep_file(self, place: Place, key: str, content: bytes) -> None:
        name = f"{_KEYS_FOLDER}/{token_hex(8)}.json"
        self._key_files[name] = content
        self.change(place, {key: name})

    def save(self) -> None:
        parse_config(self.text)
        self.require(_version_of(self._folder))
        # Secrets come first and go last, so that the settings never name one that is not there.
        for name, content in self._key_files.items():
            (self._folder / _KEYS_FOLDER).mkdir(0o700, exist_ok=True)
            if not (ignored := self._folder / _KEYS_FOLDER / ".gitignore").exists():
                ignored.write_text("*\n")
            replace_file(self._folder / name, content, PRIVATE)
        if self._variables:
            self.secrets.save(self._variables)
        text = self.text.replace("\n", "\r\n") if "\r\n" in self._original else self.text
        if self.text != Document(self._original).text:
            path = self._folder / FILE_NAME
            replace_file(path, text.encode(), S_IMODE(path.stat().st_mode))
        self._drop_unused_secrets()

    def changed_keys(self) -> list[str]:
        """And variables. Never a value, since any may be a secret."""
        return [*_differing(parsed(self._original), self.table), *self._variables]

    def require(self, version: str) -> None:
        if version != self.version:
            fault = t(
                "The settings were changed after this page was opened, so nothing was saved. "
                "Look at them as they are now, and make your change again."
            )
            raise EditedMeanwhileError(fault)

    def _drop_unused_secrets(self) -> None:
        before = parsed(self._original)
        unused = {*_values_of(before, "_env")} - {*_variables_in(self.table)}
        dropped = [n for n in unused if not n.startswith(_OWN_VARIABLES) and self.secrets.find(n)]
        if dropped:
            self.secrets.save(dict.fromkeys(dropped))
        for name in {*_values_of(before, "key_file")} - {*_values_of(self.table, "key_file")}:
            if Path(name).parent == Path(_KEYS_FOLDER) and Path(name).match("[0-9a-f]" * 16 + ".*"):
                (self._folder / name).unlink(missing_ok=True)


@contextmanager
def editing(folder: Path, secrets: Secrets, version: str | None) -> Iterator[Draft]:
    """Saves on the way out. `version` is the one that the person saw; an addition needs none."""
    try:
        with FileLock(folder / ".netroas" / "settings.lock"):
            draft = Draft(folder, secrets)
            if version is not None:
                draft.require(version)
            yield draft
            draft.save()
    except OSError as error:
        raise SettingsError(
            "The settings in {folder} cannot be written: {why}.", folder=folder, why=error.strerror
        ) from None


def _version_of(folder: Path) -> str:
    """Pages carry it, so `.env` counts by when it was written, and not by what it holds."""
    secrets = folder / ".env"
    written = secrets.stat().st_mtime_ns if secrets.exists() else 0
    return xxh3_64_hexdigest((folder / FILE_NAME).read_bytes() + str(written).encode())


def _differing(before: Table, after: Table) -> Iterator[str]:
    for key in before | after:
        old, new = before.get(key, {}), after.get(key, {})
        if isinstance(old, dict) and isinstance(new, dict):
            yield from (f"{key}.{inner}" for inner in _differing(old, new))
        elif old != new:
            yield key


def _values_of(table: Table, ending: str) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _values_of(value, ending)
        elif key.endswith(ending) and isinstance(value, str):
            yield value


def _variables_in(table: Table) -> list[str]:
    """Each, as often as it is named. A source names its type's defaults by saying nothing."""
    sources = {
        name: _defaults_of(block) | block for name, block in table.get("sources", {}).items()
    }
    return list(_values_of(table | {"sources": sources}, "_env"))


def _defaults_of(block: Table) -> Table:
    if "type" not in block:
        return {}
    fields = structs.fields(checked_source_class(block["type"]).settings_type)
    return {field.name: field.default for field in fields}
