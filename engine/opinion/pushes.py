"""The marginal effect of each in-neighbor's rating on a prediction."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.arrays import IntArray
from engine.data.node_arguments import parse_node_ids
from engine.data.ratings import Ratings
from engine.data.time_scale import TimeLike
from engine.opinion.exposures import Exposures, build_exposures
from engine.opinion.fitted import FittedInfluence


def friend_pushes(
    fitted: FittedInfluence, ratings_so_far: Ratings | pd.DataFrame, users: Sequence[str], at: TimeLike | None = None
) -> pd.DataFrame:
    """Compute the leave-one-out effect of each in-neighbor's rating on a user's probability of rating an item.

    Parameters
    ----------
    fitted : FittedInfluence
    ratings_so_far : Ratings or DataFrame
        The ratings of the items to explain.
    users : sequence of str
        The ids of the nodes to explain.
    at : float, str or Timestamp, optional
        The cutoff time, as in `FittedInfluence.predict`.

    Returns
    -------
    DataFrame
        One row for each prediction for `users` and each in-neighbor that rated its item. The columns are item, user,
        friend, opinion (+1 or -1) and push: `p_active` minus its value without that in-neighbor's rating.
    """
    network = fitted.network
    history, cutoff_time = fitted.build_history(ratings_so_far, at)
    all_nodes = range(network.n_nodes)
    exposures = build_exposures(history, all_nodes, with_times=True)
    nodes = exposures.get_nodes(all_nodes)
    user_nodes = network.require_indices(parse_node_ids("users", users))
    selected = np.flatnonzero(np.isin(nodes, user_nodes) & ~exposures.activated)

    # One row for each entry of each selected exposure. `parents` holds that exposure.
    indptr = exposures.indptr.astype(np.int64)
    entry_counts = np.diff(indptr)
    parents = np.repeat(selected, entry_counts[selected])
    omitted_entries = indptr[parents] + _concatenate_ranges(entry_counts[selected])

    remaining_counts = entry_counts[parents] - 1
    remaining_entries = np.repeat(indptr[parents], remaining_counts) + _concatenate_ranges(remaining_counts)
    remaining_entries += remaining_entries >= np.repeat(omitted_entries, remaining_counts)
    ablated = Exposures(
        node_indptr=np.searchsorted(nodes[parents], np.arange(network.n_nodes + 1)),
        indptr=np.append(0, remaining_counts.cumsum()).astype(np.uint32),
        slots=exposures.slots[remaining_entries],
        neighbor_times=exposures.neighbor_times[remaining_entries],
        items=exposures.items[parents],
        rating_times=exposures.rating_times[parents],
        counts=exposures.counts[parents],
    )

    scorer = fitted.predictor.build_scorer(history, cutoff_time)
    p_full = fitted.calibrate_scores(scorer(exposures, all_nodes)[parents], ablated.items, history, cutoff_time)
    p_ablated = fitted.calibrate_scores(scorer(ablated, all_nodes), ablated.items, history, cutoff_time)
    omitted_arcs = network.arcs.in_arcs[exposures.get_in_arc_indices(history, all_nodes)[omitted_entries]]
    return pd.DataFrame(
        {
            "item": pd.array(history.item_ids, dtype="str").take(ablated.items),
            "user": pd.array(network.ids_of(nodes[parents]), dtype="str"),
            "friend": pd.array(network.ids_of(network.arcs.tails[omitted_arcs]), dtype="str"),
            "opinion": np.where(exposures.slots[omitted_entries] & 1, -1, 1),
            "push": p_full - p_ablated,
        }
    )


def _concatenate_ranges(lengths: IntArray) -> IntArray:
    """Return the concatenation of `range(length)` for each of `lengths`.

    >>> _concatenate_ranges(np.array([2, 3])).tolist()
    [0, 1, 0, 1, 2]
    """
    return np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
