"""Simulation of one scenario over a grid of one or two parameters."""

import math
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.errors import InputError, ParameterName
from engine.parallel import map_parallel
from engine.parameters import Parameter, validate_choice
from engine.progress import Progress
from engine.randomness import Rng
from engine.spread.models.base import Model
from engine.whatif.cutoff import restrict_network
from engine.whatif.intervals import estimate_mean
from engine.whatif.runner import Goal, ScenarioRunner, derive_common_seed, resolve_deadline, validate_run_count
from engine.whatif.scenario import STRENGTH_PARAMETER, Scenario

MAX_POINTS = 10_000
_MIN_PEAK_DISPERSION = 0.5
_MIN_MEAN_RATIO = 3
_DELAY_PARAMETER = Parameter("Intervention delay", "The time added to the start of every intervention.", low=0)


@dataclass(frozen=True, eq=False)
class SweepResult:
    """The result of `sweep`.

    Attributes
    ----------
    scenario : Scenario
        The scenario that was varied.
    parameters : dict of str to Parameter
        The varied parameters.
    table : DataFrame
        A row for each grid point: the parameter values, the mean outcome with its 95% interval (`mean`, `low`, `high`),
        and the distribution of the runs (`sd`, `p10`, `median`, `p90`).
    deadline : float or None
        The time at which outcomes were counted, or None for the end of each run.
    goal : {"reach", "positive"}
        The counted quantity.
    source_means, dispersion : ndarray
        For each row, the mean and the coefficient of variation of runs without background adopters. The number of
        those varies between runs at every strength, which would mask the tipping point.
    """

    scenario: Scenario
    parameters: dict[str, Parameter]
    table: pd.DataFrame
    deadline: float | None
    goal: Goal
    source_means: FloatArray
    dispersion: FloatArray

    @property
    def tipping_point(self) -> float | None:
        """The tipping point of a one-parameter sweep, or None. See `tipping_points`."""
        return self.tipping_points.get(None)

    @property
    def tipping_points(self) -> dict[float | None, float]:
        """The value of the first parameter at the peak of `dispersion`, by value of the second parameter.

        At the peak, some runs go extinct and others become large. An entry is omitted if the peak is at an end of the
        range or is at most 0.5, or if the mean varies by less than a factor of 3. A model that does not terminate has
        no entries, because its small runs are only slow ones. In a one-parameter sweep, the key is None.
        """
        if not self.scenario.model.terminates:
            return {}
        first_name, *other_names = self.parameters
        groups = self.table.groupby(other_names[0]) if other_names else [(None, self.table)]
        tipping_points: dict[float | None, float] = {}
        for second_value, rows in groups:
            peak_index = _find_dispersion_peak(self.source_means[rows.index], self.dispersion[rows.index])
            if peak_index is not None:
                key = second_value if isinstance(second_value, float) else None
                tipping_points[key] = float(rows[first_name].iloc[peak_index])
        return tipping_points


class _PointResult(NamedTuple):
    row: dict[str, float]
    source_mean: float
    dispersion: float


def get_numeric_parameters(model_class: type[Model]) -> dict[str, Parameter]:
    """Return the parameters of `model_class` that accept a number, by name."""
    return {name: parameter for name, parameter in model_class.get_parameters().items() if parameter.low is not None}


def get_sweep_parameters(scenario: Scenario) -> dict[str, Parameter]:
    """Return the parameters that `sweep` can vary for `scenario`, by name."""
    parameters = {"strength": STRENGTH_PARAMETER} | get_numeric_parameters(type(scenario.model))
    if scenario.interventions:
        parameters["delay"] = _DELAY_PARAMETER
    return parameters


