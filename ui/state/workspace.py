"""One visitor's data, settings and results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, cast

import engine
from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.reposts import RepostLog
from engine.graph.layout import Layout
from ui.state.dataset import Dataset
from ui.state.engine_call import EngineCall, Expression, SnippetValue
from ui.state.evaluation import PreparedCall, evaluate_expression, prepare_call
from ui.state.jobs import JobHandle

_LAYOUT_LABEL = "Laying out the network"


@dataclass
class NetworkSettings:
    flipped: bool = False
    weighted: bool = True

    def apply(self, network: Network) -> Network:
        oriented = network.flipped() if self.flipped else network
        return oriented if self.weighted else oriented.without_weights()


@dataclass
class PageHistory:
    visited_pages: list[str] = field(default_factory=list)  # the keys of the pages opened with this dataset


@dataclass(frozen=True)
class SavedSettings:
    """The decoded settings of a project or a link."""

    sections: dict[type, Any]
    reset_names: list[str]  # the display names of the stored values that were invalid


@dataclass(frozen=True)
class PendingLoad:
    """A dataset, with any saved settings, that is loaded once the user confirms."""

    dataset: Dataset
    settings: SavedSettings | None = None
    on_cancel: Callable[[], object] = field(default=lambda: None)


class Workspace:
    """The state that all pages and browser tabs of one visitor share."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.pending_load: PendingLoad | None = None
        self.reset_names: list[str] = []  # shown until the user dismisses them
        self.is_upload_selected = True  # False while a sample or a project takes precedence over uploaded files
        self._revision = 0  # incremented by each change that the user makes
        self._saved_revision = 0
        self._saved_dataset: Dataset | None = None
        self._settings: dict[type, Any] = {}
        self._unadapted_classes: set[type] = set()
        self._rendered_settings: dict[type, Any] = {}  # a copy of the settings at the end of the last page run
        self._state: dict[type, Any] = {}
        self._job_handles: dict[str, JobHandle[Any]] = {}  # by label
        self._saved_results: dict[str, tuple[tuple[str, str], Any]] = {}  # by label: ((fingerprint, name), result)
        self._networks: dict[tuple[bool, bool], Network] = {}  # by (flipped, weighted)

    def replace_dataset(
        self,
        dataset: Dataset,
        settings: SavedSettings | None = None,
        on_cancel: Callable[[], object] = lambda: None,
        confirm: bool = False,
    ) -> None:
        """Load `dataset`, or set `pending_load` if `confirm` is true or loading would discard unsaved changes."""
        if confirm or (self.has_unsaved_changes and self._would_reset_settings(dataset, settings)):
            self.pending_load = PendingLoad(dataset, settings, on_cancel)
        else:
            self.load(dataset, settings)

    def load(self, dataset: Dataset, settings: SavedSettings | None = None) -> None:
        """Load `dataset` without confirmation."""
        if self._would_reset_settings(dataset, settings):
            self._settings = dict(settings.sections) if settings else {}
            self.reset_names = list(settings.reset_names) if settings else []
            self._rendered_settings = {}
            self._saved_revision = self._revision
        if dataset.network is not self.dataset.network:
            self._networks = {}
        self.dataset = dataset
        self.pending_load = None
        self._saved_results = {}
        self._saved_dataset = None
        self._unadapted_classes = set(self._settings)
        for settings_class in list(self._settings):
            self.get_settings(settings_class)

    def _would_reset_settings(self, dataset: Dataset, settings: SavedSettings | None) -> bool:
        # Settings refer to node ids and column names, so they are valid only while those stay the same.
        return settings is not None or not dataset.has_same_nodes(self.dataset)

    @property
    def revision(self) -> int:
        return self._revision

    @property
    def has_unsaved_changes(self) -> bool:
        return self._revision != self._saved_revision

    @property
    def is_saved(self) -> bool:
        """Whether the last project that was written holds the current data and settings."""
        return self._saved_dataset is self.dataset and not self.has_unsaved_changes

    def mark_changed(self) -> None:
        """Record a change by the user. `track_page_run` detects the changes that widget callbacks make."""
        self._revision += 1

    def mark_saved(self, dataset: Dataset, revision: int) -> None:
        """Record that a project holds `revision`. A change made while it was being written stays unsaved."""
        self._saved_dataset = dataset
        self._saved_revision = max(revision, self._saved_revision)

    @contextmanager
    def track_page_run(self, page_key: str) -> Iterator[None]:
        """Record the visit, and count any difference in the settings since the last page run as the user's change."""
        if any(self._settings[cls] != rendered for cls, rendered in self._rendered_settings.items()):
            self.mark_changed()
        history = self.get_settings(PageHistory)
        history.visited_pages = sorted({*history.visited_pages, page_key})
        try:
            yield
        finally:
            self._rendered_settings = deepcopy(self._settings)

    def get_settings[Settings](self, settings_class: type[Settings]) -> Settings:
        """Return the workspace's instance of the dataclass `settings_class`.

        If the class defines `adapt_to_data(workspace)`, that is called on a new instance and after each `load`, to set
        the defaults that depend on the data. It must be idempotent, and must not raise, render or start a job.
        """
        if settings_class not in self._settings:
            self._settings[settings_class] = settings_class()
            self._unadapted_classes.add(settings_class)
        settings = self._settings[settings_class]
        if settings_class in self._unadapted_classes:
            self._unadapted_classes.discard(settings_class)
            if hasattr(settings, "adapt_to_data"):
                settings.adapt_to_data(self)
        return cast(Settings, settings)

    def has_settings(self, settings_class: type) -> bool:
        """Return whether an instance of `settings_class` was loaded or created for the current data."""
        return settings_class in self._settings

    def get_state[State](self, state_class: type[State]) -> State:
        """Return the workspace's instance of `state_class`. Unlike settings, it survives `load` and is never saved."""
        if state_class not in self._state:
            self._state[state_class] = state_class()
        return cast(State, self._state[state_class])

    def run[Result](self, expression: Expression[Result]) -> Result:
        """Evaluate `expression` and its dependencies, and return the result."""
        return cast(Result, evaluate_expression(expression, self._run_job).value)

    def get_cache_key(self, expression: Expression[Any]) -> object:
        """Return a value that changes whenever the result of `expression` may. Only its dependencies are evaluated."""
        if isinstance(expression, EngineCall):
            return prepare_call(expression, self._run_job).cache_key
        return evaluate_expression(expression, self._run_job).cache_key

    def _run_job(self, call: EngineCall[Any], prepared: PreparedCall) -> Any:
        assert call.label is not None
        shared = call.shared or self._is_sample_network(next(iter(prepared.args), None))
        compute = partial(self.compute, call.label, prepared.cache_key, prepared.execute, shared=shared)
        if call.saved_as is None:
            return compute()
        # A result from a project file takes precedence, so that its numbers do not depend on the installed version.
        key = (self.network.fingerprint, call.saved_as)
        result = self.dataset.saved_results[key] if key in self.dataset.saved_results else compute()
        self._saved_results[call.label] = key, result
        return result

    def compute[Result](
        self, label: str, inputs: object, function: Callable[..., Result], *, shared: bool = False
    ) -> Result:
        """Run `function(progress=...)` as a job, and cache its result under `label` while `inputs` stay equal.

        `inputs` must hold everything that the result depends on; `run` derives them from an `EngineCall`. All visitors
        share the job if `shared` is true or the first input is a sample's network.
        """
        handle = self._job_handles.get(label)
        if handle is None or handle.job.inputs != inputs:
            if handle is not None:
                handle.stop()
            first_input = inputs[0] if isinstance(inputs, tuple) else inputs
            handle = JobHandle(label, inputs, function, shared or self._is_sample_network(first_input))
            self._job_handles[label] = handle
        return handle.get_result()

    def _is_sample_network(self, value: object) -> bool:
        return value is self.dataset.network and self.dataset.sample is not None

    def get_saved_results(self) -> dict[str, Any]:
        """Return the available results of calls with `saved_as` on the current network, by that name."""
        results = {**self.dataset.saved_results, **dict(self._saved_results.values())}
        return {
            name: result for (fingerprint, name), result in results.items() if fingerprint == self.network.fingerprint
        }

    def restart_stopped_jobs(self) -> None:
        """Forget the stopped jobs, so that the next page run starts them again."""
        self._job_handles = {label: handle for label, handle in self._job_handles.items() if not handle.is_stopped}

    def cancel_unfinished_jobs(self) -> None:
        """Stop and forget the unfinished jobs of a disconnected visitor. They start again if the visitor returns."""
        for label, handle in list(self._job_handles.items()):
            if not handle.is_finished:
                handle.stop()
                self._job_handles.pop(label, None)

    @property
    def network(self) -> Network:
        """The dataset's network with the `NetworkSettings` applied."""
        settings = self.get_settings(NetworkSettings)
        key = (settings.flipped, settings.weighted)
        if key not in self._networks:
            self._networks[key] = settings.apply(self.dataset.network)
        return self._networks[key]

    @property
    def network_input(self) -> SnippetValue[Network]:
        """`network`, as an argument of an `EngineCall`."""
        return SnippetValue(self.network, "net", self._build_network_lines())

    @property
    def ratings_input(self) -> SnippetValue[Ratings]:
        """The dataset's ratings, which must exist, as an argument of an `EngineCall`."""
        return self._build_input(self.dataset.ratings, "ratings", self.dataset.ratings_code)

    @property
    def cascades_input(self) -> SnippetValue[Cascades]:
        """The dataset's observed cascades, which must exist, as an argument of an `EngineCall`."""
        return self._build_input(self.dataset.cascades, "cascades", self.dataset.cascades_code)

    @property
    def log_input(self) -> SnippetValue[RepostLog]:
        """The dataset's repost log, which must exist, as an argument of an `EngineCall`."""
        return self._build_input(self.dataset.log, "log", self.dataset.cascades_code)

    def _build_input[Data](self, data: Data | None, variable: str, code: str) -> SnippetValue[Data]:
        assert data is not None, f"the dataset has no {variable}"
        return SnippetValue(data, variable, [*self._build_network_lines(), code])

    def _build_network_lines(self) -> list[str]:
        settings = self.get_settings(NetworkSettings)
        method_calls = []
        if settings.flipped:
            method_calls.append(".flipped()")
        if not settings.weighted:
            method_calls.append(".without_weights()")
        if not method_calls:
            return [self.dataset.network_code]
        return [self.dataset.network_code, f"net = net{''.join(method_calls)}"]

    def get_layout(self) -> Layout:
        """Return the node positions. They are computed for the network as loaded, so no setting moves a node."""
        network = self.dataset.network
        layout = self.dataset.layout or self.compute(_LAYOUT_LABEL, network, partial(engine.lay_out, network))
        return replace(layout, fingerprint=self.network.fingerprint)

    def get_finished_layout(self) -> Layout | None:
        """Return what `get_layout` would, or None if that would wait. Any thread may call this."""
        layout = self.dataset.layout
        handle = self._job_handles.get(_LAYOUT_LABEL)
        if layout is None and handle and handle.has_result and handle.job.inputs is self.dataset.network:
            layout = handle.job.future.result()
        return layout and replace(layout, fingerprint=self.network.fingerprint)
