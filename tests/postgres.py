"""A throwaway PostgreSQL on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import psycopg

_HOMES = (
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgres*/bin",
)
NOT_DURABLE = "-c fsync=off -c synchronous_commit=off -c full_page_writes=off"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name):
    homes = [str(path) for home in _HOMES for path in sorted(Path("/").glob(home), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join([*homes, os.environ["PATH"]]))
    if not found:
        raise RuntimeError("PostgreSQL is not installed. scripts/test installs it, or says how.")
    return found


@contextmanager
def throwaway_postgres(settings=NOT_DURABLE):
    """Gives the server's URL, to which a database's name is appended."""
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory(prefix="netroas-pg-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(name, *arguments):
            command = [program(name), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} {settings}"
        run("pg_ctl", "-o", options, "-l", f"{folder}/log", "-w", "start")
        try:
            yield f"postgresql://postgres:not-asked-for@127.0.0.1:{port}/"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def empty_database(server, like=None):
    """Gives the URL of a new database, or of a copy of the one at `like`, and then drops it."""
    name = f"shop_{uuid4().hex}"
    with psycopg.connect(f"{server}postgres", autocommit=True) as connection:
        template = like.removeprefix(server) if like else "default"
        connection.execute(f"create database {name} template {template}")
        try:
            yield server + name
        finally:
            connection.execute(f"drop database {name} with (force)")
