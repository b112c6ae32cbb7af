"""How good is `report forecast`? Measured on simulated shops, through the real pipeline.

    python -m benchmarks.forecast_accuracy [--seeds 20] [--times events] [SHOP...]
    python -m benchmarks.forecast_accuracy --verdicts [--seeds 20] [--first-seed 3000]

Each shop is exported as one payments file on its last day. The forecast of the last seven days
is then compared with what the simulator knows became of them. With --verdicts, the shops
also advertise, and each `cut` is compared with what the campaign truly left.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.forecast.advertisers import ADVERTISERS, count_cuts
from tests.forecast.simulator import SHOPS
from tests.forecast.trials import Score, trial
from tests.shop import Shop

HEADINGS = (
    *("Shop", "Total: as it stood", "Total: forecast", "Total: bias", "Total: covered"),
    *("Campaigns: as they stood", "Campaigns: forecast", "Campaigns: covered"),
)
CUT_HEADINGS = ("Shop", "Wrong cuts, unguarded", "Wrong cuts", "Losers still cut")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shops", nargs="*", metavar="SHOP", help=f"any of: {'; '.join(SHOPS)}")
    parser.add_argument("--seeds", type=int, default=20, help="how many of each shop")
    parser.add_argument(
        "--times", default="events", choices=("events", "updated", "both", "versions", "none")
    )
    parser.add_argument("--verdicts", action="store_true", help="measure the cuts instead")
    parser.add_argument("--first-seed", type=int, default=3000, help="of --verdicts")
    options = parser.parse_args()
    if options.verdicts:
        measure_cuts(range(options.first_seed, options.first_seed + options.seeds))
        return
    print(line(HEADINGS), line(["---"] * len(HEADINGS)), sep="\n")
    scores = []
    for name in options.shops or SHOPS:
        campaigns, totals = Score(), Score()
        for seed in range(options.seeds):
            with TemporaryDirectory() as folder:
                own_seed = [list(SHOPS).index(name), seed]
                trial(Shop(Path(folder)), SHOPS[name], own_seed, campaigns, totals, options.times)
        scores.append(figures(totals, campaigns))
        print(line([name, *(f"{figure:.1%}" for figure in scores[-1])]), flush=True)
    print(line(["**Mean**", *(f"{sum(own) / len(own):.1%}" for own in zip(*scores, strict=True))]))


def measure_cuts(seeds: range) -> None:
    print(line(CUT_HEADINGS), line(["---"] * len(CUT_HEADINGS)), sep="\n")
    overall = Counter()
    for number, (name, trouble) in enumerate(ADVERTISERS.items()):
        counts = Counter()
        for seed in seeds:
            with TemporaryDirectory() as folder:
                counts += count_cuts(Shop(Path(folder)), trouble, [number, seed])
        overall += counts
        print(line([name, *cut_figures(counts)]), flush=True)
    print(line(["**All**", *cut_figures(overall)]))


def cut_figures(counts: Counter) -> list[str]:
    winners, losers = counts["unguarded winners"], counts["unguarded losers"]
    shares = (
        (winners, winners + losers),
        (counts["winners"], counts["winners"] + counts["losers"]),
        (counts["losers"], losers),
    )
    return [f"{part / max(whole, 1):.1%} ({part} of {whole})" for part, whole in shares]


def figures(totals: Score, campaigns: Score) -> list[float]:
    """Errors are shares of the final net revenue."""
    return [
        *(error / totals.outcome for error in (totals.naive_error, totals.error, totals.bias)),
        totals.coverage,
        *(error / campaigns.outcome for error in (campaigns.naive_error, campaigns.error)),
        campaigns.coverage,
    ]


def line(cells) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
