from dataclasses import replace
from typing import NamedTuple

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import pdist

import engine
from engine.topics.imputation import impute_interests
from engine.views.results.topics.charts import embed_topics
from sample_data.generators.block_model import generate_block_model
from sample_data.generators.posts import generate_posts
from tests.support.factories.networks import build_text_network, networks


class PlantedFit(NamedTuple):
    network: engine.Network
    interests: np.ndarray
    topics: engine.Topics


@pytest.fixture(scope="module")
def planted():
    network, interests = generate_block_model(1, n_nodes=400, n_edges=1_500)
    rng = np.random.default_rng(0)
    network = build_text_network(network.to_networkx(), [generate_posts(mix, 15, rng) for mix in interests])
    return PlantedFit(network, interests, engine.fit_topics(network, 10))


def test_planted_interests_are_recovered(planted):
    _, interests, topics = planted
    correlations = np.corrcoef(interests.T, topics.interests.T)[:10, 10:]
    assert correlations[linear_sum_assignment(-correlations)].min() > 0.85
    assert topics.interests.sum(axis=1) == pytest.approx(1)


def test_suggest_topics_recovers_planted_topic_count():
    rng = np.random.default_rng(0)
    texts = [generate_posts(mix, 10, rng) for mix in rng.dirichlet([0.1] * 5, 150)]
    assert engine.suggest_topics(build_text_network(nx.empty_graph(150), texts)).k == 5


def test_embedding_of_three_topics_preserves_distances(planted):
    topics = engine.fit_topics(planted.network, 3)
    points, error = embed_topics(topics)
    assert pdist(points) == pytest.approx(pdist(np.sqrt(topics.word_weights)), rel=1e-3)
    assert error < 1e-3


def test_embedding_separates_topics_with_disjoint_words(planted):
    distances = pdist(embed_topics(replace(planted.topics, word_weights=np.eye(10)))[0])
    assert distances.min() > distances.max() / 5


def test_top_words_replaces_words_only_with_frequent_phrase(planted):
    words = ("new", "york", "new york", "city", "city hall")
    topics = replace(planted.topics, vocabulary=words, word_weights=np.array([[30, 28, 25, 15, 2]]) / 100)
    assert topics.top_words(0) == ["new york", "city"]


def test_terse_top_words_repeats_no_word(planted):
    topics = replace(
        planted.topics, vocabulary=("long ride", "ride uphill", "bike"), word_weights=np.array([[5, 3, 2]]) / 10
    )
    assert topics.top_words(0, terse=True) == ["long ride", "bike"]


def test_fit_topics_is_deterministic(planted):
    network, _, topics = planted
    assert np.array_equal(engine.fit_topics(network, 10).interests, topics.interests)


def test_infer_returns_topic_of_matched_words(planted):
    topics = planted.topics
    item = topics.infer("TELESCOPE, comet and zzyzx!")
    assert (item.known, item.unknown) == (("telescope", "comet"), ("and", "zzyzx"))
    assert "telescope" in topics.top_words(item.argmax())
    assert item.max() > 0.9
    assert item.sum() == pytest.approx(1)
    assert "telescope" in planted.network.nodes["text"].iloc[topics.typical_nodes(item.argmax())[0]]


@pytest.mark.parametrize("message", ["", "zzyzx", "the and of"])
def test_infer_rejects_message_without_known_words(planted, message):
    with pytest.raises(engine.InputError) as caught:
        planted.topics.infer(message)
    assert caught.value.code == "unknown_words"


def test_topics_of_another_network_are_rejected(planted):
    other = generate_block_model(2, n_nodes=400, n_edges=1_500)[0]
    with pytest.raises(engine.InputError) as caught:
        engine.simulate(other, engine.TopicSI(planted.topics, np.ones(10)), ["0"])
    assert caught.value.code == "network_mismatch"


def test_with_names_rejects_duplicates(planted):
    with pytest.raises(engine.InputError) as caught:
        planted.topics.with_names(["same"] * 10)
    assert caught.value.code == "invalid_topic_names"


def test_interests_without_text_are_imputed_from_neighbors():
    graph = nx.Graph([("a", "c", {"weight": 3}), ("b", "c", {"weight": 1}), ("c", "d")])
    graph.add_node("isolated")
    nx.set_node_attributes(graph, {"a": "apples pears plums", "b": "engines wheels brakes"}, "Text")
    topics = engine.fit_topics(engine.Network.from_networkx(graph), 2)
    a, c, b, d, isolated = topics.interests
    assert np.array([c, d, isolated]) == pytest.approx(np.array([0.75 * a + 0.25 * b, c, (a + b) / 2]))
    assert abs(a - b).max() > 0.5
    assert (topics.neighbor_imputed_count, topics.mean_imputed_count) == (2, 1)


@given(networks())
def test_imputation_returns_mixes_and_preserves_known_rows(network):
    interests = np.random.default_rng(0).dirichlet([1, 1, 1], network.n_nodes)
    is_known = np.arange(network.n_nodes) % 3 == 0
    imputed, neighbor_imputed_count, mean_imputed_count = impute_interests(network, interests, is_known)
    assert imputed[is_known] == pytest.approx(interests[is_known])
    assert imputed.sum(axis=1) == pytest.approx(1)
    assert neighbor_imputed_count + mean_imputed_count == (~is_known).sum()


def test_network_without_text_falls_back_to_communities():
    network = engine.Network.from_networkx(nx.barbell_graph(6, 0))
    topics = engine.fit_topics(network, 10)
    assert (topics.origin, topics.k) == ("communities", 2)
    assert len({*topics.main_topics[:6]}) == len({*topics.main_topics[6:]}) == 1
    assert len(engine.simulate(network, engine.TopicSI(topics, [1, 0]), [0])) == 12
    with pytest.raises(engine.InputError) as caught:
        topics.infer("anything")
    assert caught.value.code == "topics_without_text"


def test_stop_words_follow_the_language_of_the_text():
    texts = ["le chat est dans la maison avec une souris", "la voiture est sur la route avec un camion"]
    topics = engine.fit_topics(build_text_network(nx.path_graph(2), texts, "bio"), 2)
    assert {"chat", "souris", "voiture", "camion"} <= set(topics.vocabulary)
    assert not {"le", "la", "est", "avec", "dans"} & set(topics.vocabulary)


@pytest.mark.parametrize(
    ("name", "value", "code"),
    [("k", 1, "out_of_range"), ("k", 5, "insufficient_text"), ("column", "bio", "unknown_column")],
)
def test_invalid_arguments_raise_coded_errors(name, value, code):
    network = build_text_network(nx.path_graph(2), ["apples pears", "engines wheels"])
    with pytest.raises(engine.InputError) as caught:
        engine.fit_topics(network, **{name: value})
    assert caught.value.code == code
    assert name in caught.value.parameters
