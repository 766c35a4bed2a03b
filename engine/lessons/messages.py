"""Lesson: on a fixed network, the topic of a message determines which community it reaches first."""

import networkx as nx
import numpy as np
import pandas as pd

from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.graph.layout import Layout
from engine.lessons.chart import build_lesson_chart
from engine.lessons.lesson import Lesson, LessonFinding, LessonStudy
from engine.lessons.networks import (
    build_communities,
    build_community_interests,
    build_message_model,
    compute_community_positions,
)
from engine.lessons.simulation import iterate_with_progress
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.spread.simulate import simulate, simulate_many
from engine.views.palette import get_topic_color
from engine.views.scene import NO_GROUP, Coloring, Marker, NodeGroup, Scene

COMMUNITY_SIZE = 70
READER_COUNT = 40
RUN_COUNT = 1_000
FOOTBALL_WEIGHTS = {"Football": 1.0, "Mostly football": 0.75, "Both": 0.5, "Mostly music": 0.25, "Music": 0.0}
_LINKS_PER_NODE = 2
_CANDIDATE_RUN_COUNT = 11
_AUTHOR_ID = "Sam"
_AUTHOR_NODE = 2 * COMMUNITY_SIZE
_FOOTBALL_FANS = NodeGroup("Football fans", get_topic_color(0))
_MUSIC_FANS = NodeGroup("Music fans", get_topic_color(1), "square")
_COLORING = Coloring((_FOOTBALL_FANS, _MUSIC_FANS), np.append(np.repeat([0, 1], COMMUNITY_SIZE), NO_GROUP))
_MARKERS = (Marker(_AUTHOR_NODE, _AUTHOR_ID),)
_FRACTION_BY_CHOICE = {"About half": 1 / 2, "About 2 in 3": 2 / 3, "About 9 in 10": 9 / 10}
_CONTROL_LABEL = "What the post is about"


def run_study(*, rng: Rng = 0, progress: Progress = None) -> LessonStudy:
    """Simulate T-SI up to `READER_COUNT` readers, for each message in `FOOTBALL_WEIGHTS`."""
    generator = create_generator(rng)
    network = _build_network()
    football_counts = {}
    typical_runs = {}
    for message in iterate_with_progress(list(FOOTBALL_WEIGHTS), progress):
        football_counts[message], typical_runs[message] = _simulate_message(
            network, FOOTBALL_WEIGHTS[message], generator
        )
    table = pd.DataFrame(
        [(message, count, READER_COUNT - count) for message, count in football_counts.items()],
        columns=[_CONTROL_LABEL, _FOOTBALL_FANS.label, _MUSIC_FANS.label],
    )

    colors = {group.label: group.color for group in _COLORING.groups}
    findings = {}
    for row, (message, football_weight) in enumerate(FOOTBALL_WEIGHTS.items()):
        findings[message] = LessonFinding(
            answer=_describe_result(football_weight, football_counts[message]),
            views={
                "A typical run": Scene(base=_COLORING, cascade=typical_runs[message], autoplay=True, markers=_MARKERS),
                "Chart": build_lesson_chart(table, colors, f"Of the first {READER_COUNT} readers, on average", row),
            },
        )
    football_fraction = football_counts["Football"] / READER_COUNT
    return LessonStudy(
        network=network,
        layout=_build_layout(network),
        initial_scene=Scene(base=_COLORING, markers=_MARKERS),
        correct_choice=min(
            _FRACTION_BY_CHOICE, key=lambda choice: abs(_FRACTION_BY_CHOICE[choice] - football_fraction)
        ),
        explanation=(
            f"On average {football_counts['Football']} of the {READER_COUNT} are football fans. "
            f"For a post about music, {football_counts['Music']} are."
        ),
        findings=findings,
        table=table,
    )


def _simulate_message(network: Network, football_weight: float, rng: np.random.Generator) -> tuple[int, Cascade]:
    """Return the rounded mean number of football fans among the readers, and a run that is close to it."""
    interests = np.vstack([build_community_interests(2, COMMUNITY_SIZE), [0.5, 0.5]])
    model = build_message_model(interests, np.array([football_weight, 1 - football_weight]))
    max_infected = READER_COUNT + 1  # includes the author
    runs = simulate_many(network, model, [_AUTHOR_ID], RUN_COUNT, rng=rng, max_infected=max_infected, workers=1)
    football_count = round(float(runs.probability.iloc[:COMMUNITY_SIZE].sum()))
    # All runs have the same size, so a typical run is selected by its split between the communities.
    candidates = [
        simulate(network, model, [_AUTHOR_ID], rng=rng, max_infected=max_infected) for _ in range(_CANDIDATE_RUN_COUNT)
    ]
    typical_run = min(candidates, key=lambda run: abs((run.nodes < COMMUNITY_SIZE).sum() - football_count))
    return football_count, typical_run


def _build_network() -> Network:
    """Return two symmetric communities and the author, so that only the message distinguishes the communities."""
    graph = build_communities(2, COMMUNITY_SIZE, _LINKS_PER_NODE)
    graph.add_edges_from((node, COMMUNITY_SIZE + node) for node in range(COMMUNITY_SIZE - 6, COMMUNITY_SIZE))
    graph.add_edges_from((_AUTHOR_NODE, offset + node) for offset in (0, COMMUNITY_SIZE) for node in range(10, 16))
    node_ids = [*range(1, 2 * COMMUNITY_SIZE + 1), _AUTHOR_ID]
    return Network.from_networkx(nx.relabel_nodes(graph, dict(enumerate(node_ids))))


def _build_layout(network: Network) -> Layout:
    """Mirror the communities about the author, who is at the origin."""
    positions = compute_community_positions(COMMUNITY_SIZE, _LINKS_PER_NODE)[:, ::-1]
    right_positions = positions + np.array([2.5 - positions[:, 0].min(), 0])
    left_positions = right_positions * [-1, 1]
    return Layout(network.fingerprint, np.vstack([left_positions, right_positions, [0, 0]]))


def _describe_result(football_weight: float, football_count: int) -> str:
    split = (
        f"On average the first {READER_COUNT} readers are {football_count} football fans and "
        f"{READER_COUNT - football_count} music fans."
    )
    if football_weight == 0.5:
        return f"{split} Both circles are equally keen on this post, so luck decides which leads in any one run."
    main_topic = "football" if football_weight > 0.5 else "music"
    return (
        f"{split} The author and the links never change. But {main_topic} fans pass this post on sooner, and each "
        "step adds to their lead."
    )


LESSON = Lesson(
    short_title="Two messages",
    title="The same network, two messages",
    question=(
        f"{_AUTHOR_ID} has six friends among {COMMUNITY_SIZE} football fans, and six among {COMMUNITY_SIZE} music "
        f"fans. {_AUTHOR_ID} posts about football. Of the first {READER_COUNT} people to read it, how many are "
        "football fans?"
    ),
    choices=tuple(_FRACTION_BY_CHOICE),
    control_label=_CONTROL_LABEL,
    default_value="Football",
    method_note=(
        f"T-SI with strong topics on a synthetic network, with {RUN_COUNT:,} runs of each post. In the end every post "
        "reaches everyone: topics change only who comes first."
    ),
    study=run_study,
)
