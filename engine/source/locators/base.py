"""The base class of locators, and helpers for those that score one component at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.arrays import FloatArray
from engine.parameters import Parameterized
from engine.progress import Progress, scale_progress
from engine.source.components import REVERSE_RATE_FRACTION, InfectedComponent, Snapshot
from engine.source.estimate import EstimateNote
from engine.source.ranking import Ranking, argsort_scores

REVERSE_ARCS_NOTE = EstimateNote(
    "reverse_arcs",
    "No node can reach the other infected nodes along the direction of the links, so the item was allowed to spread "
    f"against them at {REVERSE_RATE_FRACTION:.0%} of the rate. There may be several sources, or the direction may be "
    "reversed.",
)


@dataclass(frozen=True, eq=False)
class Locator(Parameterized, ABC):
    """The base class of source locators. A subclass in `engine.source.locators` is registered under its `key`.

    Attributes
    ----------
    key, title, summary : str
        The value of `method=`, the display name and a one-sentence description.
    gives_probabilities : bool
        Whether `rank_nodes` returns probabilities, which sum to the snapshot's source count.
    uses_model : bool
        If False, the snapshot has the same rate on every arc.
    handles_evidence : bool
        Whether `rank_nodes` accounts for latent nodes, known times, suspects and multiple sources. If False, it
        receives one single-source region at a time, and `locate` applies the times and suspects to its result.
    """

    gives_probabilities: ClassVar[bool] = False
    uses_model: ClassVar[bool] = True
    handles_evidence: ClassVar[bool] = False

    @abstractmethod
    def rank_nodes(self, snapshot: Snapshot, rng: np.random.Generator, progress: Progress) -> Ranking:
        """Rank the possible sources of `snapshot`."""


def iterate_components(snapshot: Snapshot, progress: Progress) -> Iterator[tuple[InfectedComponent, Progress]]:
    """Yield each component, with a progress callback that is scaled to its fraction of the nodes."""
    total_count = len(snapshot.nodes)
    start = 0
    for component in snapshot.components:
        stop = start + component.size
        yield component, scale_progress(progress, start / total_count, stop / total_count)
        start = stop


def rank_by_component(
    snapshot: Snapshot, score_nodes: Callable[[InfectedComponent, Progress], FloatArray], progress: Progress
) -> Ranking:
    """Rank the nodes by descending component size, and then by their score relative to their component's maximum."""
    scores = [score_nodes(*arguments) for arguments in iterate_components(snapshot, progress)]
    sizes = np.concatenate([np.full(component.size, component.size) for component in snapshot.components])
    order, is_uniform = argsort_scores(sizes, np.concatenate([values - values.max() for values in scores]))
    nodes = np.concatenate([component.nodes for component in snapshot.components])
    return Ranking(nodes[order], is_uniform, build_component_notes(snapshot, "Larger components rank first"))


def build_component_notes(snapshot: Snapshot, treatment: str) -> tuple[EstimateNote, ...]:
    """Return the notes on a disconnected snapshot and on added reverse arcs."""
    notes = build_disconnection_notes(snapshot, treatment)
    if any(component.has_reverse_arcs for component in snapshot.components) and not len(snapshot.latent_nodes):
        notes += (REVERSE_ARCS_NOTE,)
    return notes


def build_disconnection_notes(snapshot: Snapshot, treatment: str) -> tuple[EstimateNote, ...]:
    """Return a note that ends with the sentence `treatment` if `snapshot` has more than one component."""
    components = snapshot.components
    if len(components) == 1:
        return ()
    text = (
        f"The infected nodes form {len(components):,} connected components, the largest with "
        f"{components[0].observed_count:,} of the {len(snapshot.infected):,}. Infections or links were missed, or "
        f"there are more sources. {treatment}."
    )
    return (EstimateNote("disconnected", text),)
