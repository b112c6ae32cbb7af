"""The portfolio of a server with many demo-sized projects, and that server's memory."""

import argparse
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

import httpx2
import psutil

from benchmarks.harness import NETROAS, print_table, require
from netroas import Project
from netroas.support import clock

CALLS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=50)
    parser.add_argument("--demo", type=Path, help="A demo that is built already.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        demo = Project(options.demo) if options.demo else Project.demo(Path(scratch, "demo"))
        profit = str(demo.report(period="30d")["total"]["profit"])
        folder = Path(scratch, "clients")
        for number in range(options.projects):
            shutil.copytree(demo.folder, folder / f"client-{number}")
        command = [*NETROAS, "serve", "--projects", folder, "--schedule", "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                found = (re.search(r"http://[\d.:]+", line) for line in server.stderr)
                with httpx2.Client(base_url=next(filter(None, found))[0], timeout=600) as client:
                    measure(client, psutil.Process(server.pid), profit, options.projects)
            finally:
                server.terminate()


def measure(client: httpx2.Client, server: psutil.Process, profit: str, count: int) -> None:
    rows = []

    def time_calls(what: str, paths: list[str]) -> httpx2.Response:
        """Each until it leaves no row for later."""
        seconds, busy_before = [], sum(server.cpu_times()[:2])
        for path in paths:
            started = time.perf_counter()
            answer = client.get(path).raise_for_status()
            while '"loading"' in answer.text or "data-busy" in answer.text:
                answer = client.get(path).raise_for_status()
            seconds.append(time.perf_counter() - started)
        busy = (sum(server.cpu_times()[:2]) - busy_before) / len(paths)
        memory = server.memory_info().rss / 2**20
        rows.append((what, f"{median(seconds):.2f}", f"{busy:.2f}", f"{memory:.0f}"))
        return answer

    api, year = "/api/v1/portfolio", clock.now().year - 1
    time_calls("starting, until /healthz answers", ["/healthz"])
    for what, calls in (("the first call after that", 1), ("later calls", CALLS)):
        answered = time_calls(what, [f"{api}?period=30d"] * calls).json()["rows"]
        found = Counter(row["profit"] or row["problem"] or row["standing"] for row in answered)
        require(found, {profit: count}, "The portfolio")
    time_calls("the page", ["/"] * CALLS)
    presets = ("today", "yesterday", "7d", "this-month", "last-month")
    time_calls("another preset period, first call", [f"{api}?period={each}" for each in presets])
    time_calls("any other days, first call", [f"{api}?from={year}-01-01&to={year + 1}-12-31"])
    time_calls(
        "each client's campaigns",
        [f"/p/client-{number}/api/v1/reports/roas" for number in range(count)],
    )
    print_table((f"{count} projects", "seconds", "CPU seconds", "server's MB after"), rows)
    print(f"Threads: {server.num_threads()}")


if __name__ == "__main__":
    main()
