"""Lesson: an independent cascade becomes supercritical when its branching factor exceeds 1."""

import networkx as nx
import numpy as np
import pandas as pd

from engine.formatting import format_probability
from engine.graph.layout import lay_out
from engine.lessons.chart import build_lesson_chart
from engine.lessons.lesson import Lesson, LessonFinding, LessonStudy
from engine.lessons.networks import to_numbered_network
from engine.lessons.simulation import build_typical_run_scene, iterate_with_progress
from engine.progress import Progress
from engine.randomness import Rng, create_generator
from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.simulate import simulate_many
from engine.views.palette import INFECTED
from engine.views.scene import Marker, Scene

NODE_COUNT = 400
DEGREE = 5
RUN_COUNT = 1_000
PERCENTAGES = (5, 10, 15, 20, 25, 30, 35, 40, 45, 50)  # activation probabilities
_EXCESS_DEGREE = DEGREE - 1  # excludes the parent, which is already infected
_CRITICAL_PERCENTAGE = 100 // _EXCESS_DEGREE
_GROWTH_FACTOR_BY_CHOICE = {"About twice as many": 2, "About 5 times as many": 5, "Over 20 times as many": 20}
_CONTROL_LABEL = "Chance of telling a friend"
_MEAN_SIZE_COLUMN = "People reached, on average"


def run_study(*, rng: Rng = 0, progress: Progress = None) -> LessonStudy:
    """Simulate cascades from one source on a random regular graph, for each of `PERCENTAGES`."""
    generator = create_generator(rng)
    network = to_numbered_network(nx.random_regular_graph(DEGREE, NODE_COUNT, seed=0))
    sources = network.ids[:1]
    models = [IndependentCascade(percentage / 100) for percentage in PERCENTAGES]
    sizes = np.array(
        [
            simulate_many(network, model, sources, RUN_COUNT, rng=generator, workers=1).sizes
            for model in iterate_with_progress(models, progress)
        ]
    )
    mean_sizes = sizes.mean(axis=1)
    outbreak_fractions = (sizes >= NODE_COUNT / 4).mean(axis=1)
    control_values = [f"{percentage}%" for percentage in PERCENTAGES]
    table = pd.DataFrame(
        {
            _CONTROL_LABEL: control_values,
            _MEAN_SIZE_COLUMN: mean_sizes.round(1),
            "Runs that reach a quarter": outbreak_fractions,
        }
    )

    findings = {}
    for row, control_value in enumerate(control_values):
        findings[control_value] = LessonFinding(
            answer=_describe_result(PERCENTAGES[row], mean_sizes[row], outbreak_fractions[row]),
            views={
                "Chart": build_lesson_chart(table, {_MEAN_SIZE_COLUMN: INFECTED}, _MEAN_SIZE_COLUMN, row),
                "A typical run": build_typical_run_scene(network, models[row], sources),
            },
        )
    size_before = mean_sizes[PERCENTAGES.index(20)]
    size_after = mean_sizes[PERCENTAGES.index(40)]
    return LessonStudy(
        network=network,
        layout=lay_out(network),
        initial_scene=Scene(markers=[Marker(0, "Starts here")]),
        correct_choice=_select_nearest_choice(size_after / size_before),
        explanation=f"Doubling the chance takes the average from {size_before:.0f} people to {size_after:.0f}.",
        findings=findings,
        table=table,
    )


def _select_nearest_choice(growth_factor: float) -> str:
    return min(
        _GROWTH_FACTOR_BY_CHOICE, key=lambda choice: abs(np.log(_GROWTH_FACTOR_BY_CHOICE[choice] / growth_factor))
    )


def _describe_result(percentage: int, mean_size: float, outbreak_fraction: float) -> str:
    if percentage < _CRITICAL_PERCENTAGE:
        regime = "Below 1, the rumour dwindles."
    elif percentage == _CRITICAL_PERCENTAGE:
        regime = "That is the tipping point: the rumour only just replaces itself."
    else:
        regime = "Above 1, the rumour can snowball."
    outbreaks = f"{format_probability(outbreak_fraction)} of runs reach" if outbreak_fraction else "no run reached"
    branching_factor = _EXCESS_DEGREE * percentage / 100
    decimals = 1 if mean_size < 10 else 0
    return (
        f"Whoever hears it has {_EXCESS_DEGREE} other friends, and tells {branching_factor:.1f} of them on average. "
        f"{regime} It reaches {mean_size:.{decimals}f} people on average, and {outbreaks} a quarter of the town."
    )


LESSON = Lesson(
    short_title="Tipping point",
    title="The tipping point",
    question=(
        f"In a town of {NODE_COUNT}, everyone has {DEGREE} friends. One person starts a rumour, and whoever hears it "
        "tells each friend with a chance of 20%. Double that to 40%. How many people hear it now?"
    ),
    choices=tuple(_GROWTH_FACTOR_BY_CHOICE),
    control_label=_CONTROL_LABEL,
    default_value="40%",
    method_note=f"Independent cascade on a synthetic random network, with {RUN_COUNT:,} runs at each chance.",
    study=run_study,
)
