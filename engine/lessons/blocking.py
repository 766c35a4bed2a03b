"""Lesson: in a network with bottlenecks, blocking cut vertices stops more spread than blocking hubs."""

import numpy as np
import pandas as pd

from engine.arrays import FloatArray, IntArray
from engine.data.network import Network
from engine.formatting import format_count
from engine.graph.layout import Layout
from engine.lessons.chart import build_lesson_chart
from engine.lessons.lesson import Lesson, LessonFinding, LessonStudy
from engine.lessons.networks import build_communities, compute_community_positions, to_numbered_network
from engine.lessons.simulation import iterate_with_progress
from engine.progress import Progress, scale_progress
from engine.randomness import Rng, create_generator, derive_seed
from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.runs import Runs
from engine.spread.simulate import simulate_many
from engine.views.palette import ACCENT, INFECTED, INHIBITED, OTHER, get_topic_color
from engine.views.scene import NO_GROUP, Coloring, NodeGroup, Scene
from engine.whatif.selection.blocking import choose_blocked
from engine.whatif.selection.heuristics import Heuristic, select_by_heuristics

COMMUNITY_SIZE = 36
MAX_BLOCKED = 4
RUN_COUNT = 500
BRIDGE_NODES = (MAX_BLOCKED + 1) * COMMUNITY_SIZE + np.arange(MAX_BLOCKED)
SOURCE_NODES = np.arange(20, 25)
_LINKS_PER_NODE = 3
_MODEL = IndependentCascade(0.5)
_CONTROL_LABEL = "People blocked"
_SOURCE_GROUP = NodeGroup("Sources", get_topic_color(3), "diamond")

# The blocking strategies, by their column names.
_HUBS = "Hubs"
_NEIGHBORS = "Sources' friends"
_BRIDGES = "Go-betweens"
_GREEDY = "Search"
_STRATEGY_BY_CHOICE = {
    f"The {MAX_BLOCKED} hubs with the most friends": _HUBS,
    f"The {MAX_BLOCKED} who link the circles": _BRIDGES,
    f"{MAX_BLOCKED} popular friends of the sources": _NEIGHBORS,
}
_COLORS_BY_STRATEGY = {_HUBS: INHIBITED, _NEIGHBORS: get_topic_color(3), _BRIDGES: ACCENT, _GREEDY: OTHER}


def run_study(*, rng: Rng = 0, progress: Progress = None) -> LessonStudy:
    """Compare four blocking strategies, for each budget from 0 to `MAX_BLOCKED`."""
    generator = create_generator(rng)
    network = _build_network()
    rankings = _rank_nodes_to_block(network, generator, scale_progress(progress, 0, 0.5))
    # Common random numbers for all strategies, independent of those that the greedy search used.
    evaluation_seed = int(derive_seed(generator))
    runs_by_budget = [
        {strategy: _simulate_blocking(network, nodes[:budget], evaluation_seed) for strategy, nodes in rankings.items()}
        for budget in iterate_with_progress(range(MAX_BLOCKED + 1), scale_progress(progress, 0.5, 1))
    ]
    mean_sizes = [
        {strategy: round(float(runs.sizes.mean())) for strategy, runs in runs_by_strategy.items()}
        for runs_by_strategy in runs_by_budget
    ]
    table = pd.DataFrame([{_CONTROL_LABEL: str(budget), **sizes} for budget, sizes in enumerate(mean_sizes)])

    findings = {}
    for budget, runs_by_strategy in enumerate(runs_by_budget):
        scenes = {
            strategy: _build_risk_scene(
                runs_by_strategy[strategy].infection_counts / RUN_COUNT, rankings[strategy][:budget]
            )
            for strategy in (_BRIDGES, _HUBS, _NEIGHBORS)
        }
        chart = build_lesson_chart(table, _COLORS_BY_STRATEGY, "People reached, on average", budget, [_GREEDY])
        greedy_bridge_count = int(np.isin(rankings[_GREEDY][:budget], BRIDGE_NODES).sum())
        findings[str(budget)] = LessonFinding(
            answer=_describe_result(budget, mean_sizes[budget], greedy_bridge_count),
            views={**scenes, "Chart": chart},
        )
    size_by_choice = {choice: mean_sizes[MAX_BLOCKED][strategy] for choice, strategy in _STRATEGY_BY_CHOICE.items()}
    correct_choice = min(size_by_choice, key=size_by_choice.__getitem__)
    best_size = size_by_choice[correct_choice]
    return LessonStudy(
        network=network,
        layout=_build_layout(network),
        initial_scene=Scene(base=Coloring.from_nodes(_SOURCE_GROUP, SOURCE_NODES, network.n_nodes)),
        correct_choice=correct_choice,
        explanation=f"That cuts the average reach from {mean_sizes[0][_HUBS]} people to {best_size}.",
        findings=findings,
        table=table,
    )


