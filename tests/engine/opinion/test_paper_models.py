from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime, minimize
from scipy.special import expit

import engine
from engine.data.network import Network
from engine.opinion.candidates import score_candidates
from engine.opinion.context import FitContext
from engine.opinion.exposures import build_exposures
from engine.opinion.history import RatingHistory
from engine.opinion.optimization.loss import RULE_THRESHOLD, compute_loss
from engine.opinion.optimization.parameter_vector import (
    PooledParameters,
    compute_offsets,
    pack_parameters,
    unpack_parameters,
)
from engine.opinion.optimization.projected_gradient import minimize_projected_gradient
from engine.opinion.paper_models import ArcWeightPredictor, LtPs
from engine.opinion.registry import METHODS
from tests.support.factories.networks import build_network
from tests.support.factories.ratings import (
    fit_town,
    make_rated_town,
    make_ratings,
    rated_networks,
    simulate_rating_rows,
)
from tests.support.reference.opinion import compute_influence_probability, enumerate_exposures

STAR = build_network("av", "bv", "cv", directed=True)
METHOD_KEYS = ["ic", "lt", "ia", "wp", "lt_ps"]
BACKGROUND_RATE = 0.01

STAR_POSITIVE_WEIGHTS = (0.35, 0.2, 0.1)
STAR_NEGATIVE_WEIGHTS = (0.05, 0.15, 0.25)
STAR_THRESHOLD = 0.25

parametrize_likelihoods = pytest.mark.parametrize("stepwise", [False, True], ids=["paper", "steps"])


def build_loss_function(key, network, ratings, stepwise=False):
    """Return the loss of the method `key` as a function of (parameters, node_mask), its offsets and a full mask."""
    spec = METHODS[key].spec
    all_nodes = range(network.n_nodes)
    offsets = compute_offsets(network, all_nodes)
    history = RatingHistory.from_ratings(network, ratings)
    exposures = spec.prepare_exposures(build_exposures(history, all_nodes, merge=True, with_times=stepwise))
    if stepwise:
        exposures = exposures.sort_entries_by_time()
    loss_function = partial(compute_loss, spec.rule, exposures, offsets, BACKGROUND_RATE)
    return loss_function, offsets, np.ones(network.n_nodes, bool)


def compute_reference_loss(key, network, ratings, parameters, stepwise):
    """Return the negative log-likelihood, one exposure at a time."""
    spec = METHODS[key].spec
    strengths = parameters if spec.rule == RULE_THRESHOLD else 1 - np.exp(-parameters)
    positive, negative, thresholds = unpack_parameters(network, strengths)
    arcs = list(zip(network.ids_of(network.arcs.tails), network.ids_of(network.arcs.heads), strict=True))
    times = ratings.to_frame().set_index(["user", "item"])["time"].to_dict()
    loss = 0
    for node, item, activated, neighbors in enumerate_exposures(network, ratings):
        entries = [
            (times[neighbor, item], arcs.index((neighbor, node)), is_positive or not spec.signed)
            for neighbor, is_positive in neighbors
        ]
        steps = sorted({time for time, _, _ in entries})
        probabilities = [
            compute_influence_probability(
                key,
                [positive[arc] for time, arc, is_positive in entries if time <= step and is_positive],
                [negative[arc] for time, arc, is_positive in entries if time <= step and not is_positive],
                thresholds[network.ids.index(node)],
            )
            for step in steps
        ]
        probability = max(probabilities) if stepwise else probabilities[-1]
        if stepwise and activated:
            is_next_step = times[node, item] == steps[-1] + 1
            probability = probability - max(probabilities[:-1], default=0) if is_next_step else 0
        loss -= np.log(1 - (1 - BACKGROUND_RATE) * (1 - probability) if activated else 1 - probability)
    return loss


