"""`/metrics`: the sources' health and the server's answers, for Prometheus."""

from typing import Any, get_args

from prometheus_client import CollectorRegistry, Gauge, Histogram, generate_latest

from netroas.reports.health.sources import State


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Histogram(
            "netroas_http_request_seconds",
            "How long answers took.",
            ("route", "status"),
            buckets=(0.05, 0.1, 0.25, 1, 5, 30),
            registry=self._registry,
        )

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).observe(seconds)

    def exposition(self, status: dict[str, Any]) -> bytes:
        # Made afresh, so that a source that is gone leaves no series behind.
        health = CollectorRegistry()

        def gauge(name: str, text: str, *labels: str) -> Gauge:
            return Gauge(f"netroas_{name}", text, labels, registry=health)

        gauge("ok", "1 if `netroas status` is ok.").set(status["ok"])
        states = gauge("source_state", "1 for the state that a source is in.", "source", "state")
        watermarks = gauge("source_watermark_timestamp_seconds", "How far it has read.", "source")
        starts = gauge("source_last_run_timestamp_seconds", "When its last run began.", "source")
        rows = gauge("source_last_run_rows", "The rows of its last run.", "source", "outcome")
        for source in status["sources"]:
            name, run = source["name"], source["last_run"]
            for state in get_args(State):
                states.labels(name, state).set(state == source["state"])
            if source["watermark"]:
                watermarks.labels(name).set(source["watermark"].timestamp())
            if run:
                starts.labels(name).set(run["started_at"].timestamp())
                for outcome in ("read", "written", "rejected"):
                    rows.labels(name, outcome).set(run[f"rows_{outcome}"])
        return generate_latest(health) + generate_latest(self._registry)
