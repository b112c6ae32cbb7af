"""Whole processes, timed, each in a fresh folder and database."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx2
import psutil

from tests.postgres import empty_database
from tests.shop import Shop

NETROAS = (sys.executable, "-m", "netroas")


class Cost(NamedTuple):
    seconds: float
    # The most that the process and its children held at once. A PostgreSQL server is not counted.
    megabytes: float


def measure(command: Sequence[object], folder: Path) -> Cost:
    with tempfile.TemporaryFile("w+") as output, ThreadPoolExecutor(1) as thread:
        started = time.perf_counter()
        process = subprocess.Popen(map(str, command), cwd=folder, stdout=output, stderr=output)
        peak = thread.submit(_peak_memory, process)
        status = process.wait()
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read()}")
    return Cost(seconds, peak.result() / 2**20)


def seconds_of(call: Callable[..., object], /, *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


@contextmanager
def serving(shop: Shop) -> Iterator[str]:
    """Gives the address of a server that is ready."""
    with shop.start("serve", "--port", 0) as server, ThreadPoolExecutor(1) as thread:
        try:
            url = re.search(r"http://[\d.:]+", server.stderr.readline())[0]
            thread.submit(server.stderr.read)  # a full pipe would stop it
            httpx2.get(f"{url}/api/v1/status", timeout=60).raise_for_status()
            yield url
        finally:
            server.terminate()


def _peak_memory(process: subprocess.Popen) -> int:
    peak = 0
    while process.returncode is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.1)  # any more often would slow what is measured
    return peak


@contextmanager
def fresh_shop(postgres: str | None) -> Iterator[Shop]:
    """On DuckDB, unless given a PostgreSQL server's URL."""
    os.environ.pop("NETROAS_DATABASE", None)
    with tempfile.TemporaryDirectory() as folder:
        if postgres is None:
            yield Shop(Path(folder))
            return
        with empty_database(postgres) as url:
            yield Shop(Path(folder), url)


def require(found: object, expected: object, what: str) -> None:
    if found != expected:
        raise SystemExit(f"{what} ended with {found}, not {expected}.")


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)


def print_columns(title: str, columns: dict[str, dict[str, str]]) -> None:
    """Each column has its cells by the name of their row."""
    names = next(iter(columns.values()))
    rows = [(name, *(cells[name] for cells in columns.values())) for name in names]
    print_table((title, *columns), rows)
