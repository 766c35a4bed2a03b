import io

import pandas as pd
import pytest

import engine
from headwater import SAMPLES


@pytest.fixture(scope="module")
def contents():
    network = engine.read_network(SAMPLES / "town/edges.csv")
    cascades = engine.read_cascades(SAMPLES / "town/cascades.csv")
    return {
        "network": network,
        "cascades": cascades,
        "forecaster": engine.fit_forecaster(cascades, network, rng=3),
        "locator": engine.fit_locator(cascades, network, rng=3),
    }


def fail_on_progress(fraction):
    pytest.fail("A model was fitted again.")


def test_reopened_models_answer_without_fitting(contents):
    file = io.BytesIO()
    engine.save_project(file, **contents)
    project = engine.open_project(file)
    ids = contents["network"].ids[:6]
    prefix = pd.DataFrame({"node": ids, "time": contents["cascades"].times.max() + 1})

    expected = contents["forecaster"]
    assert project.forecaster.rank_adopters(prefix, progress=fail_on_progress).equals(expected.rank_adopters(prefix))
    assert project.forecaster.predict_size(prefix, 600, progress=fail_on_progress) == expected.predict_size(prefix, 600)
    estimate = project.locator.locate(ids, progress=fail_on_progress)
    assert estimate.probability.equals(contents["locator"].locate(ids).probability)


@pytest.mark.parametrize("name", ["forecaster", "locator"])
def test_model_is_refused_with_other_cascades(contents, name):
    other = engine.read_cascades(contents["cascades"].to_frame().head(50))
    with pytest.raises(engine.InputError) as raised:
        engine.save_project(io.BytesIO(), contents["network"], cascades=other, **{name: contents[name]})
    assert raised.value.parameters == (name,)
