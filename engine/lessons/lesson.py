"""The types of a lesson: a multiple-choice question, one control, and a result for each value of the control."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from engine.data.network import Network
from engine.graph.layout import Layout
from engine.views.scene import Scene


@dataclass(frozen=True, eq=False)
class LessonFinding:
    """The result for one value of a lesson's control.

    Attributes
    ----------
    answer : str
        The result in a few sentences.
    views : mapping of str to Scene or plotly.graph_objects.Figure
        The visualizations by title. The first is the default.
    """

    answer: str
    views: Mapping[str, Scene | go.Figure]


@dataclass(frozen=True, eq=False, kw_only=True)
class LessonStudy:
    """A lesson's results for all values of its control.

    Attributes
    ----------
    network : Network
        The lesson's synthetic network.
    layout : Layout
        The node positions.
    initial_scene : Scene
        The scene beside the question. It does not reveal the answer.
    correct_choice : str
        The element of `Lesson.choices` that the simulations support.
    explanation : str
        The evidence for `correct_choice`.
    findings : mapping of str to LessonFinding
        The result for each value of the control.
    table : DataFrame
        The chart's data, with one row for each value of the control.
    """

    network: Network
    layout: Layout
    initial_scene: Scene
    correct_choice: str
    explanation: str
    findings: Mapping[str, LessonFinding]
    table: pd.DataFrame


@dataclass(frozen=True, eq=False, kw_only=True)
class Lesson:
    """A lesson's text, and the function that computes its results.

    Attributes
    ----------
    short_title : str
        The label in the menu.
    title : str
        The page heading.
    question : str
        The question that opens the lesson.
    choices : sequence of str
        The possible answers.
    control_label : str
        The label of the control, and the name of the first column of `LessonStudy.table`.
    default_value : str
        The value of the control that the question is about.
    method_note : str
        The model, the number of runs and the limitations.
    study : callable
        `study(*, rng=0, progress=None)` returns a `LessonStudy`. `rng` seeds the simulations; the network is fixed.
    """

    short_title: str
    title: str
    question: str
    choices: Sequence[str]
    control_label: str
    default_value: str
    method_note: str
    study: Callable[..., LessonStudy]
