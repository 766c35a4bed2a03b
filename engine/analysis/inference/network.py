"""The public entry point of network inference."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.analysis.inference.history import InferenceHistory
from engine.arrays import freeze_arrays
from engine.data.cascade import UNKNOWN
from engine.data.cascades import Cascades
from engine.data.diagnostics import Diagnostic
from engine.data.links import Links
from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.formatting import format_count
from engine.parameters import validate_integer
from engine.progress import Progress, report_progress
from engine.randomness import Rng, derive_seed


def infer_network(
    cascades: Cascades, link_count: int | None = None, *, rng: Rng = 0, progress: Progress = None
) -> Network:
    """Infer who influences whom from the times at which nodes adopt.

    The model has NetRate's additive hazards, with a learned delay profile, a background rate for each node, and a
    sparse prior. Adoptions at the same time are no evidence of a link. A parent that the table records is a link.

    Parameters
    ----------
    cascades : Cascades
    link_count : int, optional
        The number of links to keep, likeliest first; fewer if there are too few candidates. By default, the links
        that are more likely than not under the model.
    rng : int or Generator, default 0
    progress : callable, optional
        Called with the completed fraction. Returning False raises `Stopped`.

    Returns
    -------
    Network
        A directed network of all adopters, weighted by relative transmission rate. Its `is_inferred` is true, and its
        `restrict_links` infers the links again from earlier adoptions only.

    References
    ----------
    Gomez-Rodriguez, Balduzzi and Schölkopf. Uncovering the Temporal Dynamics of Diffusion Networks. ICML 2011.

    Linderman and Adams. Discovering Latent Network Structure in Point Process Data. ICML 2014.

    Examples
    --------
    >>> import pandas as pd
    >>> from engine import read_cascades
    >>> rows = [(story, node, time) for story in range(20) for time, node in enumerate(["ab", "cd"][story % 2])]
    >>> network = infer_network(read_cascades(pd.DataFrame(rows, columns=["cascade", "node", "time"])))
    >>> list(network.to_networkx().edges)
    [('a', 'b'), ('c', 'd')]
    """
    if not isinstance(cascades, Cascades):
        raise InputError(
            ParameterName("cascades"),
            f" must be the result of read_cascades; got {type(cascades).__name__}.",
            code="invalid_type",
        )
    if link_count is not None:
        link_count = validate_integer("link_count", link_count, low=1)
    ids = sorted(cascades.node_ids)
    history = _build_history(cascades, ids, link_count, rng)
    links = history.build_links(progress)
    report_progress(progress, 1)
    return _build_network(ids, links, history)


def restore_inferred_network(cascades: Cascades, stored: Network) -> Network:
    """Return `infer_network(cascades)` without fitting, from a `stored` network that has its links."""
    ids = sorted(cascades.node_ids)
    indices = pd.Index(ids).get_indexer(stored.index)
    links = Links(indices[stored.links.tails], indices[stored.links.heads], stored.links.weights)
    return _build_network(ids, links, _build_history(cascades, ids, link_count=None, rng=0))


def _build_network(ids: list[str], links: Links, history: InferenceHistory) -> Network:
    cascade_count = format_count(len(history.cascade_start_times), "cascade")
    message = (
        f"Inferred {format_count(len(links.tails), 'link')} from {cascade_count}. "
        "A link means that one node tends to adopt after another, which a shared cause can also explain"
    )
    diagnostics = [Diagnostic("assumed", message, code="links_inferred")]
    return replace(Network.from_links(ids, links, directed=True, diagnostics=diagnostics), link_history=history)


def _build_history(cascades: Cascades, ids: list[str], link_count: int | None, rng: Rng) -> InferenceHistory:
    """Sort the cascades by start time and name, and their rows by time and id, so that file order has no effect."""
    index_by_id = {node_id: index for index, node_id in enumerate(ids)}
    node_indices = np.array([index_by_id[node_id] for node_id in cascades.node_ids], np.int32)
    start_times = cascades.times[cascades.indptr[:-1]]
    cascade_order = np.lexsort((np.array(cascades.names, object), start_times))
    nodes = node_indices[cascades.nodes]
    parents = np.where(cascades.parents >= 0, node_indices[np.maximum(cascades.parents, 0)], UNKNOWN)
    order = np.lexsort((nodes, cascades.times, np.argsort(cascade_order).repeat(cascades.sizes)))
    history = InferenceHistory(
        cascade_indptr=np.concatenate([[0], cascades.sizes[cascade_order].cumsum()]),
        cascade_nodes=nodes[order],
        cascade_start_times=start_times[cascade_order],
        clock=cascades.clock,
        adoption_times=cascades.times[order],
        parents=parents[order],
        link_count=link_count,
        seed=int(derive_seed(rng)),
    )
    freeze_arrays(history.cascade_nodes, history.adoption_times, history.parents)
    return history
