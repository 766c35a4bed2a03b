"""An estimate of the learned locator as text and a table. Its candidates need not be in the network."""

import numpy as np
import pandas as pd

from engine.data.labels import LabelFormatter
from engine.data.network import Network
from engine.formatting import format_count, format_probability
from engine.source.estimate import DEFAULT_LEVEL
from engine.source.learned.contributions import EvidenceKind
from engine.source.learned.estimate import LearnedEstimate
from engine.source.learned.model import LocatorRecord
from engine.views.results.source.estimate import PROBABILITY_COLUMN, quote_id

_EXPLAINED_CANDIDATE_COUNT = 3
_MAX_REASON_COUNT = 2
_MIN_LOG_ODDS = 0.1
_REASON_TEMPLATES = {
    EvidenceKind.FIRST_ADOPTER: "started {count:,} of its {total:,} earlier cascades",
    EvidenceKind.EARLY_ADOPTER: "was in the earlier half in {count:,} of its {total:,} earlier cascades",
    EvidenceKind.ACTIVITY: "took part in {count:,} of the {total:,} earlier cascades",
    EvidenceKind.PRECEDENCE: "came before others of this snapshot in {count:,} of {total:,} earlier comparisons",
    EvidenceKind.DEGREE: "has {count:,} outgoing and {total:,} incoming links",
    EvidenceKind.SNAPSHOT_LINKS: "links directly to {count:,} of the {total:,} other infected nodes",
}


def describe_learned_estimate(network: Network, estimate: LearnedEstimate, formatter: LabelFormatter) -> str:
    """State the top candidate, the size of the credible set and the held-out accuracy."""
    assert estimate.record is not None
    sentence = (
        f"Going by earlier cascades, it most likely began with {quote_id(network, estimate.ranking[0], formatter)}, "
        f"{format_probability(estimate.probability.iloc[0])}"
    )
    set_size = len(estimate.credible_set(DEFAULT_LEVEL))
    if set_size > 1:
        sentence += f"; the {DEFAULT_LEVEL:.0%} set has {set_size:,} of the {len(estimate.ranking):,} nodes"
    record = estimate.record
    return (
        f"{sentence}. This method named the first poster in {record.top_1:.0%} of "
        f"{format_count(record.case_count, 'held-out cascade')}, against {record.random_top_1:.0%} by chance."
    )


def describe_record(record: LocatorRecord) -> str:
    """State the details of the held-out accuracy."""
    low, high = record.top_1_interval
    return (
        f"The held-out cascades are the latest {record.case_count:,} before this one, located by a model of the "
        f"{record.training_count:,} before them. Top-1 accuracy lies between {low:.0%} and {high:.0%} (95% interval). "
        f"The {DEFAULT_LEVEL:.0%} sets held the first poster {record.coverage:.0%} of the time, with "
        f"{record.set_size:,.1f} of {record.snapshot_size:,.1f} nodes on average."
    )


def list_evidence(network: Network, estimate: LearnedEstimate, formatter: LabelFormatter) -> list[str]:
    """Return a sentence for each of the top candidates, with the evidence that moves its odds most."""
    probabilities = estimate.probability.head(_EXPLAINED_CANDIDATE_COUNT)
    return [
        f"{quote_id(network, str(node), formatter)}, {format_probability(probability)}. "
        f"{_describe_reasons(estimate, str(node), network.directed)}"
        for node, probability in probabilities[probabilities > 0].items()
    ]


def _describe_reasons(estimate: LearnedEstimate, node: str, is_directed: bool) -> str:
    templates = _REASON_TEMPLATES if is_directed else _REASON_TEMPLATES | {EvidenceKind.DEGREE: "has degree {count:,}"}
    supporting: list[str] = []
    opposing: list[str] = []
    for contribution in sorted(estimate.explain(node), key=lambda item: -abs(item.log_odds)):
        if abs(contribution.log_odds) < _MIN_LOG_ODDS:
            break
        if contribution.total or contribution.count:
            reason = templates[contribution.kind].format(count=contribution.count, total=contribution.total)
            (supporting if contribution.log_odds > 0 else opposing).append(reason)
    sentences = [
        f"{heading}: {'; '.join(reasons)}."
        for heading, reasons in (("For", supporting[:_MAX_REASON_COUNT]), ("Against", opposing[:1]))
        if reasons
    ]
    return " ".join(sentences) or "Its own record neither favors it nor counts against it."


def build_learned_table(network: Network, estimate: LearnedEstimate, formatter: LabelFormatter) -> pd.DataFrame:
    """Return the credible set with its probabilities. If it has an id outside `network`, a column says which."""
    ids = estimate.credible_set(DEFAULT_LEVEL)
    nodes = network.get_indices(ids)
    probabilities = estimate.probability.to_numpy()[: len(ids)]
    order = formatter.argsort_nodes(network, nodes.clip(0), -probabilities)
    is_inside = nodes[order] >= 0
    table = formatter.build_node_table(network, nodes[order][is_inside])
    table = table.set_axis(np.flatnonzero(is_inside)).reindex(range(len(ids)))
    for number, row in enumerate(np.flatnonzero(~is_inside).tolist(), 1):
        table.loc[row, "Id"] = formatter.format_text(ids[order[row]], f"Outside account {number}")
    table[PROBABILITY_COLUMN] = probabilities[order]
    return table if is_inside.all() else table.assign(**{"In the network": is_inside})
