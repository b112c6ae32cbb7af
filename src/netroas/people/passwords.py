"""Passwords, as argon2 hashes. Each call takes 64 MB for a moment."""

from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from netroas.support.errors import UsageError

SHORTEST = 8

_hasher = PasswordHasher()


def hashed(password: str) -> str:
    if len(password.strip()) < SHORTEST:
        raise UsageError("A password needs at least {count} characters.", count=SHORTEST)
    return _hasher.hash(_encoded(password))


def is_right(password: str, password_hash: str | None) -> bool:
    """Takes as long where there is no hash, so the time does not tell who has an account."""
    if password_hash is None:
        _hasher.hash(_encoded(password))
        return False
    try:
        return _hasher.verify(password_hash, _encoded(password))
    except (VerificationError, InvalidHashError):
        return False


def _encoded(password: str) -> bytes:
    """Keyboards differ in how they send an accent."""
    return normalize("NFKC", password).encode(errors="replace")