def _build_network() -> Network:
    """Return the sources' community, and others that are each attached to it by one bridge node of degree 6."""
    graph = build_communities(MAX_BLOCKED + 1, COMMUNITY_SIZE, _LINKS_PER_NODE)
    for community, bridge in enumerate(BRIDGE_NODES.tolist(), start=1):
        for offset in range(3):
            graph.add_edge(bridge, 5 + 3 * community + offset)
            graph.add_edge(bridge, community * COMMUNITY_SIZE + 10 + offset)
    return to_numbered_network(graph)


def _build_layout(network: Network) -> Layout:
    """Put the sources' community in the center, the others in the corners, and each bridge node halfway."""
    positions = compute_community_positions(COMMUNITY_SIZE, _LINKS_PER_NODE)
    corners = np.abs(positions).max() * np.array([(-2.7, 1.6), (2.7, 1.6), (2.7, -1.6), (-2.7, -1.6)])
    outer_positions = [positions + corner for corner in corners]
    return Layout(network.fingerprint, np.vstack([positions, *outer_positions, corners / 2]))


def _rank_nodes_to_block(network: Network, rng: np.random.Generator, progress: Progress) -> dict[str, IntArray]:
    """Return the nodes that each strategy blocks, in order of selection."""
    sources = network.ids_of(SOURCE_NODES)
    greedy_ids = choose_blocked(network, _MODEL, sources, k=MAX_BLOCKED, rng=rng, workers=1, progress=progress)
    nodes_by_heuristic = select_by_heuristics(network, MAX_BLOCKED, SOURCE_NODES, rng)
    return {
        _HUBS: np.array(nodes_by_heuristic[Heuristic.DEGREE]),
        _NEIGHBORS: np.array(nodes_by_heuristic[Heuristic.SOURCE_NEIGHBORS]),
        _BRIDGES: BRIDGE_NODES,
        _GREEDY: network.get_indices(greedy_ids),
    }


def _simulate_blocking(network: Network, blocked_nodes: IntArray, seed: int) -> Runs:
    sources = network.ids_of(SOURCE_NODES)
    return simulate_many(
        network, _MODEL, sources, RUN_COUNT, rng=seed, blocked=network.ids_of(blocked_nodes), workers=1
    )


def _build_risk_scene(probabilities: FloatArray, blocked_nodes: IntArray) -> Scene:
    groups = [NodeGroup("At risk", INFECTED), _SOURCE_GROUP, NodeGroup("Blocked", ACCENT, "cross")]
    group_indices = np.where(probabilities > 0, 0, NO_GROUP)
    group_indices[SOURCE_NODES] = 1
    group_indices[blocked_nodes] = 2
    intensities = probabilities.copy()
    intensities[blocked_nodes] = 1
    label = "Chance of hearing it"
    return Scene(highlight=Coloring(groups, group_indices, intensities, label), measures={label: probabilities})


def _describe_result(budget: int, mean_sizes: dict[str, int], greedy_bridge_count: int) -> str:
    if budget == 0:
        return f"With nobody blocked, the rumour reaches {mean_sizes[_HUBS]} people on average. Now block a few."
    return (
        f"Block {format_count(budget, 'go-between')} and {mean_sizes[_BRIDGES]} people hear it on average, against "
        f"{mean_sizes[_HUBS]} for as many hubs. A rumour finds a way round a hub, but a go-between is the only way "
        f"into a circle. Asked for {budget}, a search by simulation picks "
        f"{format_count(greedy_bridge_count, 'go-between')}."
    )


LESSON = Lesson(
    short_title="Whom to block",
    title="Which few people to block",
    question=(
        f"A false rumour starts with {len(SOURCE_NODES)} people in one circle of friends. You can convince "
        f"{MAX_BLOCKED} other people to ignore it. Which choice keeps it from the most people?"
    ),
    choices=tuple(_STRATEGY_BY_CHOICE),
    control_label=_CONTROL_LABEL,
    default_value=str(MAX_BLOCKED),
    method_note=(
        f"Independent cascade with a chance of {_MODEL.p:.0%} on a synthetic network, with {RUN_COUNT} runs of each "
        "choice. The network is built with bottlenecks. Where there are none, hubs can be the better choice."
    ),
    study=run_study,
)
