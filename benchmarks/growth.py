"""How long each of `paths.py` takes with ten times the payments, and with ten times the ads."""

import argparse

from benchmarks.harness import fresh_shop, print_columns, print_table, seconds_of
from benchmarks.paths import Size, all_paths, require_every_command
from tests.postgres import throwaway_postgres

WORST = 4
# The ratio of one call that stays shorter than this is mostly noise.
NOTABLE_SECONDS = 0.5
# What a process remembers, it remembers until the latest commit is another.
ANOTHER_COMMIT = """
    update control.commits set committed_at = committed_at + interval '1 microsecond'
    where id = (select max(id) from control.commits)
"""
Seconds = dict[str, float]


def measured(postgres: str | None, size: Size) -> Seconds:
    seconds = {}
    with fresh_shop(postgres) as shop:
        for label, call in all_paths(shop, size):
            seconds[label] = seconds_of(call)
            with shop.session(write=True) as session:
                session.run(ANOTHER_COMMIT)
    return seconds


def worst(base: Seconds, grown: Seconds) -> str:
    notable = (label for label in base if grown[label] > NOTABLE_SECONDS)
    ratios = {label: grown[label] / base[label] for label in notable}
    labels = sorted(ratios, key=ratios.get, reverse=True)[:WORST]
    return ", ".join(f"{label} {ratios[label]:.1f}× ({grown[label]:.1f} s)" for label in labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--payments", type=int, default=10_000)
    parser.add_argument("--ads", type=int, default=100)
    parser.add_argument("--engines", nargs="+", default=["DuckDB", "PostgreSQL"])
    options = parser.parse_args()
    size, columns, summary = Size(options.payments, options.ads), {}, []
    with throwaway_postgres(settings="") as postgres:
        # This imports the code and compiles the templates, which would flatter a ratio.
        require_every_command(labels := list(measured(postgres, Size(2000, 20))))
        for engine in options.engines:
            server = postgres if engine == "PostgreSQL" else None
            base = measured(server, size)
            columns[engine] = {label: f"{base[label] * 1000:,.0f} ms" for label in base}
            for what, number in size._asdict().items():
                grown = measured(server, size._replace(**{what: number * 10}))
                ratios = {label: f"{grown[label] / base[label]:.1f}×" for label in base}
                columns[f"{engine}, 10× {what}"] = ratios
                summary.append((engine, what, worst(base, grown)))
    print_columns(f"at {size.payments:,} payments and {size.ads} ads", columns)
    title = f"the worst of {len(labels)} paths, if over {NOTABLE_SECONDS} s"
    print_table(("engine", "10× the", title), summary)


if __name__ == "__main__":
    main()
