"""A source's block, from a form. A stored secret only ever goes where it was given for."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec import structs

from netroas.settings.forms import Field, FieldError, Typed, changes_in, fields_of
from netroas.settings.reading import checked_source_class, source_settings
from netroas.settings.writing import Draft
from netroas.sources import SOURCE_TYPES, source_class
from netroas.sources.base import Settings, TableSource
from netroas.sources.webhooks import WebhookSource, has_only_webhooks
from netroas.support.errors import UsageError
from netroas.support.secrets import hide
from netroas.support.translation import t

# The input that lists the credentials to do without from now on.
FORGET = "forget"
# All that signing in needs. A key's own `token_uri` could name any host.
_OF_A_KEY = ("type", "client_email", "private_key", "private_key_id")


def connectable_types() -> list[str]:
    """Not those that need a key that no form may set, such as a folder's path."""

    def needs(source_type: str) -> set[str]:
        fields = structs.fields(source_class(source_type).settings_type)
        return {field.name for field in fields if field.required} - {"type"}

    return [each for each in SOURCE_TYPES if needs(each) <= {f.key for f in source_fields(each)}]


def source_fields(source_type: str) -> list[Field]:
    kind = checked_source_class(source_type)
    fields = [field for field in fields_of(kind.settings_type) if field.key != "enabled"]
    for field in fields:
        # An ad account is chosen once the credentials are in, and webhooks alone need none.
        if field.key == "account" and (kind.lists_accounts or issubclass(kind, WebhookSource)):
            field.is_required = False
    return fields


def as_if_running(name: str, block: Mapping[str, Any]) -> Settings:
    """A paused block is hardly checked when it is read, and may still lack its account."""
    unchosen = {"account": "0"} if source_class(block["type"]).lists_accounts else {}
    return source_settings(name, {**unchosen, **block, "enabled": True})


def can_be_tried(name: str, block: Mapping[str, Any]) -> bool:
    """Not where webhooks alone feed it, nor while it lacks a key that it needs."""
    try:
        return not has_only_webhooks(as_if_running(name, block))
    except UsageError:
        return False


def add_source(
    draft: Draft, name: str, source_type: str, typed: Typed, files: Mapping[str, bytes]
) -> None:
    """Paused, so that nothing loads it before its totals are seen. Webhooks have none to see."""
    draft.change(("sources", name), {"type": source_type})
    _fill(draft, name, typed, files, is_new=True)
    if can_be_tried(name, draft.at(("sources", name))):
        draft.change(("sources", name), {"enabled": False})


def change_source(draft: Draft, name: str, typed: Typed, files: Mapping[str, bytes]) -> None:
    """One that is given its API's keys for the first time is paused, as a new one is."""
    could_be_tried = can_be_tried(name, draft.at(("sources", name)))
    _fill(draft, name, typed, files, is_new=False)
    if not could_be_tried and can_be_tried(name, draft.at(("sources", name))):
        draft.change(("sources", name), {"enabled": False})


def _fill(draft: Draft, name: str, typed: Typed, files: Mapping[str, bytes], is_new: bool) -> None:
    place, before = ("sources", name), dict(draft.at(("sources", name)))
    kind, fields = source_class(before["type"]), source_fields(before["type"])
    changes = changes_in(typed, fields, before)
    credentials = [field for field in fields if field.is_credential]
    given = {field.key: value for field in credentials if (value := _given(field, typed, files))}
    has_moved = is_new or any(key in changes for key in kind.settings_type.keys_of_host)
    if has_moved and credentials and not given and not issubclass(kind, TableSource):
        fault = t("Fill this in.") if is_new else t("Another address needs its own credentials.")
        raise FieldError(fault, max(credentials, key=lambda f: f.default is not None).key)
    dropped = {f.key for f in credentials if has_moved or f.name in typed.get(FORGET, ())}
    draft.change(place, changes | dict.fromkeys(dropped))

    def variable_like(key: str) -> str:
        return f"{before['type'].removesuffix('_ads')}_{key.removesuffix('_env')}"

    for key, value in given.items():
        if isinstance(value, bytes):
            draft.keep_file(place, key, value)
        else:
            draft.keep_secret(place, key, value, like=variable_like(key))
    # A key that is left out reads its default variable, which may hold another source's secret.
    own_defaults = set()
    with suppress(UsageError):  # a paused block may have been incomplete
        own_defaults = _defaults_read(name, before) - dropped
    if has_only_webhooks(as_if_running(name, draft.at(place))):
        # Its API was read by the default variables, and would no longer be unless they are named.
        read = (f for f in credentials if f.key in own_defaults and draft.secrets.find(f.default))
        draft.change(place, {field.key: field.default for field in read})
    for key in sorted(_defaults_read(name, draft.at(place)) - own_defaults):
        draft.name_variable(place, key, like=variable_like(key))


def _defaults_read(name: str, block: Mapping[str, Any]) -> set[str]:
    settings = structs.asdict(as_if_running(name, block))
    return {key for key in settings.keys() - block.keys() if key.endswith("_env") and settings[key]}


def _given(field: Field, typed: Typed, files: Mapping[str, bytes]) -> str | bytes | None:
    if field.kind == "secret":
        return "".join(typed.get(field.name, ())[-1:]).strip() or None
    if field.name not in files:
        return None
    try:
        key = json.loads(files[field.name])
        if key["type"] == "service_account" and key["client_email"] and hide(key["private_key"]):
            return json.dumps({part: key.get(part) for part in _OF_A_KEY}).encode()
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    fault = t("This is not a service account's key. Download one as JSON from Google Cloud.")
    raise FieldError(fault, field.key)
