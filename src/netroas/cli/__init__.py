"""The `netroas` command: a thin front end to `Project`. Commands import only what they use."""

import argparse
import sys
import traceback

from netroas.cli import demo, history, inspecting, loading, serving, starting
from netroas.cli.common import app
from netroas.support.errors import NetroasError, UsageError
from netroas.support.secrets import mask

__all__ = ["demo", "history", "inspecting", "loading", "main", "serving", "starting"]


def main() -> None:
    # The options of every command may stand before its name or after it.
    shared = argparse.ArgumentParser("netroas", add_help=False, allow_abbrev=False)
    shared.add_argument("--project")
    shared.add_argument("--debug", action="store_true")
    options, arguments = shared.parse_known_args()
    if options.project is not None:
        arguments = ["--project", options.project, *arguments]
    try:
        app(["--debug"] * options.debug + arguments, prog_name="netroas")
    except Exception as error:
        if options.debug:
            print(mask(traceback.format_exc()), file=sys.stderr)
        is_expected = isinstance(error, NetroasError | OSError)
        message = str(error) if is_expected else f"{error!r}. Run again with --debug for details."
        print(f"Error: {mask(message)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
