"""Accuracy metrics of locators on cascades whose source is known."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from engine.data.network import Network
from engine.errors import InputError
from engine.parameters import validate_choice
from engine.source.estimate import DEFAULT_LEVEL, SourceEstimate
from engine.source.evaluation.hops import compute_hop_distance

TOP_RANKS = (1, 5)
_CALIBRATION_PERCENTAGES = (*range(10, 100, 10), 95, 99)
_CONFIDENCE_LEVEL = math.erf(1.96 / math.sqrt(2))  # 95%, with the conventional z = 1.96


@dataclass(frozen=True, eq=False)
class LocatorEvaluation:
    """The results of locators on cascades with a known source, as returned by `evaluate_locators`.

    Attributes
    ----------
    rows : DataFrame
        One row per `cascade` and `method`. `rank` is the 1-based rank of the source, and `hops` its distance from the
        top-ranked node; either may be infinite. `level` is the total probability of the nodes that rank above the
        source, and `set_size` the size of the 90% credible set; both are NaN for a method without probabilities.
    assumption : str
        The conditions under which the first method was run.
    """

    rows: pd.DataFrame
    assumption: str = ""

    @property
    def cascade_count(self) -> int:
        """The number of cascades."""
        return int(self.rows["cascade"].nunique())

    @property
    def probabilistic_methods(self) -> list[str]:
        """The keys of the evaluated methods that give probabilities."""
        return self.rows.loc[self.rows["set_size"].notna(), "method"].unique().tolist()

    def summary(self) -> pd.DataFrame:
        """Return the metrics by method.

        Returns
        -------
        DataFrame
            `top_1` and `top_5`, each with the `_low` and `_high` ends of its 95% interval; the mean `hops`; and the
            `coverage` and mean `set_size` of the 90% credible sets.
        """
        metrics = {method: _summarize_method(rows) for method, rows in self.rows.groupby("method", sort=False)}
        return pd.DataFrame.from_dict(metrics, orient="index").rename_axis("method")

    def within_hops(self) -> pd.DataFrame:
        """Return the cumulative distribution of the distance error (Figure 1 of Zang et al.).

        Returns
        -------
        DataFrame
            The fraction of top-ranked nodes within each distance of the source, with one column per method.
        """
        distances = self.rows["hops"]
        max_distance = int(distances[np.isfinite(distances)].to_numpy().max(initial=1))
        fractions = {
            distance: (distances <= distance).groupby(self.rows["method"], sort=False).mean()
            for distance in range(max_distance + 1)
        }
        return pd.DataFrame(fractions).T.rename_axis("hops")

    def calibration(self, method: str | None = None) -> pd.Series:
        """Return the empirical coverage of the credible sets.

        Parameters
        ----------
        method : str, optional
            One of `probabilistic_methods`; by default the first.

        Returns
        -------
        Series
            The fraction of cascades whose credible set contained the source, by nominal level.
        """
        methods = self.probabilistic_methods
        if method is not None and not methods:
            raise InputError("No evaluated method gives probabilities.", code="no_probabilities", parameters=["method"])
        if method is not None:
            validate_choice("method", method, dict.fromkeys(methods))
            methods = [method]
        levels = self.rows.loc[self.rows["method"].isin(methods[:1]), "level"]
        return pd.Series({percent / 100: (levels < percent / 100).mean() for percent in _CALIBRATION_PERCENTAGES})


def _summarize_method(rows: pd.DataFrame) -> dict[str, float]:
    metrics: dict[str, float] = {}
    for max_rank in TOP_RANKS:
        is_hit = rows["rank"] <= max_rank
        low, high = compute_wilson_interval(int(is_hit.sum()), len(rows))
        metrics |= {f"top_{max_rank}": is_hit.mean(), f"top_{max_rank}_low": low, f"top_{max_rank}_high": high}
    metrics["hops"] = rows["hops"][np.isfinite(rows["hops"])].mean()
    has_sets = rows["set_size"].notna().any()
    metrics["coverage"] = (rows["rank"] <= rows["set_size"]).mean() if has_sets else math.nan
    metrics["set_size"] = rows["set_size"].mean()
    return metrics


def score_estimate(network: Network, estimate: SourceEstimate, source: str) -> dict[str, object]:
    """Return one row of `LocatorEvaluation.rows`, without the `cascade` column."""
    ranking = estimate.ranking
    index = ranking.index(source) if source in ranking else None
    distance = compute_hop_distance(network, ranking[0], source)
    row: dict[str, object] = {
        "method": estimate.method,
        "rank": math.inf if index is None else index + 1,
        "hops": math.inf if distance is None else distance,
        "level": math.nan,
        "set_size": math.nan,
    }
    if estimate.gives_probabilities:
        row["level"] = 1.0 if index is None else estimate.probability.iloc[:index].sum()
        row["set_size"] = len(estimate.credible_set(DEFAULT_LEVEL))
    return row


@lru_cache(maxsize=1024)  # a page requests the same intervals on every rerun
def compute_wilson_interval(success_count: int, trial_count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval of a binomial proportion.

    >>> [round(bound, 3) for bound in compute_wilson_interval(50, 100)]
    [0.404, 0.596]
    """
    from scipy.stats import binomtest  # deferred: the import is slow, and `locate` does not need it

    interval = binomtest(success_count, trial_count).proportion_ci(_CONFIDENCE_LEVEL, method="wilson")
    return float(interval.low), float(interval.high)
