"""Source estimates as text, scenes and tables."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from engine.data.cascade import Cascade
from engine.data.labels import DeferredText, LabelFormatter
from engine.data.network import Network
from engine.formatting import format_count, format_list, format_probability, quote_text
from engine.source.estimate import DEFAULT_LEVEL, SourceEstimate
from engine.source.evaluation.hops import compute_hop_distance
from engine.source.evidence import MAX_SOURCE_COUNT
from engine.source.learned.locator import LEARNED_KEY, LEARNED_TITLE
from engine.source.locators.registry import LOCATORS
from engine.views.palette import ACCENT, INFECTED
from engine.views.results.network import quote_node, quote_nodes
from engine.views.scene import Coloring, Marker, NodeGroup, Scene

type EstimatesByMethod = Mapping[str, SourceEstimate]

PROBABILITY_COLUMN = "Probability"
METHOD_TITLES = {key: locator.title for key, locator in LOCATORS.items()} | {LEARNED_KEY: LEARNED_TITLE}
_MEASURE_LABEL = "Source probability"
_CONDITION = "If it spread as this model assumes"
_MIN_INTENSITY = 0.15


def has_informative_probabilities(estimate: SourceEstimate) -> bool:
    """Return whether the probabilities are neither uniform nor a restatement of the input."""
    return estimate.informative and not estimate.predetermined


def describe_earliest(network: Network, earliest: Sequence[str], formatter: LabelFormatter) -> str:
    """Name the posters with the `earliest` known time, or return "" if there are none."""
    if not earliest:
        return ""
    subject = "posters are" if len(earliest) > 1 else "poster is"
    return f"The earliest seen {subject} {format_list(_quote_ids(network, earliest, formatter), 3)}."


def describe_missing_probabilities(
    network: Network, estimate: SourceEstimate, earliest: Sequence[str], formatter: LabelFormatter
) -> str:
    """Summarize an estimate that is uninformative, or that only restates the suspects and the times."""
    if estimate.predetermined and estimate.ranking[0] in earliest:
        return "The origin may still be unseen, or outside the data."
    if not estimate.informative:
        return "This snapshot does not say where it began."
    names = format_list(_quote_ids(network, estimate.sources, formatter), MAX_SOURCE_COUNT)
    return f"Your suspects and times leave only {names}, so the links were not weighed."


def describe_probabilities(network: Network, estimate: SourceEstimate, formatter: LabelFormatter) -> str:
    """State a model's top probabilities and the size of its credible set."""
    nodes = network.get_indices(estimate.sources).tolist()
    probabilities = estimate.probability[estimate.sources]
    items = [
        f"{quote_node(network, node, formatter)}, {format_probability(probability)}"
        for node, probability in zip(nodes, probabilities, strict=True)
    ]
    sentence = f"{_CONDITION}: most likely {format_list(items, MAX_SOURCE_COUNT)}"
    set_size = len(estimate.credible_set(DEFAULT_LEVEL))
    if set_size > estimate.n_sources:
        subject = "it" if estimate.n_sources == 1 else "a given source"
        sentence += f", and {DEFAULT_LEVEL:.0%} that {subject} is one of these {set_size:,}"
    return f"{sentence}."


def quote_id(network: Network, node_id: str, formatter: LabelFormatter) -> str:
    """Return the quoted label of `node_id`, which need not be in `network`."""
    (node,) = network.get_indices([node_id]).tolist()
    if node >= 0:
        return quote_node(network, node, formatter)
    return f"{formatter.format_text(quote_text(node_id), 'an account')} (not in the network)"


def _quote_ids(network: Network, ids: Sequence[str], formatter: LabelFormatter) -> list[str]:
    """Return the quoted labels of `ids`, starting with those that are not in `network`."""
    nodes = network.get_indices(ids)
    unknown_labels = [quote_id(network, ids[index], formatter) for index in np.flatnonzero(nodes < 0).tolist()]
    return [*unknown_labels, *quote_nodes(network, nodes[nodes >= 0], formatter)]


def build_markers(
    network: Network,
    comparison: EstimatesByMethod,
    true_sources: Sequence[str],
    true_source_label: str,
    is_evidence_withheld: bool,
) -> list[Marker]:
    """Mark `true_sources` and the top nodes of `comparison`, as far as they are in `network`."""
    ids_by_label = {true_source_label: true_sources} | {
        _format_method(method, is_evidence_withheld): sources
        for method, sources in _get_estimated_sources(comparison).items()
    }
    return [
        Marker(node, label)
        for label, ids in ids_by_label.items()
        for node in network.get_indices(ids).tolist()
        if node >= 0
    ]


def _format_method(method: str, is_evidence_withheld: bool) -> str:
    is_links_only = is_evidence_withheld and method != LEARNED_KEY
    return f"{METHOD_TITLES[method]} (links only)" if is_links_only else METHOD_TITLES[method]


