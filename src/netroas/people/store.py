"""Where people are kept, and how e-mails and secrets are spelt there."""

import re
import secrets
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from hashlib import sha256
from pathlib import Path
from unicodedata import normalize

from netroas.support.callers import current_caller
from netroas.warehouse.engines.base import Statements
from netroas.warehouse.engines.sqlite import sidecar_in
from netroas.warehouse.sidecar import passes

OpenSidecar = Callable[[], AbstractContextManager[Statements]]

# A one-time link is this path, and then its secret.
LINKS = "/invitation/"
PEOPLE_FILE = "people.sqlite"
_LONGEST_EMAIL = 254


def sidecar_of_projects(folder: Path) -> OpenSidecar:
    """Of a folder of projects. A single project's people are in its own sidecar."""
    return partial(sidecar_in, folder / PEOPLE_FILE)


def as_email(text: str) -> str:
    """As it is stored. Empty if it is no e-mail."""
    email = normalize("NFKC", text).strip().lower()
    is_plain = email.isprintable() and len(email) <= _LONGEST_EMAIL
    return email if is_plain and re.fullmatch(r"[^@\s]+@[^@\s]+", email) else ""


def digest_of(secret: str) -> str:
    return sha256(secret.strip().encode(errors="replace")).hexdigest()


def issue(sidecar: Statements, kind: passes.Kind, email: str, name: str = "") -> str:
    """A new secret, which cannot be had again."""
    secret, maker = secrets.token_hex(32), current_caller().email
    passes.add(sidecar, kind, digest_of(secret), email, name=name, made_by=maker)
    return secret