def sweep(
    network: Network,
    scenario: Scenario,
    values: Mapping[str, Iterable[float]],
    runs: int = 200,
    *,
    max_time: float | None = None,
    goal: Goal = "reach",
    rng: Rng = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress = None,
) -> SweepResult:
    """Simulate a scenario at every point of a parameter grid, with the same random numbers.

    Parameters
    ----------
    network : Network
        The network to simulate on.
    scenario : Scenario
        The scenario to vary.
    values : mapping from str to iterable of float
        The values of one or two parameters. A key is a numeric parameter of the model, "strength" (a factor on its
        probabilities, weights or rates) or "delay" (added to the start time of every intervention).
    runs : int, default 200
        The number of runs at each point, at least 30.
    max_time, goal, rng, workers, progress
        As in `compare`.
    executor : concurrent.futures.Executor, optional
        Runs each point as one task.

    Returns
    -------
    SweepResult

    Examples
    --------
    >>> import engine, networkx as nx
    >>> path = engine.Network.from_networkx(nx.path_graph(4))
    >>> sweep(path, Scenario(engine.IndependentCascade(), ["0"]), {"p": [0, 1]}).table["mean"].tolist()
    [1.0, 4.0]
    """
    if not isinstance(values, Mapping) or len(values) not in (1, 2):
        raise InputError(
            ParameterName("values"),
            " must map one or two parameters to their values, as in {'p': [0.1, 0.2]}.",
            code="invalid_sweep_grid",
        )
    network = restrict_network(network, scenario.cutoff)
    deadline = resolve_deadline(network, scenario, max_time)
    parameters = {name: validate_choice("parameter", name, get_sweep_parameters(scenario)) for name in values}
    axes = [_validate_axis(name, parameters[name], axis_values) for name, axis_values in values.items()]
    point_count = math.prod(map(len, axes))
    if point_count > MAX_POINTS:
        raise InputError(
            ParameterName("values"),
            f" must define at most {MAX_POINTS:,} grid points; got {point_count:,}.",
            code="too_many_sweep_points",
        )
    points = [dict(zip(values, point, strict=True)) for point in product(*axes)]
    evaluate_point = partial(
        _evaluate_point, network, scenario, validate_run_count(runs), deadline, goal, derive_common_seed(rng)
    )
    results = list(map_parallel(evaluate_point, points, workers, progress, executor=executor))
    return SweepResult(
        scenario=scenario,
        parameters=parameters,
        table=pd.DataFrame([result.row for result in results]),
        deadline=deadline,
        goal=goal,
        source_means=np.array([result.source_mean for result in results]),
        dispersion=np.array([result.dispersion for result in results]),
    )


def _validate_axis(name: str, parameter: Parameter, values: Iterable[float]) -> list[float]:
    """Return the distinct `values` of the parameter `name` in ascending order."""
    numbers = list(values) if isinstance(values, Iterable) else []
    if not numbers:
        raise InputError(
            ParameterName(name, parameter.label), " requires a non-empty list of values.", code="empty_sweep_axis"
        )
    numeric_parameter = replace(parameter, choices=(), per_link=False)
    for number in numbers:
        numeric_parameter.validate(name, number)
    return sorted(set(map(float, numbers)))


def _apply_point(network: Network, scenario: Scenario, point: dict[str, float]) -> Scenario:
    model_values = dict(point)
    strength = model_values.pop("strength", 1)
    delay = model_values.pop("delay", 0)
    model = replace(scenario.model, **model_values)
    interventions = [replace(intervention, at=intervention.at + delay) for intervention in scenario.interventions]
    return replace(scenario, model=model, interventions=interventions).scale_strength(network, strength)


def _evaluate_point(
    network: Network,
    scenario: Scenario,
    run_count: int,
    deadline: float | None,
    goal: Goal,
    seed: int,
    point: dict[str, float],
) -> _PointResult:
    scenario = _apply_point(network, scenario, point)
    runner = ScenarioRunner.from_scenario(network, scenario, deadline, goal, seed)
    outcomes = runner.simulate_outcomes(run_count, workers=1)
    mean = estimate_mean(outcomes)
    p10, median, p90 = np.quantile(outcomes, [0.1, 0.5, 0.9])
    row = point | {"mean": mean.value, "low": mean.low, "high": mean.high}
    row |= {"sd": outcomes.std(), "p10": p10, "median": median, "p90": p90}

    if scenario.background is not None or scenario.calibration is not None:
        scenario = replace(scenario, background=None, calibration=None)
        runner = ScenarioRunner.from_scenario(network, scenario, deadline, goal, seed)
        outcomes = runner.simulate_outcomes(run_count, workers=1)
    source_mean = float(outcomes.mean())
    dispersion = float(outcomes.std()) / source_mean if source_mean else 0.0
    return _PointResult(row, source_mean, dispersion)


def _find_dispersion_peak(means: FloatArray, dispersion: FloatArray) -> int | None:
    """Return the index of the maximum of `dispersion`, or None if it does not indicate a tipping point."""
    peak_index = int(dispersion.argmax())
    is_interior = 0 < peak_index < len(dispersion) - 1
    if is_interior and dispersion[peak_index] > _MIN_PEAK_DISPERSION and means.max() >= _MIN_MEAN_RATIO * means.min():
        return peak_index
    return None
