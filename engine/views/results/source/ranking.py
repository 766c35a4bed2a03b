"""A model's estimate for a real snapshot, as a ranking. Its probabilities do not hold on real cascades."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from engine.data.labels import DeferredText, LabelFormatter
from engine.data.network import Network
from engine.formatting import format_count, format_list
from engine.source.estimate import SourceEstimate
from engine.source.evidence import MAX_SOURCE_COUNT
from engine.views.palette import ACCENT, INFECTED
from engine.views.results.network import quote_nodes
from engine.views.results.source.estimate import has_informative_probabilities
from engine.views.scene import Coloring, Marker, NodeGroup, Scene

# The lowest and highest top-1 accuracy of the posterior in "Real cascades" of docs/benchmarks.md.
PUBLIC_ACCURACY_RANGE = (0.05, 0.29)
PUBLIC_ACCURACY = (
    "On three public sets of real cascades, the posterior named the first poster in "
    f"{PUBLIC_ACCURACY_RANGE[0]:.0%} to {PUBLIC_ACCURACY_RANGE[1]:.0%} of them, on two no better than chance."
)
_HIGHLIGHT_COUNT = 5


def has_ranking(estimate: SourceEstimate) -> bool:
    """Return whether `estimate` prefers some nodes to others, however slightly."""
    has_slight_lead = "uniform" in estimate.note_codes and np.ptp(estimate.probability.to_numpy()) > 1e-9
    return has_informative_probabilities(estimate) or bool(has_slight_lead and not estimate.predetermined)


def list_top_ranked(estimate: SourceEstimate) -> list[str]:
    """Return the ids that the graph highlights."""
    return estimate.ranking[: max(_HIGHLIGHT_COUNT, estimate.n_sources)]


def describe_ranking(network: Network, estimate: SourceEstimate, formatter: LabelFormatter) -> str:
    """Name the top-ranked nodes, with the accuracy that was measured on public data."""
    if not estimate.informative:
        return f"The links barely tell these nodes apart, so their ranking is weak evidence. {PUBLIC_ACCURACY}"
    names = quote_nodes(network, network.get_indices(estimate.ranking[: estimate.n_sources]), formatter)
    subject = format_list(names, MAX_SOURCE_COUNT)
    ranks = _compute_ranks(estimate)
    tied_count = int((ranks[estimate.n_sources :] == ranks[: estimate.n_sources][-1]).sum())
    tie = f", tied with {format_count(tied_count, 'other node')}" if tied_count else ""
    return f"The links rank {subject} first{tie}, which is only a lead to check. {PUBLIC_ACCURACY}"


def build_ranking_table(network: Network, estimate: SourceEstimate, formatter: LabelFormatter) -> pd.DataFrame:
    """Return every candidate with its rank. Tied candidates share a rank."""
    nodes = network.get_indices(estimate.ranking)
    ranks = _compute_ranks(estimate)
    order = formatter.argsort_nodes(network, nodes, ranks)
    return formatter.build_node_table(network, nodes[order]).assign(Rank=ranks[order])


def build_ranking_scene(
    network: Network, infected: Sequence[str], estimate: SourceEstimate, markers: Sequence[Marker]
) -> Scene:
    """Highlight the top-ranked nodes among `infected`."""
    infected_nodes = network.get_indices(infected)
    top_nodes = network.get_indices(list_top_ranked(estimate))
    group_indices = np.full(network.n_nodes, -1)
    group_indices[infected_nodes[infected_nodes >= 0]] = 0
    group_indices[top_nodes] = 1
    groups = [NodeGroup("Other infected", INFECTED), NodeGroup(f"Top {len(top_nodes)} by rank", ACCENT, "diamond")]
    nodes = network.get_indices(estimate.ranking).tolist()
    ranks = np.full(network.n_nodes, np.nan)
    ranks[nodes] = _compute_ranks(estimate)
    return Scene(
        highlight=Coloring(groups, group_indices),
        markers=markers,
        tooltips={node: DeferredText(partial(_format_tooltip, int(ranks[node]))) for node in nodes},
        zoom_to_highlight=True,
        measures={"Source rank": ranks},
    )


def _compute_ranks(estimate: SourceEstimate) -> np.ndarray:
    # Rounded so that floating-point error breaks no tie.
    return estimate.probability.round(12).rank(method="min", ascending=False).to_numpy(np.int64)


def _format_tooltip(rank: int, formatter: LabelFormatter) -> str:
    return f"Source rank: {rank:,}"
