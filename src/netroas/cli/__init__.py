"""The `netroas` command: a thin front end to `Project`. Commands import only what they use."""

import argparse
import atexit
import gc
import getpass
import logging
import sys
import traceback

from netroas.cli import (
    alerting,
    assistant,
    demo,
    finance,
    history,
    inspecting,
    loading,
    starting,
    users,
)
from netroas.cli.common import app, invocation, system_language
from netroas.cli.tables import warn
from netroas.settings.locating import language_of, project_folder
from netroas.support.callers import Caller, acting
from netroas.support.errors import NetroasError, UsageError
from netroas.support.secrets import mask
from netroas.support.translation import t

__all__ = [
    "alerting",
    "assistant",
    "demo",
    "finance",
    "history",
    "inspecting",
    "loading",
    "main",
    "starting",
    "users",
]


def main() -> None:
    gc.set_threshold(20_000)  # importing makes many objects, and next to no garbage
    atexit.register(gc.freeze)  # or leaving spends a tenth of a second collecting the libraries
    # The options of every command may stand before its name or after it.
    shared = argparse.ArgumentParser("netroas", add_help=False, allow_abbrev=False)
    shared.add_argument("--project")
    shared.add_argument("--debug", action="store_true")
    options, arguments = shared.parse_known_args()
    logger = logging.getLogger("netroas")
    logger.setLevel(logging.DEBUG if options.debug else logging.INFO)
    logger.handlers = [logging.StreamHandler()]
    with invocation, acting(_whoever_typed()):
        invocation.project = options.project
        invocation.speak(system_language())
        try:
            invocation.speak(language_of(project_folder(options.project)))
            app(arguments, prog_name="netroas")
        except Exception as error:
            if options.debug:
                print(mask(traceback.format_exc()), file=sys.stderr)
            unexpected = t("{error!r}. Run again with --debug for details.", error=error)
            is_expected = isinstance(error, NetroasError | OSError)
            warn(mask(str(error) if is_expected else unexpected), is_error=True)
            sys.exit(2 if isinstance(error, UsageError) else 1)


def _whoever_typed() -> Caller:
    try:
        return Caller(role="admin", via="command", alias=getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        return Caller(role="admin", via="command")
