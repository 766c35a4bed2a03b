import math
from dataclasses import replace
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from sample_data.catalog import DEFAULT_SAMPLE
from ui.state.dataset import load_sample_dataset
from ui.state.engine_call import EngineCall, SnippetValue, build_snippet
from ui.state.workspace import NetworkSettings, Workspace

LITERALS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda items: st.lists(items) | st.lists(items).map(tuple) | st.dictionaries(st.text(), items),
    max_leaves=8,
)


@pytest.fixture
def workspace():
    return Workspace(load_sample_dataset(DEFAULT_SAMPLE))


def execute_snippet(*items):
    variables = {"engine": engine}
    exec("\n".join(build_snippet(*items)), variables)
    return variables


def create_object(*arguments):
    return object()


def build_job(*arguments, label="Creating", **options):
    """Return a job whose result is a new object each time that it runs."""
    return EngineCall(create_object, arguments, label=label, **options)


def test_snippet_reproduces_result(workspace):
    workspace.get_settings(NetworkSettings).flipped = True
    model = EngineCall(engine.SI, (), {"rate": 2.0}, variable="model")
    options = {"sources": ["town_crier"], "max_infected": 20, "max_time": math.inf, "rng": 3}
    run = EngineCall(engine.simulate, (workspace.network_input, model), options, variable="run", label="Simulating")
    latest = run.get_attribute("infected").get_item(-1).assign_to("latest")
    variables = execute_snippet(latest)
    assert variables["run"].infected == workspace.run(run).infected
    assert variables["latest"] == workspace.run(latest)


@given(LITERALS)
def test_snippet_reproduces_literal(value):
    assert execute_snippet(EngineCall(list, ([value],), variable="result"))["result"] == [value]


def test_snippet_defines_each_dependency_once_and_in_order():
    values = SnippetValue([1, 2], "values", setup=["values = [1, 2]"])
    mean = EngineCall(fmean, (values,), {"weights": None}, variable="mean")
    largest = EngineCall(max, (mean, replace(mean), values.get_item(0)), variable="largest")
    assert build_snippet(largest, mean, "print(largest)") == [
        "from statistics import fmean",
        "values = [1, 2]",
        "mean = fmean(values)",
        "largest = max(mean, mean, values[0])",
        "print(largest)",
    ]


def test_different_calls_with_one_variable_get_different_names():
    first, second = (EngineCall(abs, (value,), variable="size") for value in (-1, -2))
    assert execute_snippet(EngineCall(list, ([first, second],), variable="sizes"))["sizes"] == [1, 2]


def test_call_copies_mutable_arguments(workspace):
    values = [1, 2]
    call = EngineCall(sum, (values,))
    values.append(3)
    assert workspace.run(call) == 3


@pytest.mark.parametrize(
    "create_argument",
    [
        lambda value: value,
        lambda value: {"nested": [value]},
        lambda value: np.array([value, 0]),
        lambda value: SnippetValue([value], "values"),
        lambda value: EngineCall(engine.SI, (), {"rate": value}),
        lambda value: build_job(value, label="Dependency"),
    ],
    ids=["scalar", "container", "array", "snippet value", "inline call", "job"],
)
def test_job_is_cached_until_an_argument_changes(workspace, create_argument):
    first, repeated, changed = (workspace.run(build_job(create_argument(value))) for value in (1.0, 1.0, 2.0))
    assert repeated is first
    assert changed is not first


def test_job_compares_data_frames_by_identity(workspace):
    frame = pd.DataFrame({"value": [1, 2]})
    first, repeated, copied = (
        workspace.run(build_job(SnippetValue(value, "frame"))) for value in (frame, frame, frame.copy())
    )
    assert repeated is first
    assert copied is not first


def test_job_is_shared_between_workspaces_only_on_sample_network(workspace):
    def run_in_new_workspace(dataset):
        other = Workspace(dataset)
        return other.run(build_job(other.network_input))

    sample = workspace.dataset
    upload = replace(sample, sample=None)
    assert run_in_new_workspace(sample) is run_in_new_workspace(sample)
    assert run_in_new_workspace(upload) is not run_in_new_workspace(upload)


def test_saved_result_replaces_job_only_on_its_network(workspace):
    saved_result = object()
    saved_results = {(workspace.network.fingerprint, "name"): saved_result}
    workspace.load(replace(workspace.dataset, saved_results=saved_results))
    assert workspace.run(build_job(workspace.network_input, saved_as="name")) is saved_result

    workspace.load(
        replace(workspace.dataset, network=engine.read_network(pd.DataFrame({"source": [1], "target": [2]})))
    )
    result = workspace.run(build_job(workspace.network_input, saved_as="name"))
    assert result is not saved_result
    assert workspace.get_saved_results() == {"name": result}