def build_source_scene(
    network: Network, infected: Sequence[str], estimate: SourceEstimate, markers: Sequence[Marker] = ()
) -> Scene:
    """Shade the nodes by the probabilities of `estimate`. Candidates outside `network` are not drawn."""
    infected_nodes = network.get_indices(infected)
    group_indices = np.full(network.n_nodes, -1)
    group_indices[infected_nodes[infected_nodes >= 0]] = 0
    if not has_informative_probabilities(estimate):
        highlight = Coloring([NodeGroup("Infected", INFECTED)], group_indices)
        return Scene(highlight=highlight, markers=markers, zoom_to_highlight=True)

    credible_nodes = network.get_indices(estimate.credible_set(DEFAULT_LEVEL))
    credible_nodes = credible_nodes[credible_nodes >= 0]
    group_indices[credible_nodes] = np.where(group_indices[credible_nodes] == 0, 1, 2)
    is_learned = estimate.method == LEARNED_KEY
    condition = "going by earlier cascades" if is_learned else _CONDITION.lower()
    groups = [
        NodeGroup("Other infected", INFECTED),
        NodeGroup(f"{DEFAULT_LEVEL:.0%} credible set, {condition}", ACCENT, "diamond"),
    ]
    if (group_indices == 2).any():
        groups.append(NodeGroup("In the credible set, but not seen infected", ACCENT, "ring"))
    nodes = network.get_indices(estimate.ranking)
    ranked_nodes = nodes[nodes >= 0].tolist()
    probabilities = np.full(network.n_nodes, np.nan)
    probabilities[ranked_nodes] = estimate.probability.to_numpy()[nodes >= 0]
    relative_probabilities = np.nan_to_num(probabilities) / estimate.probability.max()
    measure_condition = condition if is_learned else f"if it spread by {estimate.spread}"
    intensities = _MIN_INTENSITY + (1 - _MIN_INTENSITY) * np.sqrt(relative_probabilities)
    return Scene(
        highlight=Coloring(groups, group_indices, intensities, _MEASURE_LABEL),
        markers=markers,
        tooltips={node: DeferredText(partial(_format_tooltip, probabilities[node])) for node in ranked_nodes},
        zoom_to_highlight=True,
        measures={f"{_MEASURE_LABEL}, {measure_condition}": probabilities},
    )


def _format_tooltip(probability: float, formatter: LabelFormatter) -> str:
    return f"{_MEASURE_LABEL}: {format_probability(probability)}"


def build_tree_scene(tree: Cascade) -> Scene:
    """Return a scene that plays the result of `likeliest_tree`."""
    marker = Marker(int(tree.nodes[0]), "Assumed source")
    return Scene(cascade=tree, autoplay=True, markers=[marker], zoom_to_highlight=True)


def describe_tree(tree: Cascade) -> str:
    """Return the caption for the result of `likeliest_tree`."""
    return (
        f"A reconstruction, not a record: the likeliest way to {format_count(len(tree) - 1, 'other node')} had it "
        f"begun with {quote_text(tree.network.labels[tree.nodes[0]])}. Each step is one infection."
    )


def _get_estimated_sources(comparison: EstimatesByMethod) -> dict[str, list[str]]:
    """Return the sources of each method. A method that finds no evidence has none, whatever the others find."""
    return {method: [] if estimate.predetermined else estimate.sources for method, estimate in comparison.items()}


def build_method_table(
    network: Network,
    comparison: EstimatesByMethod,
    true_sources: Sequence[str],
    true_source_label: str,
    is_evidence_withheld: bool,
) -> pd.DataFrame:
    """Return one row per method, with its estimated sources and their distances from `true_sources`."""
    rows = []
    for method, sources in _get_estimated_sources(comparison).items():
        nodes = network.get_indices(sources).tolist()
        labels = [network.labels[node] if node >= 0 else source for node, source in zip(nodes, sources, strict=True)]
        row = {"Method": _format_method(method, is_evidence_withheld), "Estimate": ", ".join(labels) or "None"}
        if true_sources:
            distances = [_format_distance(network, source, true_sources) for source in sources]
            row[f"From the {true_source_label.lower()}"] = ", ".join(distances)
        rows.append(row)
    return pd.DataFrame(rows)


def _format_distance(network: Network, node: str, true_sources: Sequence[str]) -> str:
    distances = [compute_hop_distance(network, node, source) for source in true_sources]
    finite_distances = [distance for distance in distances if distance is not None]
    return format_count(min(finite_distances), "hop") if finite_distances else "not connected"


def build_credible_set_table(
    network: Network, estimate: SourceEstimate, infected: Sequence[str], formatter: LabelFormatter
) -> pd.DataFrame:
    """Return the credible set with its probabilities. If it has a node outside `infected`, a column says which."""
    nodes = network.get_indices(estimate.credible_set(DEFAULT_LEVEL))
    probabilities = estimate.probability.to_numpy()[: len(nodes)]
    order = formatter.argsort_nodes(network, nodes, -probabilities)
    table = formatter.build_node_table(network, nodes[order])
    table[PROBABILITY_COLUMN] = probabilities[order]
    is_observed = np.isin(nodes[order], network.get_indices(infected))
    if infected and not is_observed.all():
        table["Seen infected"] = is_observed
    return table


def add_text_column(table: pd.DataFrame, network: Network) -> pd.DataFrame:
    """Return a `table` of candidates with the text of each that is in `network`, if the nodes have text."""
    text_column = network.find_column("text")
    if text_column is None:
        return table
    texts = network.nodes[text_column].astype("str").array
    return table.assign(Text=texts.take(network.get_indices(table["Id"]), allow_fill=True))
