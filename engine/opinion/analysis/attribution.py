"""Attribution of ratings to the in-neighbors that influenced them, with a shuffle test against homophily."""

from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
import pandas as pd

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.opinion.context import FitContext
from engine.opinion.exposures import build_exposures, partition_nodes
from engine.opinion.history import RatingHistory
from engine.opinion.optimization.loss import compute_threshold_effects
from engine.opinion.optimization.parameter_vector import compute_offsets
from engine.opinion.paper_models import LtPs
from engine.opinion.preconditions import require_activations, validate_raters
from engine.parallel import map_parallel, map_with_progress
from engine.progress import Progress, scale_progress
from engine.randomness import Rng, create_generator

SHUFFLE_COUNT = 5

# The column labels of the two polarities.
POSITIVE_COLUMN = "praise"
NEGATIVE_COLUMN = "complaints"
POLARITY_COLUMNS = (POSITIVE_COLUMN, NEGATIVE_COLUMN)

# Fixed hyperparameters, so that the fits to observed and to shuffled times are comparable.
_METHOD = LtPs(penalty=300, likelihood="paper")
# The one-sided 99% prediction bound for one further draw, in standard deviations: Student's t, 4 degrees of freedom.
_PREDICTION_BOUND = 3.747 * (1 + 1 / SHUFFLE_COUNT) ** 0.5
_MIN_RELATIVE_EXCESS = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class InfluenceAttribution:
    """Each node's estimated effect on the ratings of its out-neighbors, as `measure_sway` returns it.

    Attributes
    ----------
    people : DataFrame
        One row per node. `praise` is the expected number of ratings that its positive ratings caused under LT-PS, and
        `complaints` the number that its negative ratings prevented. Each has three more columns: `_shuffled` (the mean
        with shuffled times), `_seen` (the number of exposures) and `_followed` (those that led to a rating).
    shuffled : DataFrame
        The totals of `praise` and `complaints`, with one row per shuffle.
    """

    people: pd.DataFrame
    shuffled: pd.DataFrame

    def is_significant(self, column: str) -> bool:
        """Test whether a total effect exceeds that with shuffled times.

        Parameters
        ----------
        column : {"praise", "complaints"}

        Returns
        -------
        bool
            Whether the excess passes a one-sided t test at 1%, and is more than both 2% and one rating.
        """
        null_totals = self.shuffled[column]
        margin = max(_PREDICTION_BOUND * null_totals.std(), _MIN_RELATIVE_EXCESS * null_totals.mean(), 1)
        return bool(self.people[column].sum() > null_totals.mean() + margin)


def measure_sway(
    network: Network, ratings: Ratings, *, rng: Rng = 0, workers: int | None = None, progress: Progress = None
) -> InfluenceAttribution:
    """Estimate each node's influence on others' ratings under LT-PS, with observed and with shuffled times.

    Influence depends on who rated first and homophily does not, so an effect that remains after shuffling the times
    within each item is not evidence of influence.

    Parameters
    ----------
    network : Network
    ratings : Ratings
    rng : int or Generator, default 0
        The random seed of the shuffles.
    workers : int, optional
        The number of threads; one per core by default. Does not affect the result.
    progress : callable, optional
        Called with the fraction completed. Returning False raises `Stopped`.

    Returns
    -------
    InfluenceAttribution

    References
    ----------
    Anagnostopoulos, Kumar and Mahdian, "Influence and Correlation in Social Networks", KDD 2008.
    """
    history = RatingHistory.from_ratings(network, ratings)
    validate_raters(history, ratings)
    require_activations(history)
    shuffle_rngs = [None, *create_generator(rng).spawn(SHUFFLE_COUNT)]
    observed, *shuffled = map_with_progress(partial(_attribute_ratings, history), shuffle_rngs, workers, progress)
    effects, exposure_counts, activation_counts = observed
    shuffled_effects = np.array(shuffled)[:, 0]

    columns = {}
    for polarity, name in enumerate(POLARITY_COLUMNS):
        columns[name] = effects[:, polarity]
        columns[f"{name}_shuffled"] = shuffled_effects.mean(axis=0)[:, polarity]
        columns[f"{name}_seen"] = exposure_counts[:, polarity].astype(int)
        columns[f"{name}_followed"] = activation_counts[:, polarity].astype(int)
    return InfluenceAttribution(
        people=pd.DataFrame(columns, index=network.index),
        shuffled=pd.DataFrame(shuffled_effects.sum(axis=1), columns=list(POLARITY_COLUMNS)),
    )


def _shuffle_times(history: RatingHistory, rng: np.random.Generator) -> RatingHistory:
    """Permute the times among each item's ratings, preserving its raters and their opinions."""
    rows = np.empty(len(history), np.int64)
    rows[np.argsort(history.items, kind="stable")] = np.lexsort((rng.random(len(rows)), history.items))
    return replace(history, nodes=history.nodes[rows], positive=history.positive[rows])


def _attribute_ratings(
    history: RatingHistory, shuffle_rng: np.random.Generator | None, progress: Progress
) -> FloatArray:
    """Return the effects, exposure counts and activation counts, stacked to the shape (3, n_nodes, 2 polarities)."""
    if shuffle_rng is not None:
        history = _shuffle_times(history, shuffle_rng)
    (predictor,) = _METHOD.fit(history, FitContext(progress=scale_progress(progress, 0, 0.7)))
    network = history.network
    in_neighbors = network.arcs.tails[network.arcs.in_arcs]

    def attribute_block(block: range) -> FloatArray:
        exposures = build_exposures(history, block, merge=True)
        is_negative = exposures.slots & 1
        cells = 2 * in_neighbors[exposures.get_in_arc_indices(history, block)] + is_negative
        effects = compute_threshold_effects(exposures, compute_offsets(network, block), predictor.parameters)
        effects *= np.where(is_negative, -1, 1)
        entry_counts = np.diff(exposures.indptr)
        multiplicities = np.repeat(exposures.counts, entry_counts)
        statistics = (effects * multiplicities, multiplicities, np.repeat(exposures.activated, entry_counts))
        return np.array([np.bincount(cells, weights, 2 * network.n_nodes) for weights in statistics], np.float64)

    block_totals = map_parallel(attribute_block, partition_nodes(history), 1, scale_progress(progress, 0.7, 1))
    return reduce(np.add, block_totals).reshape(3, -1, 2)
