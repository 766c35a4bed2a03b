"""Lesson: uneven transmission rates bias the distance center of a snapshot away from the source."""

from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from engine.arrays import IntArray
from engine.data.cascade import Cascade
from engine.data.links import Links
from engine.data.network import Network
from engine.graph.layout import Layout
from engine.lessons.chart import build_lesson_chart
from engine.lessons.lesson import Lesson, LessonFinding, LessonStudy
from engine.lessons.simulation import iterate_with_progress
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.source.locate import locate
from engine.spread.models.si import SI
from engine.spread.simulate import simulate
from engine.views.palette import ACCENT, INFECTED, OTHER, get_topic_color
from engine.views.scene import Coloring, Marker, NodeGroup, Scene

GRID_WIDTH = 12
GRID_HEIGHT = 9
RUN_COUNT = 80
INFECTED_COUNT = 14  # small enough for the exact posterior
RATE_RATIOS = (1, 3, 10, 30)  # of eastern to western links
_COORDINATES = np.array(list(nx.grid_2d_graph(GRID_WIDTH, GRID_HEIGHT)))
_IS_EASTERN = _COORDINATES[:, 0] >= GRID_WIDTH // 2
_SOURCE_NODE = (GRID_WIDTH // 2 - 1) * GRID_HEIGHT + GRID_HEIGHT // 2  # the middle of the last western column
_CHOICE_BY_DRIFT_SIGN = {1: "On its slow, western side", 0: "In its middle", -1: "On its fast, eastern side"}
_CONTROL_LABEL = "How much faster the east talks"
_COLORS_BY_COLUMN = {"Centre": INFECTED, "Posterior": ACCENT}
_SIDE_COLORING = Coloring(
    [NodeGroup("West", OTHER), NodeGroup("East", get_topic_color(1), "square")], _IS_EASTERN.astype(np.int32)
)


class _LocatedCascade(NamedTuple):
    """A cascade, and the top-ranked node of each locator."""

    cascade: Cascade
    center_node: int
    posterior_node: int


class _RatioResult(NamedTuple):
    """The runs at one rate ratio. Errors are hops to the source, and a drift is the center's eastward offset."""

    center_errors: IntArray
    posterior_errors: IntArray
    drifts: IntArray
    typical_run: _LocatedCascade
    typical_drift: int


def run_study(*, rng: Rng = 0, progress: Progress = None) -> LessonStudy:
    """Compare the distance center with the posterior on SI snapshots, for each of `RATE_RATIOS`."""
    generator = create_generator(rng)
    results = [_evaluate_ratio(ratio, generator) for ratio in iterate_with_progress(RATE_RATIOS, progress)]
    control_values = [f"{ratio}×" for ratio in RATE_RATIOS]
    center_errors = [result.center_errors.mean().round(1) for result in results]
    posterior_errors = [result.posterior_errors.mean().round(1) for result in results]
    table = pd.DataFrame({_CONTROL_LABEL: control_values, "Centre": center_errors, "Posterior": posterior_errors})

    findings = {}
    for row, result in enumerate(results):
        findings[control_values[row]] = LessonFinding(
            answer=_describe_result(RATE_RATIOS[row], result.drifts.mean(), center_errors[row], posterior_errors[row]),
            views={
                "A typical snapshot": _build_snapshot_scene(result.typical_run),
                "Chart": build_lesson_chart(table, _COLORS_BY_COLUMN, "Average miss, in links", row),
            },
        )
    network = _build_network(rate_ratio=1)
    last_result = results[-1]
    return LessonStudy(
        network=network,
        layout=Layout(network.fingerprint, 2.1 * _COORDINATES),
        initial_scene=replace(_build_snapshot_scene(last_result.typical_run), markers=()),
        correct_choice=_CHOICE_BY_DRIFT_SIGN[int(np.sign(last_result.typical_drift))],
        explanation=(
            f"At {control_values[-1]}, the source lay west of the centre in {(last_result.drifts > 0).sum()} of "
            f"{RUN_COUNT} cascades."
        ),
        findings=findings,
        table=table,
    )


def _build_network(rate_ratio: int) -> Network:
    """Return a grid in which links between eastern nodes have weight `rate_ratio`, and the others have weight 1."""
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(GRID_WIDTH, GRID_HEIGHT))
    tails, heads = np.array(grid.edges).T
    weights = np.where(_IS_EASTERN[tails] & _IS_EASTERN[heads], float(rate_ratio), 1.0)
    node_ids = [f"{chr(ord('A') + column)}{row + 1}" for column, row in _COORDINATES.tolist()]
    return Network.from_links(node_ids, Links(tails, heads, weights), directed=False)


