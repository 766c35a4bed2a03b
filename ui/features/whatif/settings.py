"""The stored settings of the What-if page."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from msgspec import Meta

from engine.whatif.runner import Goal
from ui.features.cascade.settings import MAX_RANDOM_SEED
from ui.state.workspace import Workspace

MAX_SUGGESTION_COUNT = 100
MAX_INPUT_VALUE = 1e6  # The limit of a time, a strength or a sweep bound.
MIN_CORRECTION_STRENGTH = 0.05
BASELINE_KEY = "baseline"
PLAN_KEYS = ("a", "b")
SCENARIO_LABELS = {BASELINE_KEY: "No action", "a": "A", "b": "B"}

WhatIfView = Literal["compare", "sweep", "two_models", "fit"]
Action = Literal["block", "cut", "correct", "change", "seed"]
FitTarget = Literal["cascades", "ratings"]
RunCount = Literal[200, 1_000, 5_000, 20_000]
ModelTime = Annotated[float, Meta(ge=0, le=MAX_INPUT_VALUE)]
SweepBound = Annotated[float, Meta(ge=-MAX_INPUT_VALUE, le=MAX_INPUT_VALUE)]


@dataclass
class InterventionPlan:
    """The form values of one scenario. Only the fields that belong to its `actions` take effect."""

    actions: list[Action] = field(default_factory=list)
    blocked_nodes: list[str] = field(default_factory=list)
    block_time: ModelTime = 0.0
    cut_tails: list[str] = field(default_factory=list)
    cut_heads: list[str] = field(default_factory=list)
    cut_time: ModelTime = 0.0
    correction_sources: list[str] = field(default_factory=list)
    correction_time: ModelTime = 0.0
    correction_strength: Annotated[float, Meta(ge=MIN_CORRECTION_STRENGTH, le=MAX_INPUT_VALUE)] = 1.0
    topic_index: Annotated[int, Meta(ge=0)] = 0
    quality: Annotated[float, Meta(ge=0, le=1)] = 0.5
    change_time: ModelTime = 0.0
    seed_nodes: list[str] = field(default_factory=list)


@dataclass
class SweepAxis:
    parameter: str = ""  # Empty if the axis is unused.
    low: SweepBound = 0.1
    high: SweepBound = 3.0
    auto_range: bool = False  # If true, the range is derived from the model instead of `low` and `high`.


@dataclass
class WhatIfSettings:
    view: WhatIfView = "compare"
    # One for each of `PLAN_KEYS`, after `adapt_to_data`.
    plans: Annotated[list[InterventionPlan], Meta(max_length=2)] = field(default_factory=list)
    fit_to_data: bool = True
    fit_target: FitTarget = "cascades"
    continue_observed: bool | None = None  # None follows the Cascade page.
    continuation_time: float | None = None
    goal: Goal = "positive"  # Applies to signed models, where reach would also count the correction's adopters.
    max_time: ModelTime | None = None
    run_count: RunCount = 1_000
    random_seed: Annotated[int, Meta(ge=0, le=MAX_RANDOM_SEED)] = 0
    suggestion_count: Annotated[int, Meta(ge=1, le=MAX_SUGGESTION_COUNT)] = 10
    # Scenario and model keys. An empty or unavailable key selects the default.
    left_scenario: str = ""
    right_scenario: str = ""
    play_typical_run: bool = False
    second_model_key: str = ""
    sweep_scenario: str = ""
    x_axis: SweepAxis = field(default_factory=lambda: SweepAxis("strength", auto_range=True))
    y_axis: SweepAxis = field(default_factory=SweepAxis)
    # While plan A's `blocked_nodes` or plan B's `correction_sources` equals its value here, the page replaces that
    # list with a default that depends on the sources. None once the user has edited the list.
    default_blocked_nodes: list[str] | None = None
    default_correction_sources: list[str] | None = None

    def adapt_to_data(self, workspace: Workspace) -> None:
        if not self.plans:
            self.plans = [InterventionPlan(["block"]), InterventionPlan(["correct"])]
            self.suggestion_count = get_default_target_count(workspace)
            self.default_blocked_nodes = []
            self.default_correction_sources = []
        elif len(self.plans) == 1:
            self.plans.append(InterventionPlan())

    def set_plan_field(self, plan_key: str, name: str, value: object) -> None:
        """Store an edit of the plan `plan_key`. An edited list no longer follows the sources."""
        setattr(self.plans[PLAN_KEYS.index(plan_key)], name, value)
        if (plan_key, name) == ("a", "blocked_nodes"):
            self.default_blocked_nodes = None
        elif (plan_key, name) == ("b", "correction_sources"):
            self.default_correction_sources = None


def get_default_target_count(workspace: Workspace) -> int:
    """Return a tenth of the node count, limited to the range 1 to 10."""
    return min(max(workspace.network.n_nodes // 10, 1), 10)
