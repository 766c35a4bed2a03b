"""The cascade sizes of fitted models, compared with real held-out cascades, and the unexplained adoptions.

One split of a few hundred heavy-tailed cascades is noisy, so the size ratio is also reported for ten splits.
"""

import numpy as np

import engine
from benchmarks.whatif.networks import DATA_DIRECTORY, print_header, print_row
from engine.arrays import IntArray

_IS_DIRECTED_BY_DATASET = {"twitter": True, "android": False, "christianity": False}
_MODELS = (engine.IndependentCascade(), engine.LinearThreshold(), engine.SI())
_SPLIT_COUNT = 10
_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9, 0.99)


def main() -> None:
    print_header("Set", "Model", "Strength", "Simulated / real mean", f"In {_SPLIT_COUNT} splits", "Within 1.5x")
    ic_fits = {}
    for name, directed in _IS_DIRECTED_BY_DATASET.items():
        directory = DATA_DIRECTORY / "cascades" / name
        network = engine.read_network(directory / "edges.csv", directed=directed)
        cascades = engine.read_cascades(directory / "cascades.csv")
        for model in _MODELS:
            fits = [engine.fit_strength(network, model, cascades, rng=seed, workers=1) for seed in range(_SPLIT_COUNT)]
            print_row(name, model.title, *_format_ratios(fits))
            if model is _MODELS[0]:
                ic_fits[name] = fits[0]

    print_header("Set", "Sizes under IC", "Mean", *(f"{quantile:.0%}" for quantile in _QUANTILES))
    for name, fit in ic_fits.items():
        print_row(name, f"{len(fit.held_out_sizes)} real", *_format_distribution(fit.held_out_sizes))
        print_row(name, "simulated", *_format_distribution(fit.simulated_sizes))

    print_header("Set", "Unexplained", "With adopters permuted", "Background adoptions per cascade")
    for name, fit in ic_fits.items():
        print_row(name, f"{fit.unexplained:.0%}", f"{fit.unexplained_by_chance:.0%}", f"{fit.background_rate:.1f}")


def _format_ratios(fits: list[engine.StrengthFit]) -> list[str]:
    ratios = np.array([fit.ratio for fit in fits])
    close_count = (np.abs(np.log(ratios)) < np.log(1.5)).sum()
    return [
        f"{fits[0].strength:.3g}",
        f"{ratios[0]:.2f}",
        f"{ratios.min():.2f} to {ratios.max():.2f}",
        f"{close_count} of {len(fits)}",
    ]


def _format_distribution(sizes: IntArray) -> list[str]:
    return [f"{sizes.mean():.1f}", *(f"{size:.0f}" for size in np.quantile(sizes, _QUANTILES))]


if __name__ == "__main__":
    main()
