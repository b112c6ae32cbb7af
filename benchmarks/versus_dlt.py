"""netroas beside dlt, on the same payments: a first load, then again with 1% changed."""

import argparse
import tempfile
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from statistics import median

import duckdb
import psycopg

from benchmarks import payments
from benchmarks.gateway import Gateway
from benchmarks.harness import NETROAS, Cost, fresh_shop, measure, print_table, require
from benchmarks.scale import COSTS
from tests.postgres import throwaway_postgres
from tests.shop import Shop

PEER = Path(__file__).with_name("peer.py").resolve()
CONTESTANTS = {"CSV": ("netroas", "dicts", "arrow", "floor"), "API": ("netroas", "dicts")}
NAMES = {"dicts": "dlt, fed dicts", "arrow": "dlt, fed Arrow", "floor": "bulk load alone"}
_PEER_TOTALS = {
    "CSV": "select count(*), sum(amount) filter (where status = 'paid') from loaded.payments",
    "API": "select count(*), sum(transaction_amount) filter (where status = 'approved') "
    "from loaded.payments",
}


class Race:
    def __init__(self, rows: int, folder: Path, gateways: list[Gateway], python: Path) -> None:
        self.rows, self.gateways, self.python = rows, gateways, python
        self.files = [folder / "first.csv", folder / "changed.csv"]
        self.totals = [
            payments.write_csv(path, rows, is_changed=bool(turn))
            for turn, path in enumerate(self.files)
        ]

    def open_gateways(self) -> None:
        first = payments.payments(self.rows)
        self.gateways[0].serve(first)
        self.gateways[1].serve(payments.with_changes(first))

    def run(self, shop: Shop, origin: str, contestant: str) -> list[Cost]:
        costs = []
        for turn, total in enumerate(self.totals):
            load = self._netroas if contestant == "netroas" else self._peer
            cost, found = load(shop, origin, contestant, turn)
            require(found, (self.rows, total), f"{contestant} from {origin}")
            costs.append(cost)
        return costs

    def _netroas(self, shop: Shop, origin: str, _: str, turn: int) -> tuple[Cost, object]:
        since = payments.START.date()
        command: list[object] = ["import", self.files[turn]]
        shop.configure(COSTS)
        if origin == "API":
            url = self.gateways[turn].url
            shop.add_source("api", type="mercado_pago", base_url=url, since=since)
            shop.keep_secrets(MP_TOKEN="benchmark-token")
            # Every page again, as dlt is asked to: an ordinary sync would read only the last days.
            command = ["sync", "--since", since]
        cost = measure([*NETROAS, *command], shop.folder)
        return cost, shop.sql("select count(*), sum(net_revenue) from gold.sales")[0]

    def _peer(self, shop: Shop, origin: str, feed: str, turn: int) -> tuple[Cost, object]:
        database = shop.database or str(shop.folder / "peer.duckdb")
        data = self.gateways[turn].url if origin == "API" else self.files[turn]
        cost = measure([self.python, PEER, feed, data, database], shop.folder)
        with (psycopg if shop.database else duckdb).connect(database) as connection:
            count, total = connection.execute(_PEER_TOTALS[origin]).fetchall()[0]
        return cost, (count, Decimal(total))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", type=Path, required=True, help="a Python that has dlt")
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--origins", nargs="+", choices=CONTESTANTS, default=[*CONTESTANTS])
    parser.add_argument("--peers", nargs="+", choices=NAMES, default=[*NAMES])
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        throwaway_postgres(settings="") as postgres,
        Gateway() as first,
        Gateway() as changed,
    ):
        race = Race(options.rows, Path(folder), [first, changed], options.python.absolute())
        if "API" in options.origins:
            race.open_gateways()
        heats = [
            (origin, contestant)
            for origin in options.origins
            for contestant in CONTESTANTS[origin]
            if contestant in ("netroas", *options.peers)
        ]
        for engine, server in (("DuckDB", None), ("PostgreSQL", postgres)):
            costs = defaultdict(list)
            for _ in range(options.rounds):
                for origin, contestant in heats:
                    with fresh_shop(server) as shop:
                        costs[origin, contestant].append(race.run(shop, origin, contestant))
            report(engine, costs)


def report(engine: str, costs: dict[tuple[str, str], list[list[Cost]]]) -> None:
    def seconds(origin: str, contestant: str, turn: int) -> float:
        return median(run[turn].seconds for run in costs[origin, contestant])

    rows = []
    for (origin, contestant), runs in costs.items():
        row = [origin, NAMES.get(contestant, contestant)]
        for turn in (0, 1):
            own = seconds(origin, contestant, turn)
            row += [f"{own:.1f} s", f"{own / seconds(origin, 'netroas', turn):.1f}×"]
        rows.append([*row, f"{max(cost.megabytes for run in runs for cost in run):.0f} MB"])
    header = (engine, "loader", "first load", "÷ netroas", "1% changed", "÷ netroas", "peak memory")
    print_table(header, rows)


if __name__ == "__main__":
    main()
