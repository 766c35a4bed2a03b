"""The settings of the Source page. Each `__post_init__` repairs stored values that the controls cannot show."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from engine.source.evaluation.accuracy import DEFAULT_METHODS
from engine.source.evidence import MAX_SOURCE_COUNT, OBSERVED_FRACTION
from engine.source.locators.registry import DEFAULT_LOCATOR, LOCATORS
from ui.state.workspace import Workspace

InputMode = Literal["simulated", "node_list", "observed"]
SIMULATED, NODE_LIST, OBSERVED = get_args(InputMode)

PROBABILISTIC_METHODS = tuple(key for key, locator in LOCATORS.items() if locator.gives_probabilities)
EFFORT_OPTIONS = (1.0, 3.0, 10.0, 30.0)
MIN_TRIAL_SIZE = 2
MIN_TRIAL_COUNT = 10
MAX_TRIAL_COUNT = 2_000


@dataclass
class SnapshotSettings:
    input_mode: InputMode | None = None  # None follows what the Cascade page shows
    infected_count: int = 40
    node_list_text: str = ""
    use_cascade_model: bool = False
    use_times: bool = True  # those of an observed cascade
    known_times_text: str = ""
    observed_fraction: float = 1.0
    suspects: list[str] = field(default_factory=list)
    n_sources: int | None = None  # None is 1, or the source count of the simulated cascade
    evidence_digest: str = ""  # of `suspects` and `known_times_text` when they were last entered
    snapshot_digest: str = ""  # of the snapshot that they were entered for

    def __post_init__(self) -> None:
        self.infected_count = max(self.infected_count, 1)
        if not OBSERVED_FRACTION.is_in_range(self.observed_fraction):
            self.observed_fraction = 1.0
        if self.n_sources not in range(1, MAX_SOURCE_COUNT + 1):
            self.n_sources = None

    def reuse_evidence(self) -> None:
        """Apply `suspects` and `known_times_text` to the snapshot that is built next."""
        self.evidence_digest = ""
        self.snapshot_digest = ""

    def clear_evidence(self) -> None:
        self.suspects = []
        self.known_times_text = ""


@dataclass
class SourceSettings:
    comparison_methods: list[str] = field(default_factory=lambda: list(DEFAULT_METHODS[1:]))
    effort: float = 1.0
    selected_suspect: str | None = None  # the root of the infection tree that is shown
    primary_method: str = DEFAULT_LOCATOR  # the method whose probabilities are shown

    def __post_init__(self) -> None:
        self.select_primary_method(
            self.primary_method if self.primary_method in PROBABILISTIC_METHODS else DEFAULT_LOCATOR
        )
        if self.effort not in EFFORT_OPTIONS:
            self.effort = EFFORT_OPTIONS[0]

    @property
    def methods(self) -> tuple[str, ...]:
        return (self.primary_method, *self.comparison_methods)

    @property
    def comparison_options(self) -> list[str]:
        return [method for method in LOCATORS if method != self.primary_method]

    def select_primary_method(self, method: str) -> None:
        """Set `primary_method`, and keep only the distinct `comparison_methods` that are then valid."""
        self.primary_method = method
        options = self.comparison_options
        self.comparison_methods = [key for key in dict.fromkeys(self.comparison_methods) if key in options]


@dataclass
class SourceEvaluationSettings:
    cascade_size: int = 40
    cascade_count: int = 100
    backtest_enabled: bool = False
    use_topics: bool = False

    def __post_init__(self) -> None:
        self.cascade_size = max(self.cascade_size, MIN_TRIAL_SIZE)
        self.cascade_count = min(max(self.cascade_count, MIN_TRIAL_COUNT), MAX_TRIAL_COUNT)


def get_trial_size(workspace: Workspace) -> int:
    """Return the cascade size of the accuracy test, limited so that at least one node stays uninfected."""
    return min(workspace.get_settings(SourceEvaluationSettings).cascade_size, workspace.network.n_nodes - 1)
