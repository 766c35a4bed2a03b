"""Lesson: as product quality falls, negative opinions inhibit adoption under LT-PS, but spread under IC-N."""

from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from engine.data.network import Network
from engine.graph.layout import lay_out
from engine.lessons.chart import build_lesson_chart
from engine.lessons.lesson import Lesson, LessonFinding, LessonStudy
from engine.lessons.networks import to_numbered_network
from engine.lessons.simulation import build_typical_run_scene, iterate_with_progress
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.spread.models.base import Model
from engine.spread.models.negative_cascade import NegativeCascade
from engine.spread.models.polarity_threshold import PolarityThreshold
from engine.spread.simulate import simulate_many
from engine.views.palette import NEGATIVE, POSITIVE
from engine.views.scene import Coloring, NodeGroup, Scene

NODE_COUNT = 240
SOURCE_COUNT = 6
RUN_COUNT = 200
QUALITY_PERCENTAGES = (100, 90, 80, 70, 60, 50, 40)
_DEFAULT_PERCENTAGE = 50
_SOURCE_NODES = np.arange(0, NODE_COUNT, NODE_COUNT // SOURCE_COUNT)
_CONTROL_LABEL = "Buyers who like the product"
_COLORS_BY_COLUMN = {
    "LT-PS buyers": POSITIVE,
    "LT-PS critics": NEGATIVE,
    "IC-N buyers": POSITIVE,
    "IC-N critics": NEGATIVE,
}
_DASHED_COLUMNS = ("IC-N buyers", "IC-N critics")
# The keys are (adoption stays high, most adopters are negative).
_CHOICE_BY_OUTCOME = {
    (True, False): "Sales hold up, and half complain",
    (False, False): "Sales collapse, and critics stay few",
    (True, True): "Sales hold up, and most complain",
}


class _MeanCounts(NamedTuple):
    adopters: int
    negative_adopters: int


def run_study(*, rng: Rng = 0, progress: Progress = None) -> LessonStudy:
    """Simulate LT-PS and IC-N on a small-world network, for each of `QUALITY_PERCENTAGES`."""
    generator = create_generator(rng)
    network = to_numbered_network(nx.connected_watts_strogatz_graph(NODE_COUNT, 6, 0.15, seed=0))
    lt_ps_counts = {}
    ic_n_counts = {}
    for percentage in iterate_with_progress(QUALITY_PERCENTAGES, progress):
        lt_ps, ic_n = _build_models(percentage)
        lt_ps_counts[percentage] = _simulate_mean_counts(network, lt_ps, generator)
        ic_n_counts[percentage] = _simulate_mean_counts(network, ic_n, generator)
    table = pd.DataFrame(
        [[f"{percentage}%", *lt_ps_counts[percentage], *ic_n_counts[percentage]] for percentage in QUALITY_PERCENTAGES],
        columns=[_CONTROL_LABEL, *_COLORS_BY_COLUMN],
    )

    findings = {}
    for row, percentage in enumerate(QUALITY_PERCENTAGES):
        chart = build_lesson_chart(table, _COLORS_BY_COLUMN, "People, on average", row, _DASHED_COLUMNS)
        scenes = {
            f"A typical {model.title} run": build_typical_run_scene(network, model, network.ids_of(_SOURCE_NODES))
            for model in _build_models(percentage)
        }
        findings[f"{percentage}%"] = LessonFinding(
            answer=_describe_result(percentage, lt_ps_counts[percentage], ic_n_counts[percentage]),
            views={"Chart": chart, **scenes},
        )
    baseline_adopters = lt_ps_counts[100].adopters
    adopters, negative_adopters = lt_ps_counts[_DEFAULT_PERCENTAGE]
    return LessonStudy(
        network=network,
        layout=lay_out(network),
        initial_scene=Scene(base=Coloring.from_nodes(NodeGroup("First buyers", POSITIVE), _SOURCE_NODES, NODE_COUNT)),
        correct_choice=_CHOICE_BY_OUTCOME[adopters > baseline_adopters / 2, negative_adopters > 0.6 * adopters],
        explanation=(
            f"Buyers fall from {baseline_adopters} to {adopters}, and only {negative_adopters} of the {NODE_COUNT} "
            "people complain."
        ),
        findings=findings,
        table=table,
    )


def _build_models(quality_percentage: int) -> tuple[Model, Model]:
    """Return LT-PS and IC-N, with parameters at which both reach almost all nodes if the quality is 100%."""
    quality = quality_percentage / 100
    return PolarityThreshold(quality, threshold=0.18), NegativeCascade(0.5, quality)


def _simulate_mean_counts(network: Network, model: Model, rng: np.random.Generator) -> _MeanCounts:
    runs = simulate_many(network, model, network.ids_of(_SOURCE_NODES), RUN_COUNT, rng=rng, workers=1)
    return _MeanCounts(adopters=round(float(runs.sizes.mean())), negative_adopters=round(float(runs.negative.mean())))


def _describe_result(quality_percentage: int, lt_ps: _MeanCounts, ic_n: _MeanCounts) -> str:
    if quality_percentage == 100:
        return (
            f"With a perfect product nobody complains, and the two models agree: {lt_ps.adopters} people buy under "
            f"LT-PS, and {ic_n.adopters} under IC-N. Lower the quality to pull them apart."
        )
    return (
        f"Under LT-PS, {lt_ps.adopters} buy and {lt_ps.negative_adopters} complain: whoever is put off buys nothing, "
        f"so has nothing to pass on. Under IC-N, dislike is catching: {ic_n.adopters} still take it up, and "
        f"{ic_n.negative_adopters} turn critic."
    )


LESSON = Lesson(
    short_title="Bad reviews",
    title="Bad reviews stop a product without spreading",
    question=(
        f"In a town of {NODE_COUNT}, friends' praise draws people to a product, and their complaints put them off "
        "(LT-PS). A perfect product sells to nearly everyone. What if only half of its buyers like it?"
    ),
    choices=tuple(_CHOICE_BY_OUTCOME.values()),
    control_label=_CONTROL_LABEL,
    default_value=f"{_DEFAULT_PERCENTAGE}%",
    method_note=(
        f"A synthetic small-world network, with {SOURCE_COUNT} happy first buyers and {RUN_COUNT} runs of each model "
        "at each quality. A person who is put off is drawn as inhibited. Under IC-N, whoever hears from a critic "
        "becomes one, whatever the quality. The lesson shows what each model implies, and not which is true of real "
        "buyers."
    ),
    study=run_study,
)
