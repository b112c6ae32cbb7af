"""Passwords, as argon2 hashes. Each call takes 64 MB for a moment."""

from typing import TYPE_CHECKING
from unicodedata import normalize

from netroas.support.errors import UsageError

if TYPE_CHECKING:
    from argon2 import PasswordHasher

SHORTEST = 8


def hashed(password: str) -> str:
    if len(password.strip()) < SHORTEST:
        raise UsageError("A password needs at least {count} characters.", count=SHORTEST)
    return _hasher().hash(_encoded(password))


def is_right(password: str, password_hash: str | None) -> bool:
    """Takes as long where there is no hash, so the time does not tell who has an account."""
    from argon2.exceptions import InvalidHashError, VerificationError

    if password_hash is None:
        _hasher().hash(_encoded(password))
        return False
    try:
        return _hasher().verify(password_hash, _encoded(password))
    except (VerificationError, InvalidHashError):
        return False


def _hasher() -> "PasswordHasher":
    # Here, so that other commands do not wait for it.
    from argon2 import PasswordHasher

    return PasswordHasher()


def _encoded(password: str) -> bytes:
    """Keyboards differ in how they send an accent."""
    return normalize("NFKC", password).encode(errors="replace")
