"""On a repost log's own network, a cascade is located with only the links from before it began."""

import io
import math

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.links import Links
from engine.data.network import Network
from engine.errors import InputError
from tests.support.factories.repost_logs import build_star_log, build_star_posts

TRANSFORMS = {
    "as read": lambda network: network,
    "flipped": Network.flipped,
    "unweighted": Network.without_weights,
    "both": lambda network: network.without_weights().flipped(),
}
LOG = build_star_log(30)
CASCADE = LOG.cascades.cascade("p20", LOG.network)
START_TIME = CASCADE.times[0]


def build_earlier_network(before):
    """Count the reposts before the time `before` in the raw table."""
    posts = build_star_posts(30)
    reposts = posts[(posts["from_user"] != "") & (posts["time"] < before)]
    links = Links(
        LOG.network.get_indices(reposts["from_user"]), LOG.network.get_indices(reposts["user"]), np.ones(len(reposts))
    )
    return Network.from_links(LOG.network.ids, links, directed=True)


def assert_same_probabilities(actual, expected):
    pd.testing.assert_series_equal(actual.probability, expected.probability)


@pytest.mark.parametrize("transform_name", TRANSFORMS)
@pytest.mark.parametrize("rows", [slice(None), slice(6), slice(None, None, 2)], ids=["whole", "prefix", "subset"])
def test_locate_uses_only_earlier_links_by_default(transform_name, rows):
    transform = TRANSFORMS[transform_name]
    infected = CASCADE.infected[rows]
    estimate = engine.locate(transform(LOG.network), infected)
    assert_same_probabilities(estimate, engine.locate(transform(build_earlier_network(START_TIME)), infected))
    assert estimate.probability.max() < 0.9


def test_superset_of_cascade_is_matched():
    infected = [*CASCADE.infected, *sorted(set(LOG.network.ids) - set(CASCADE.infected))[:2]]
    expected = engine.locate(build_earlier_network(START_TIME), infected)
    assert_same_probabilities(engine.locate(LOG.network, infected), expected)


def test_infinite_cutoff_uses_all_links():
    expected = engine.locate(build_earlier_network(math.inf), CASCADE.infected)
    assert_same_probabilities(engine.locate(LOG.network, CASCADE.infected, before=math.inf), expected)


def test_default_cutoff_is_start_of_earliest_matching_cascade():
    posts = pd.DataFrame(
        {"user": ["ana", "ben"] * 2, "time": [1, 2, 3, 4], "text": ["A", "RT @ana: A", "B", "RT @ana: B"]}
    )
    log = engine.read_reposts(posts)
    assert not engine.locate(log.network, ["ana", "ben"]).informative
    assert engine.locate(log.network, ["ana", "ben"], before=3).sources == ["ana"]
    assert engine.locate(log.before(3), ["ana", "ben"]).sources == ["ana"]
    assert not engine.locate(log.before(2.5).flipped().restrict_links(1), ["ana", "ben"]).informative


def test_late_cutoff_is_moved_to_cascade_start():
    expected = engine.locate(build_earlier_network(START_TIME), CASCADE.infected)
    assert_same_probabilities(engine.locate(LOG.before(START_TIME + 500), CASCADE.infected), expected)


def test_likeliest_tree_uses_only_earlier_links():
    arguments = CASCADE.infected, CASCADE.sources[0]
    expected = engine.likeliest_tree(build_earlier_network(START_TIME), *arguments)
    pd.testing.assert_frame_equal(engine.likeliest_tree(LOG.network, *arguments).to_frame(), expected.to_frame())


def test_model_inputs_are_mapped_to_earlier_links():
    earlier = build_earlier_network(START_TIME)
    infected = CASCADE.infected
    topics = engine.community_topics(LOG.network, 2)
    tails, heads = map(LOG.network.ids_of, LOG.network.links[:2])
    probabilities = dict(zip(zip(tails, heads, strict=True), np.linspace(0.1, 0.9, len(tails)), strict=True))
    for model, earlier_model in (
        (engine.TopicSI(topics, [1, 0]), engine.TopicSI(topics.interests, [1, 0])),
        (engine.IndependentCascade(list(probabilities.values())), engine.IndependentCascade(probabilities)),
    ):
        expected = engine.locate(earlier, infected, earlier_model)
        assert_same_probabilities(engine.locate(LOG.network, infected, model), expected)


@pytest.mark.parametrize("transform_name", TRANSFORMS)
def test_backtest_uses_only_earlier_links_by_default(transform_name):
    network = TRANSFORMS[transform_name](LOG.network)
    result = engine.backtest(network, LOG.cascades, methods=["posterior"])
    assert not result.skilful
    for name, set_size in result.trials.rows.set_index("cascade")["set_size"].items():
        cascade = LOG.cascades.cascade(name, network)
        earlier = TRANSFORMS[transform_name](build_earlier_network(cascade.times[0]))
        assert set_size == len(engine.locate(earlier, cascade.infected).credible_set())


def test_backtest_rejects_network_from_another_log():
    with pytest.raises(InputError) as error:
        engine.backtest(build_earlier_network(START_TIME), LOG.cascades, log=LOG)
    assert error.value.code == "network_mismatch"


def test_evaluate_locators_uses_all_links():
    arguments = {"model": engine.SI(), "size": 3, "methods": ["posterior"], "cascades": 20}
    expected = engine.evaluate_locators(build_earlier_network(math.inf), **arguments).rows
    pd.testing.assert_frame_equal(engine.evaluate_locators(LOG.network, **arguments).rows, expected)


@pytest.mark.parametrize("time", ["2024-03-02", pd.Timestamp("2024-03-02"), pd.Timestamp("2024-03-02 01:00+01:00")])
def test_cutoff_accepts_dates(time):
    dates = ["2024-03-01 09:00", "2024-03-01 10:00", "2024-03-02 00:00"]
    texts = ["A", "RT @ana: A", "RT @ana: A"]
    log = engine.read_reposts(pd.DataFrame({"user": ["ana", "ben", "cy"], "time": dates, "text": texts}))
    assert list(log.before(time).to_networkx().edges) == [("ana", "ben")]
    assert engine.locate(log.network, ["ana", "ben"], before=time).sources == ["ana"]


@pytest.mark.parametrize("time", [math.nan, pd.NaT, "soon"])
def test_invalid_cutoff_is_rejected(time):
    with pytest.raises(InputError) as error:
        LOG.before(time)
    assert error.value.parameters == ("time",)
    for network in (LOG.network, build_earlier_network(math.inf)):
        with pytest.raises(InputError) as error:
            engine.locate(network, CASCADE.infected, before=time)
        assert error.value.parameters == ("before",)


@pytest.mark.parametrize("transform_name", TRANSFORMS)
@pytest.mark.parametrize("with_log", [True, False])
def test_reopened_project_uses_only_earlier_links(transform_name, with_log):
    """With the log, the file is as in format 1 and holds no link times. Without it, the network holds them."""
    transform = TRANSFORMS[transform_name]
    stream = io.BytesIO()
    engine.save_project(stream, transform(LOG.network), loaded=LOG.network, log=LOG if with_log else None)
    project = engine.open_project(io.BytesIO(stream.getvalue()))
    earlier = build_earlier_network(START_TIME)
    for network, expected in ((project.network, transform(earlier)), (project.loaded or project.network, earlier)):
        assert_same_probabilities(engine.locate(network, CASCADE.infected), engine.locate(expected, CASCADE.infected))