def sample_star_ratings(item_count, negative_weights=STAR_NEGATIVE_WEIGHTS):
    """Sample from the paper's likelihood: a, b and c may rate each item, and then v decides once."""
    rng = np.random.default_rng(0)
    rows = []
    for item, opinions in enumerate(rng.choice([1, 0, -1], (item_count, 3), p=[0.45, 0.3, 0.25])):
        rows += [(node, item, 3 + 2 * opinion, 0) for node, opinion in zip("abc", opinions, strict=True) if opinion]
        net_weight = np.dot(opinions > 0, STAR_POSITIVE_WEIGHTS) - np.dot(opinions < 0, negative_weights)
        if net_weight > 0 and rng.random() < expit(20 * (net_weight - STAR_THRESHOLD)):
            rows.append(("v", item, 5, 1))
    return make_ratings(rows)


def fit_parameters(method, network, ratings):
    """Return the positive weights, negative weights and thresholds that `method` fits."""
    (predictor,) = method.fit(RatingHistory.from_ratings(network, ratings), FitContext())
    return unpack_parameters(network, predictor.parameters)


@pytest.mark.parametrize(
    ("key", "negative_weight", "expected"),
    [
        ("lt_ps", 0.4, 0.269),
        ("lt_ps", 0.6, 0),
        ("ia", 0.4, 0.352),
        ("wp", 0.4, 0.369),
        ("ic", 0.4, 0.44),
        ("lt", 0.4, 0.999),
    ],
)
def test_scores_match_worked_example(key, negative_weight, expected):
    method = METHODS[key]()
    history = RatingHistory.from_ratings(STAR, make_ratings([("a", "x", 5, 0), ("b", "x", 5, 0), ("c", "x", 1, 0)]))
    strengths = pack_parameters(STAR, np.array([0.3, 0.2, 0]), np.array([0, 0, negative_weight]), np.full(4, 0.15))
    parameters = strengths if method.spec.rule == RULE_THRESHOLD else -np.log1p(-strengths)
    predictor = ArcWeightPredictor(method, STAR, parameters, background_rate=0)

    candidates = score_candidates(history, [predictor.build_scorer(history, 0)])
    assert STAR.ids_of(candidates.nodes) == ["v"]
    assert candidates.positive_counts.tolist() == [2]
    assert candidates.negative_counts.tolist() == [1]
    assert candidates.scores[0, 0] == pytest.approx(expected, abs=5e-4)


@parametrize_likelihoods
@given(rated_networks(), st.sampled_from(METHOD_KEYS), st.integers(0, 99))
def test_loss_matches_reference(stepwise, rated_network, key, seed):
    network, rows = rated_network
    ratings = make_ratings(rows)
    loss_function, offsets, node_mask = build_loss_function(key, network, ratings, stepwise)
    parameters = np.random.default_rng(seed).uniform(0, 0.3, offsets[-1])
    losses, _, _ = loss_function(parameters, node_mask)
    assert losses.sum() == pytest.approx(compute_reference_loss(key, network, ratings, parameters, stepwise))


@parametrize_likelihoods
@pytest.mark.parametrize("key", METHOD_KEYS)
def test_gradient_matches_finite_differences(key, stepwise):
    rng = np.random.default_rng(0)
    network = Network.from_networkx(nx.complete_graph(5))
    rows = [(rng.integers(5), rng.integers(40), rng.choice([1, 5, 5]), rng.integers(4)) for _ in range(170)]
    loss_function, offsets, node_mask = build_loss_function(key, network, make_ratings(rows), stepwise)
    parameters = rng.uniform(0.01, 0.25, offsets[-1])

    expected = approx_fprime(parameters, lambda point: loss_function(point, node_mask)[0].sum(), 1e-7)
    _, gradient, _ = loss_function(parameters, node_mask)
    assert np.abs(expected).max() > 1
    assert gradient == pytest.approx(expected, rel=0.001, abs=1e-3)


@pytest.mark.parametrize("key", METHOD_KEYS)
def test_projected_gradient_reaches_scipy_minimum(key):
    ratings = sample_star_ratings(500, negative_weights=(0, 0, 0))
    loss_function, offsets, node_mask = build_loss_function(key, STAR, ratings)
    initial = PooledParameters(positive=0.2, negative=0.001, threshold=0.3).to_vector(offsets)
    lower_bounds = METHODS[key].spec.lower_bounds.to_vector(offsets)

    def compute_objective(parameters):
        return loss_function(parameters, node_mask)[0].sum() + 30 * ((parameters - initial) ** 2).sum()

    expected = minimize(compute_objective, initial, bounds=[(bound, 1) for bound in lower_bounds])
    solution = minimize_projected_gradient(
        loss_function, offsets, initial=initial, lower_bounds=lower_bounds, center=initial, penalty=30
    )
    assert compute_objective(solution) < expected.fun + 0.5


