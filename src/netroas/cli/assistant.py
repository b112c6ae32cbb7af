"""The command that an AI assistant starts."""

from typing import Annotated

import typer

from netroas.cli.common import app, open_project


@app.command()
def mcp(
    customers: Annotated[bool, typer.Option("--customers", help="Also name customers.")] = False,
) -> None:
    """Serve the reports to an AI assistant on stdio, read-only."""
    open_project().mcp(customers=customers)
