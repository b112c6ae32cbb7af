"""The people who were forgotten. Only digests are stored, and these recognise them in any text."""

import re
from hashlib import sha256
from urllib.parse import quote, unquote

from netroas.records.keys import SEPARATOR
from netroas.warehouse.engines.base import Session

MASK = "[forgotten]"
# A word that may hold addresses, as a URL carries them too. Polars reads these two as well.
ESCAPE = r"\\[nrt]"
WORD = r"[\w.+'%-]+(?:@|%(?:25)*40)[\w.+'%@-]+"

_WORDS = re.compile(rf"{ESCAPE}|[\w.+'%@-]+")
_ADDRESS = re.compile(r"\w[\w.+'-]{0,100}@[\w-]+(?:\.[\w-]+)*")


def digest_of(customer: str, source: str | None) -> str:
    """An e-mail address holds across sources, and any other identifier within its own."""
    parts = ("", customer.strip().lower()) if "@" in customer else (source or "", customer.strip())
    return sha256(SEPARATOR.join(parts).encode()).hexdigest()


def pseudonym_of(customer: str, source: str | None) -> str:
    """What links a forgotten person's leads and sales. Like an address, it holds across sources."""
    return f"{digest_of(customer, source)[:32]}@"


class Forgotten:
    def __init__(self, digests: set[str]) -> None:
        self._digests = digests

    @classmethod
    def stored(cls, session: Session) -> "Forgotten":
        return cls({digest for (digest,) in session.tuples("select digest from control.forgotten")})

    def __bool__(self) -> bool:
        return bool(self._digests)

    def has(self, customer: str, source: str | None = None) -> bool:
        return digest_of(customer, source) in self._digests

    def add(self, session: Session, customer: str, source: str | None) -> bool:
        """Whether the person is new among them."""
        if is_new := not self.has(customer, source):
            session.insert("control.forgotten", digest=digest_of(customer, source))
        return is_new

    def mask(self, text: str) -> str:
        """`text` without their addresses. Only a whole one counts: ana@ is no part of mariana@."""
        return _WORDS.sub(lambda word: self._masked(word[0]), text) if self else text

    def _masked(self, word: str) -> str:
        # Redirects encode a value again.
        plain = unquote(unquote(unquote(word)))
        if "@" not in plain:
            return word
        masked = _ADDRESS.sub(lambda found: MASK if self.has(found[0]) else found[0], plain)
        if masked == plain:
            return word
        return masked if plain == word else quote(masked, safe="[]")
