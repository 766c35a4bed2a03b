"""The backtest of every locator on one public data set, and of the posterior on two more."""

import numpy as np

import engine
from benchmarks.source.networks import DATA_DIRECTORY
from engine.source.learned.locator import LEARNED_KEY
from engine.source.locators.registry import DEFAULT_LOCATOR, LOCATORS

# The data's notes find no support for the direction of the two Stack Exchange networks.
IS_DIRECTED = {"twitter": True, "android": False, "christianity": False}


def compute_hub_source_fraction(network: engine.Network, cascades: engine.Cascades, names: list[str]) -> float:
    """Return the fraction of the cascades in which the first poster has the strictly highest out-degree."""
    cascade_degrees = (network.out_degrees[cascades.cascade(name, network).nodes] for name in names)
    return float(np.mean([degrees[0] > degrees[1:].max() for degrees in cascade_degrees]))


def main() -> None:
    for name, directed in IS_DIRECTED.items():
        directory = DATA_DIRECTORY / "cascades" / name
        network = engine.read_network(directory / "edges.csv", directed=directed)
        cascades = engine.read_cascades(directory / "cascades.csv")
        methods = [*LOCATORS, LEARNED_KEY] if name == "twitter" else [DEFAULT_LOCATOR]
        result = engine.backtest(network, cascades, methods=methods)
        hub_fraction = compute_hub_source_fraction(network, cascades, result.sizes.index.tolist())
        print(
            f"\n{name}: {result.trials.cascade_count} cascades of mean size {result.sizes.mean():.1f}, and "
            f"{result.no_first_poster} with no single first poster in the network. "
            f"Random choice: top 1 {result.chance(1):.3f}, top 5 {result.chance(5):.3f}. Doubt {result.doubt:.2f}. "
            f"First poster has the highest degree: {hub_fraction:.3f}."
        )
        print(result.trials.rows.groupby("method", sort=False)["size"].agg(["count", "mean"]).round(1))
        print(result.trials.summary().round(3).to_string(na_rep=""), result.held_out.round(3), sep="\n", flush=True)


if __name__ == "__main__":
    main()
