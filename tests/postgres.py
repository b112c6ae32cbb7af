"""A throwaway PostgreSQL on loopback, and a PgBouncer before it."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg

from tests.unattended.waiting import until

_HOMES = (
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgres*/bin",
    "usr/sbin",
)
_USER = "postgres" if os.geteuid() == 0 else None  # the servers refuse to run as root
NOT_DURABLE = "-c fsync=off -c synchronous_commit=off -c full_page_writes=off"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name):
    homes = [str(path) for home in _HOMES for path in sorted(Path("/").glob(home), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join([*homes, os.environ["PATH"]]))
    if not found:
        raise RuntimeError(f"{name} is not installed. scripts/test installs it, or says how.")
    return found


@contextmanager
def throwaway_postgres(settings=NOT_DURABLE):
    """Gives the server's URL, to which a database's name is appended."""
    with tempfile.TemporaryDirectory(prefix="netroas-pg-") as folder:
        if _USER:
            shutil.chown(folder, _USER)

        def run(name, *arguments):
            command = [program(name), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=_USER, cwd=folder, check=True, stdout=subprocess.DEVNULL)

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
        # With nothing synced, copying the files is quicker than logging each page.
        template = f"{like.removeprefix(server)} strategy file_copy" if like else "default"
        connection.execute(f"create database {name} template {template}")
        try:
            yield server + name
        finally:
            connection.execute(f"drop database {name} with (force)")


@contextmanager
def pgbouncer(database, **settings):
    """Gives the URL of that database through a new PgBouncer."""
    server, port = urlsplit(database), free_port()
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "auth_type": "any"}
    with tempfile.NamedTemporaryFile("w", suffix=".ini") as file:
        file.write(f"[databases]\n* = host=127.0.0.1 port={server.port} user=postgres\n")
        file.write("[pgbouncer]\nunix_socket_dir =\n")
        file.writelines(f"{key} = {value}\n" for key, value in settings.items())
        file.flush()
        Path(file.name).chmod(0o644)
        with subprocess.Popen([program("pgbouncer"), "-q", file.name], user=_USER) as process:
            try:
                until(lambda: _is_listening(port))
                yield database.replace(f":{server.port}/", f":{port}/")
            finally:
                process.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
