"""Each name that the docs of commit f337887 show still exists."""

import importlib
import inspect
import tomllib
from io import BytesIO

import pandas as pd
import pytest

import engine
from engine.lessons.catalogue import LESSONS
from tests.released.cases import FROZEN_DIRECTORY, load_cascades, load_network, load_ratings

NAMES = tomllib.loads((FROZEN_DIRECTORY / "names.toml").read_text("utf-8"))


@pytest.fixture(scope="module")
def owners(api_page):
    """The namespace in which the owner expressions of `names.toml` are evaluated."""
    for module_name in NAMES["modules"]:
        importlib.import_module(module_name)
    namespace, _ = api_page
    network = load_network()
    scenario = engine.Scenario(engine.IndependentCascade(), ["n00"])
    posts = pd.DataFrame({"user": ["ana", "ben"], "time": [1, 2], "text": ["Comet", "RT @ana: Comet"]})
    return namespace | {
        "log": engine.read_reposts(posts),
        "suggestion": engine.suggest_topics(network),
        "estimate": namespace["found"],
        "trials": engine.evaluate_locators(network, engine.SI(), size=5, cascades=2),
        "backtest_result": engine.backtest(network, load_cascades(), most=10),
        "opinion_comparison": engine.compare_opinions(network, load_ratings(), "forecast", methods=["bl1"]),
        "scenario": scenario,
        "comparison": engine.compare(network, [scenario], runs=30),
        "sweep_result": engine.sweep(network, scenario, {"p": [0.1, 0.2]}),
        "strength_fit": engine.fit_strength(network, scenario.model, load_cascades()),
        "lesson": LESSONS["reviews"],
        "study": LESSONS["reviews"].study(rng=0),
    }


@pytest.mark.parametrize("module_name", NAMES["modules"])
def test_module_has_documented_names(module_name):
    module = importlib.import_module(module_name)
    assert [name for name in NAMES["modules"][module_name] if not hasattr(module, name)] == []


@pytest.mark.parametrize("owner", NAMES["parameters"])
def test_callable_has_documented_parameters(owner, owners):
    parameters = inspect.signature(eval(owner, owners)).parameters
    assert [name for name in NAMES["parameters"][owner] if name not in parameters] == []


@pytest.mark.parametrize("owner", NAMES["attributes"])
def test_instance_has_documented_attributes(owner, owners):
    instance = eval(owner, owners)
    assert [name for name in NAMES["attributes"][owner] if not hasattr(instance, name)] == []


@pytest.mark.parametrize("owner", NAMES["labels"])
def test_container_has_documented_labels(owner, owners):
    container = eval(owner, owners)
    assert [label for label in NAMES["labels"][owner] if label not in container] == []


def test_save_project_accepts_documented_keywords(owners):
    log = owners["log"]
    stream = BytesIO()
    layout = engine.lay_out(log.network)
    engine.save_project(stream, log.network, title="Synthetic", cascades=log.cascades, log=log, layout=layout)
    project = engine.open_project(BytesIO(stream.getvalue()))
    assert (project.title, project.cascades.names, len(project.log.posts)) == ("Synthetic", log.cascades.names, 2)
    assert project.layout.positions == pytest.approx(layout.positions)
