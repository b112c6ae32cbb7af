"""`netroas user`: the people who may sign in."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netroas.cli import tables
from netroas.cli.common import Format, FormatOption, app, open_project, show
from netroas.support.callers import Role
from netroas.support.display import label
from netroas.support.translation import t

if TYPE_CHECKING:
    from netroas.people.users import Users

Email = Annotated[str, typer.Argument(metavar="EMAIL")]
Projects = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder of `serve --projects`.")
]
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read it from the first line.")]

group = typer.Typer(help="The people who may sign in.", no_args_is_help=True)
app.add_typer(group, name="user")


@group.command()
def add(
    email: Email,
    role: Annotated[Role, typer.Option(help="What they may do.")],
    access: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A project. Default: every one.")
    ] = None,
    password_stdin: FromStdin = False,
    projects: Projects = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Add a person. Without a password, print a one-time link at which they choose it."""
    users, password = _users(projects), _first_line() if password_stdin else None
    added = users.user_add(email, role=role, access=access or None, password=password)
    if not any(each["role"] == "admin" for each in users.user_list()["users"]):
        tables.warn(t("Everyone must now sign in, and nobody is an admin yet."))
    show(added, form, _print_way_in)


@group.command("list")
def list_(projects: Projects = None, form: FormatOption = Format.TABLE) -> None:
    """Everyone, with their role and access."""
    show(_users(projects).user_list(), form, _print_users)


@group.command()
def remove(email: Email, projects: Projects = None, form: FormatOption = Format.TABLE) -> None:
    """Remove a person, with their sessions and tokens."""
    removed = _users(projects).user_remove(email)
    show(removed, form, lambda _: print(t("{email} was removed.", email=removed["removed"])))


@group.command()
def password(
    email: Email,
    password_stdin: FromStdin = False,
    projects: Projects = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Ask for a new password, and end their sessions. An empty one gives a one-time link."""
    users = _users(projects)
    if password_stdin:
        chosen: str | None = _first_line()
    else:
        chosen = (_asked() if sys.stdin.isatty() else _first_line()) or None
    show(users.user_password(email, chosen), form, _print_way_in)


@group.command()
def token(email: Email, projects: Projects = None, form: FormatOption = Format.TABLE) -> None:
    """Print a new Bearer token with a person's rights, once."""
    show(_users(projects).user_token(email), form, lambda made: print(made["token"]))


def _users(projects: Path | None) -> "Users":
    from netroas.project import Project

    return open_project() if projects is None else Project.users_of(projects)


def _first_line() -> str:
    return sys.stdin.readline().rstrip("\r\n")


def _asked() -> str:
    question, again = t("New password (leave it empty for a link)"), t("The same again")
    return str(
        typer.prompt(
            question, "", hide_input=True, confirmation_prompt=again, show_default=False, err=True
        )
    )


def _print_way_in(person: dict[str, Any]) -> None:
    if person["link"]:
        print(t("Send {email} this, after the dashboard's address:", email=person["email"]))
        print(person["link"], t("It works once, and for a week."), sep="\n")
    else:
        print(t("{email} can sign in.", email=person["email"]))


def _print_users(result: dict[str, Any]) -> None:
    rows = [
        user | {"role": label(user["role"]), "access": user["access"] or t("Every project")}
        for user in result["users"]
    ]
    if rows:
        tables.table(rows, ("email", "role", "access", "has_password", "sessions", "tokens"))
    else:
        print(t("Nobody has been added."))
