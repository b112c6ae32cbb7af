"""Did this campaign make money? Ad spend joined with what the payment gateways really kept.

The names in `__all__` and `netroas.airflow.build_dags` are public. All else is internal.
"""

from typing import TYPE_CHECKING

from netroas.support.errors import NetroasError, UsageError

if TYPE_CHECKING:
    from netroas.project import Project

__all__ = ["NetroasError", "Project", "UsageError"]


def __getattr__(name: str) -> object:
    # On first use, so that `netroas --help` imports next to nothing.
    if name == "Project":
        from netroas.project import Project

        return Project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