def _evaluate_ratio(rate_ratio: int, rng: np.random.Generator) -> _RatioResult:
    network = _build_network(rate_ratio)
    runs = [_simulate_and_locate(network, rng) for _ in range(RUN_COUNT)]
    center_offsets = _COORDINATES[[run.center_node for run in runs]] - _COORDINATES[_SOURCE_NODE]
    posterior_offsets = _COORDINATES[[run.posterior_node for run in runs]] - _COORDINATES[_SOURCE_NODE]
    center_errors = np.abs(center_offsets).sum(axis=1)
    posterior_errors = np.abs(posterior_offsets).sum(axis=1)
    drifts = center_offsets[:, 0]
    # The typical run has the smallest L1 distance to the medians of these three statistics.
    statistics = np.column_stack([center_errors, posterior_errors, drifts])
    typical_index = np.abs(statistics - np.median(statistics, axis=0)).sum(axis=1).argmin()
    return _RatioResult(
        center_errors=center_errors,
        posterior_errors=posterior_errors,
        drifts=drifts,
        typical_run=runs[typical_index],
        typical_drift=int(drifts[typical_index]),
    )


def _simulate_and_locate(network: Network, rng: np.random.Generator) -> _LocatedCascade:
    cascade = simulate(network, SI(), [network.ids[_SOURCE_NODE]], rng=rng, max_infected=INFECTED_COUNT)
    center_id = locate(network, cascade.infected, SI(), "distance_center", rng=rng).ranking[0]
    posterior_id = locate(network, cascade.infected, SI(), "posterior", rng=rng).ranking[0]
    center_node, posterior_node = network.get_indices([center_id, posterior_id]).tolist()
    return _LocatedCascade(cascade, center_node, posterior_node)


def _build_snapshot_scene(run: _LocatedCascade) -> Scene:
    infected_group = NodeGroup("Has heard", INFECTED, "diamond")
    return Scene(
        base=_SIDE_COLORING,
        highlight=Coloring.from_nodes(infected_group, run.cascade.nodes, len(_COORDINATES)),
        markers=[
            Marker(_SOURCE_NODE, "True source"),
            Marker(run.center_node, "Centre"),
            Marker(run.posterior_node, "Posterior"),
        ],
    )


def _describe_result(rate_ratio: int, mean_drift: float, center_error: float, posterior_error: float) -> str:
    if rate_ratio == 1:
        return (
            "At even speeds only luck makes the patch lopsided. Even so, its centre misses the source by "
            f"{center_error:.1f} links on average, and the posterior, which weighs every order of infection, by "
            f"{posterior_error:.1f}."
        )
    return (
        f"The news runs east, and drags the centre {mean_drift:.1f} houses that way on average. The centre misses the "
        f"source by {center_error:.1f} links. The posterior knows which links are slow, and misses by "
        f"{posterior_error:.1f}."
    )


LESSON = Lesson(
    short_title="Centre or source",
    title="Why the centre is not always the source",
    question=(
        f"News passes between next-door neighbours, who talk {RATE_RATIOS[-1]} times as often in the east of this town "
        f"as in the west. So far {INFECTED_COUNT} houses have heard. Where in the patch did it begin?"
    ),
    choices=tuple(_CHOICE_BY_DRIFT_SIGN.values()),
    control_label=_CONTROL_LABEL,
    default_value=f"{RATE_RATIOS[-1]}×",
    method_note=(
        f"SI on a synthetic grid, with {RUN_COUNT} cascades at each speed, all from one house where west meets east. "
        "The centre is the infected house nearest to all the others. The posterior is told the true speeds."
    ),
    study=run_study,
)
