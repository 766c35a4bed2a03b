"""The result of `evaluate_forecasts` as text and as a table."""

import numpy as np
import pandas as pd

from engine.data.time_scale import TimeScale
from engine.formatting import format_count

SIZE_TASK = "size"
ADOPTER_TASK = "next_adopter"
_TASK_TITLES = {SIZE_TASK: "Size", ADOPTER_TASK: "Next adopter"}
_LEARNED = "learned"
_METHOD_TITLES = {
    _LEARNED: "This forecast",
    "log_linear": "Log-linear in early speed",
    "constant": "The usual size",
    "counting": "Counting who followed whom",
    "popularity": "The most active accounts",
}
_PERCENT_HEADINGS = {
    "coverage": "In the 90% interval",
    "hits_at_10": "In the top 10",
    "hits_at_50": "In the top 50",
    "hits_at_100": "In the top 100",
}
_MIN_RELIABLE_CASE_COUNT = 100


def is_baseline_better(record: pd.DataFrame, task: str) -> bool:
    """Return whether `task` was tested, and a baseline scored better than the model."""
    if task not in record.index:
        return False
    losses = _get_losses(record, task)
    return bool(losses.min() < losses[_LEARNED])


def describe_record(record: pd.DataFrame) -> str:
    """Return, for each task, the model's score beside that of the best baseline."""
    return " ".join(describe_task_record(record, task) for task in _TASK_TITLES)


def describe_task_record(record: pd.DataFrame, task: str) -> str:
    """Return the model's score at `task` beside that of the best baseline, and which of them is better."""
    if task not in record.index:
        return f"{_TASK_TITLES[task]}: untested, because too little data precedes this moment."
    losses = _get_losses(record, task)
    baseline_loss = losses.drop(_LEARNED).min()
    if baseline_loss == losses[_LEARNED]:
        verdict = "a simple baseline did as well"
    else:
        verdict = "a simple baseline did better" if is_baseline_better(record, task) else "it beat the simple baselines"
    cases = format_count(int(record["case_count"][task, _LEARNED]), "held-out case")
    if task == SIZE_TASK:
        coverage = record["coverage"][task, _LEARNED]
        scores = (
            f"The forecast was typically off by a factor of {_to_error_factor(losses[_LEARNED]):.2f}, against "
            f"{_to_error_factor(baseline_loss):.2f}, and its 90% interval covered {coverage:.0%} of them"
        )
    else:
        scores = f"The forecast's top 10 held the next adopter in {-losses[_LEARNED]:.0%}, against {-baseline_loss:.0%}"
    return f"{_TASK_TITLES[task]}: {verdict} in {cases}. {scores}."


def list_record_caveats(record: pd.DataFrame, clock: TimeScale) -> list[str]:
    """Return what was tested, and the limits of the comparison."""
    caveats = ["The cases are the latest before this moment, and each was forecast from its own past."]
    if SIZE_TASK in record.index:
        length = format_count(int(record["prefix_length"][SIZE_TASK, _LEARNED]), "adopter")
        horizon = clock.format_duration(float(record["horizon"][SIZE_TASK, _LEARNED]))
        caveats.append(f"Sizes were forecast from the first {length}, {horizon} ahead. An error factor of 1 is exact.")
    if ADOPTER_TASK in record.index and (fraction := record["newcomer_fraction"][ADOPTER_TASK, _LEARNED]):
        caveats.append(f"Newcomers were {fraction:.1%} of the next adopters, and count as misses.")
    if record["case_count"].min() < _MIN_RELIABLE_CASE_COUNT:
        caveats.append(f"With fewer than {_MIN_RELIABLE_CASE_COUNT} cases, a difference may be sampling error.")
    return caveats


def build_record_table(record: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each task and method, with the size task first."""
    rows = record.loc[[task for task in _TASK_TITLES if task in record.index]]
    table = pd.DataFrame(
        {
            "Task": [_TASK_TITLES[task] for task, _ in rows.index],
            "Method": [_METHOD_TITLES[method] for _, method in rows.index],
            "Cases": rows["case_count"].to_numpy(np.int64),
        }
    )
    if SIZE_TASK in rows.index:
        table["Error factor"] = [round(_to_error_factor(error), 2) for error in rows["squared_log_error"]]
    for column, heading in _PERCENT_HEADINGS.items():
        if column in rows:
            table[heading] = rows[column].to_numpy()
    return table


def list_percent_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns of a record table that hold fractions."""
    return [heading for heading in _PERCENT_HEADINGS.values() if heading in table]


def _get_losses(record: pd.DataFrame, task: str) -> pd.Series:
    """Return the main metric of `task` by method, signed so that lower is better."""
    losses = record["squared_log_error"] if task == SIZE_TASK else -record["hits_at_10"]
    return pd.Series(losses[task])


def _to_error_factor(squared_log_error: float) -> float:
    """Convert a mean squared error of base-2 logs to the ratio of sizes that its root stands for."""
    return float(2 ** np.sqrt(squared_log_error))
