"""Who may do what. The gate finds who is asking, and each route declares whom it answers."""

from netroas.web.access.gate import Gate, gate_of, require_safe_host
from netroas.web.access.requests import (
    SIGN_IN,
    UPLOADS,
    caller_of,
    is_for_programs,
    is_local,
    is_loopback,
)
from netroas.web.access.rules import ADMIN, DECLARED, EDITOR, OWNER, PUBLIC, VIEWER, require_ruled

__all__ = [
    "ADMIN",
    "DECLARED",
    "EDITOR",
    "OWNER",
    "PUBLIC",
    "SIGN_IN",
    "UPLOADS",
    "VIEWER",
    "Gate",
    "caller_of",
    "gate_of",
    "is_for_programs",
    "is_local",
    "is_loopback",
    "require_ruled",
    "require_safe_host",
]