@pytest.mark.parametrize(
    ("key", "model", "parameter_names"),
    [
        ("ic", engine.IndependentCascade(0.12), ["p"]),
        ("ia", engine.IndependentActivation(0.2, 0.4, 0.7), ["p_positive", "p_negative"]),
        ("wp", engine.WeightProportional(0.2, 0.4, 0.7), ["p_positive", "p_negative"]),
        ("lt_ps", engine.PolarityThreshold(0.7, 20, 0.15, 0.1, 0.25), ["w_positive", "w_negative", "threshold"]),
    ],
    ids=["ic", "ia", "wp", "lt_ps"],
)
def test_only_stepwise_likelihood_recovers_simulation_parameters(key, model, parameter_names):
    network = Network.from_networkx(nx.random_regular_graph(8, 200, seed=0))
    rows = simulate_rating_rows(network, model, n_items=300, n_sources=6, positive_fraction=0.7)
    history = RatingHistory.from_ratings(network, make_ratings(rows))
    expected = pytest.approx([getattr(model, name) for name in parameter_names], rel=0.12)

    def get_mean_parameters(predictor):
        return [getattr(predictor.build_model(quality=1), name).values.mean() for name in parameter_names]

    (automatic_fit,) = METHODS[key](penalty=3000, likelihood="auto").fit(history, FitContext())
    assert automatic_fit.method.likelihood == "steps"
    assert get_mean_parameters(automatic_fit) == expected
    if model.signed:
        (paper_fit,) = METHODS[key](penalty=3000, likelihood="paper").fit(history, FitContext())
        assert get_mean_parameters(paper_fit) != expected


def test_variable_delays_select_paper_likelihood():
    assert fit_town("lt_ps").method.likelihood == "paper"


@pytest.mark.parametrize("shrink_to", ["mean", "zero"])
def test_fit_recovers_true_weights_and_threshold(shrink_to):
    # All nodes share one background rate. Isolated nodes lower it toward that of v, which is 0.
    graph = STAR.to_networkx()
    graph.add_nodes_from(range(1000))
    network = Network.from_networkx(graph)
    method = LtPs(penalty=1, shrink_to=shrink_to, likelihood="paper")
    positive, negative, thresholds = fit_parameters(method, network, sample_star_ratings(8000))
    assert positive == pytest.approx(STAR_POSITIVE_WEIGHTS, abs=0.03)
    assert negative == pytest.approx(STAR_NEGATIVE_WEIGHTS, abs=0.03)
    assert thresholds[network.ids.index("v")] == pytest.approx(STAR_THRESHOLD, abs=0.03)


def test_influential_nodes_get_higher_weights():
    network, rows = make_rated_town()
    positive, negative, thresholds = fit_parameters(LtPs(penalty=30), network, make_ratings(rows))
    is_influential = np.array(network.ids_of(network.arcs.tails), int) % 2 == 0
    assert (positive[is_influential][:, None] > positive[~is_influential]).mean() > 0.9
    parameters = np.concatenate([positive, negative, thresholds])
    assert 0 <= parameters.min() <= parameters.max() <= 1


def test_arc_without_evidence_takes_shrinkage_target():
    network = build_network("av", "bv", "cv", "yz", directed=True)
    ratings = sample_star_ratings(500)
    mean_weights, _, _ = fit_parameters(LtPs(penalty=30, shrink_to="mean"), network, ratings)
    zero_weights, _, _ = fit_parameters(LtPs(penalty=30, shrink_to="zero"), network, ratings)
    assert mean_weights[:3].min() < mean_weights[3] < mean_weights[:3].max()
    assert zero_weights[3] < 0.001
