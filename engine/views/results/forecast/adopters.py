"""The likeliest next adopters as text, a table and a scene."""

from enum import IntEnum

import numpy as np
import pandas as pd

from engine.data.labels import LabelFormatter
from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.forecast.question import ForecastQuestion
from engine.formatting import format_count, quote_text
from engine.views.palette import ACCENT, INFECTED
from engine.views.results.forecast.size import format_moment
from engine.views.results.observed import build_post_lookup
from engine.views.results.opinions.formatting import format_small_probability
from engine.views.scene import NO_GROUP, Coloring, Marker, NodeGroup, Scene

PROBABILITY_HEADING = "Probability of being next"
TOP_COUNT = 10
_TABLE_ROW_COUNT = 100
_NOT_ADOPTED = "not before the data ends"
_OUTSIDE_LABEL = "An account outside the network"  # it has no pseudonym


class _Role(IntEnum):
    """The index of each group in `_GROUPS`."""

    ADOPTER = 0
    CANDIDATE = 1
    CONFIRMED_CANDIDATE = 2
    LATER_ADOPTER = 3


_GROUPS = (
    NodeGroup("Adopted so far", INFECTED),
    NodeGroup("Likeliest next", ACCENT, "diamond"),
    NodeGroup("Likeliest next, and did adopt", "#009e73", "square"),
    NodeGroup("Others who adopted later", "#906cb4", "ring"),
)


def select_candidates(ranking: pd.Series, network: Network, formatter: LabelFormatter) -> pd.Series:
    """Return the head of `ranking`, with ties in the order that `formatter` decides."""
    order = formatter.argsort_nodes(network, network.get_indices(ranking.index), -ranking.to_numpy())
    return ranking.iloc[order[:_TABLE_ROW_COUNT]]


def describe_candidates(question: ForecastQuestion, candidates: pd.Series, table: pd.DataFrame) -> str:
    """Return the likeliest next adopter, and how many of the top did adopt. `table` is the table of `candidates`."""
    if candidates.empty:
        return "Every known account has already adopted."
    name = table["Name" if "Name" in table else "Id"].iloc[0]
    probability = format_small_probability(float(candidates.iloc[0]))
    summary = f"If a known account is next, the likeliest is {quote_text(name)} ({probability})."
    if question.data_end <= question.moment:
        return summary
    top_ids = candidates.index[:TOP_COUNT]
    adopted_count = int(top_ids.isin(question.later_times.index).sum())
    return f"{summary} Of the top {len(top_ids)}, {adopted_count} did adopt before the data ends."


def list_candidate_caveats(question: ForecastQuestion, ranking: pd.Series, network: Network) -> list[str]:
    """Return the assumptions of `ranking`, and the rank of the true next adopter if the data has one."""
    caveats = [
        (
            f"The probabilities assume that the next adopter is one of {format_count(len(ranking), 'known account')}, "
            "and not a newcomer or nobody."
        )
    ]
    later_times = question.later_times
    if len(later_times):
        next_ids = later_times.index[later_times == later_times.iloc[0]]
        probabilities = ranking[ranking.index.isin(next_ids)]
        subject = "The true next adopter" if len(next_ids) == 1 else f"The best of {len(next_ids):,} tied next adopters"
        outcome = f"had rank {(ranking >= probabilities.max()).sum():,}" if len(probabilities) else "was a newcomer"
        caveats.append(f"{subject} {outcome}.")
    if question.data_end > question.moment:
        caveats.append(f"The data ends at {format_moment(question.clock, question.data_end)}; others may adopt later.")
    outside_count = int((network.get_indices([*question.prefix["node"], *ranking.index[:TOP_COUNT]]) < 0).sum())
    if outside_count:
        caveats.append(f"The graph omits {format_count(outside_count, 'account')} that the network lacks.")
    if network.is_derived:
        caveats.append("The links shown were derived from the cascades, so the forecast does not use them.")
    return caveats


def build_candidate_table(
    question: ForecastQuestion, candidates: pd.Series, network: Network, formatter: LabelFormatter
) -> pd.DataFrame:
    """Return a row for each of `candidates`, with its outcome if the data continues after the moment."""
    nodes = network.get_indices(candidates.index)
    table = formatter.build_node_table(network, nodes.clip(0))
    for row in np.flatnonzero(nodes < 0).tolist():
        table.loc[row] = formatter.format_text(candidates.index[row], _OUTSIDE_LABEL)
    table.insert(0, "Rank", np.arange(1, len(table) + 1))
    table[PROBABILITY_HEADING] = candidates.to_numpy()
    if question.data_end > question.moment:
        later_times = question.later_times
        times = np.asarray(later_times.reindex(candidates.index), np.float64)
        has_adopted = ~np.isnan(times)
        outcomes = np.select([times == later_times.min(), has_adopted], ["yes, next", "yes, later"], _NOT_ADOPTED)
        table["Did adopt"] = pd.array(outcomes, dtype="str")
        if has_adopted.any():
            table["Time"] = pd.Series(question.clock.to_column(times[has_adopted]), np.flatnonzero(has_adopted))
    return table


def build_candidate_scene(
    question: ForecastQuestion, ranking: pd.Series, candidates: pd.Series, network: Network, log: RepostLog | None
) -> Scene:
    """Highlight the adopters so far, the top of `candidates` and the later adopters."""
    top_ids = candidates.index[:TOP_COUNT]
    later_ids = question.later_times.index
    ids_by_role = {  # a later entry overrides an earlier one
        _Role.ADOPTER: question.prefix["node"],
        _Role.LATER_ADOPTER: later_ids,
        _Role.CANDIDATE: top_ids,
        _Role.CONFIRMED_CANDIDATE: top_ids[top_ids.isin(later_ids)],
    }
    roles = np.full(network.n_nodes, NO_GROUP)
    for role, ids in ids_by_role.items():
        nodes = network.get_indices(ids)
        roles[nodes[nodes >= 0]] = role
    groups = _GROUPS if len(later_ids) else _GROUPS[: _Role.CONFIRMED_CANDIDATE]
    probabilities = ranking.reindex(list(network.ids)).to_numpy(np.float64)
    # The later adopters may be hundreds, and would otherwise hide the top candidates.
    intensities = np.where(roles == _Role.ADOPTER, 0.6, 0.1)
    is_top = np.isin(roles, [_Role.CANDIDATE, _Role.CONFIRMED_CANDIDATE])
    intensities[is_top] = 0.6 + 0.4 * probabilities[is_top] / ranking.max()
    return Scene(
        highlight=Coloring(groups, roles, intensities, "A larger candidate is likelier"),
        markers=[Marker(node, "Likeliest next") for node in network.get_indices(top_ids[:1]).tolist() if node >= 0],
        measures={PROBABILITY_HEADING: probabilities},
        zoom_to_highlight=True,
        posts=build_post_lookup(log, network),
    )
