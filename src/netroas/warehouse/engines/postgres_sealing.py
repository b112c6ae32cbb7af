"""A URL that says all there is to say of a connection.

libpq fills in whatever one leaves out from the environment, ~/.pgpass, service files and the
process's own identity. None of those is a sealed project's.
"""

from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from netroas.support.errors import SettingsError
from netroas.support.secrets import SealedSecrets, hide

_NO_FILE = "/dev/null/none"
_REQUIRED = ("host", "user", "dbname")
_DEFAULTS = {
    "hostaddr": "",
    "port": "5432",
    "password": "",
    "options": "",
    "sslmode": "prefer",
    "sslcert": _NO_FILE,
    "sslkey": _NO_FILE,
}
_FORCED = {"passfile": _NO_FILE, "gssencmode": "disable", "require_auth": "!gss,!sspi"}
_FILES = ("sslcert", "sslkey", "sslrootcert", "sslcrl")
_HARMLESS = (
    *("sslpassword", "sslnegotiation", "sslsni", "channel_binding", "target_session_attrs"),
    *("connect_timeout", "application_name"),
)


def sealed_url(url: str, secrets: SealedSecrets) -> str:
    given = parts_of(url)
    hide(given.get("password", ""))
    # A socket signs in whoever runs the process.
    has_socket = any(host[:1] in "/@" for host in given.get("host", "").split(","))
    if has_socket or not all(map(given.get, _REQUIRED)):
        raise SettingsError(
            "On a server of many projects, a database's URL names its user, its database and a "
            "host that is no socket: postgresql://USER:PASSWORD@HOST/DATABASE"
        )
    for key in given.keys() - {*_REQUIRED, *_DEFAULTS, *_FILES, *_HARMLESS}:
        raise SettingsError(
            "On a server of many projects, a database's URL cannot set {key}.", key=key
        )
    for key in given.keys() & _FILES:
        if (key, given[key]) != ("sslrootcert", "system"):
            # An empty one would stand for the file in the home folder.
            given[key] = str(secrets.reachable(secrets.folder / given[key]))
    if given.get("sslrootcert") == "system":
        given.setdefault("sslmode", "verify-full")  # as libpq does
    return f"postgresql://?{urlencode(_DEFAULTS | given | _FORCED, safe='', quote_via=quote)}"


def parts_of(url: str) -> dict[str, str]:
    """As libpq reads them."""
    try:
        return {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except psycopg.Error:
        raise ValueError from None
