import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

import engine
from engine.data.checkpoints import get_checkpoint
from engine.forecast.adopters.scorer import CandidateScorer, compute_gradients
from engine.forecast.forecaster import create_forecaster
from tests.support.factories.networks import build_network

RING_SIZE = 40
SUCCESSOR_PROBABILITY = 0.7


def read_frame(frame):
    return engine.read_cascades(io.BytesIO(frame.to_csv(index=False).encode()))


def build_prefix(nodes, start_time=4_000):
    return pd.DataFrame({"node": nodes, "time": start_time + np.arange(len(nodes))})


@pytest.fixture(scope="module")
def ring_adoptions():
    """Synthetic cascades in which the next adopter is the successor on a ring, or else a random node."""
    rng = np.random.default_rng(0)
    rows = []
    for cascade in range(400):
        node = rng.integers(RING_SIZE)
        for position in range(6):
            rows.append((f"c{cascade}", f"n{node}", 10 * cascade + position))
            node = (node + 1) % RING_SIZE if rng.random() < SUCCESSOR_PROBABILITY else rng.integers(RING_SIZE)
    return pd.DataFrame(rows, columns=["cascade", "node", "time"])


@pytest.fixture(scope="module")
def forecaster(ring_adoptions):
    return create_forecaster(read_frame(ring_adoptions), None, 0)


def test_rank_adopters_recovers_planted_probability(forecaster):
    rankings = [forecaster.rank_adopters(build_prefix([f"n{node}"])) for node in range(RING_SIZE)]
    assert [ranking.index[0] for ranking in rankings] == [f"n{(node + 1) % RING_SIZE}" for node in range(RING_SIZE)]
    assert np.mean([ranking.iloc[0] for ranking in rankings]) == pytest.approx(SUCCESSOR_PROBABILITY, abs=0.07)


def test_rank_adopters_returns_distribution_over_other_nodes(forecaster):
    ranking = forecaster.rank_adopters(build_prefix(["n3", "stranger", "n4"]))
    assert set(ranking.index) == {f"n{node}" for node in range(RING_SIZE)} - {"n3", "n4"}
    assert ranking.sum() == pytest.approx(1)
    assert ranking.is_monotonic_decreasing


def test_rank_adopters_accepts_moment_after_last_adoption(forecaster):
    ranking = forecaster.rank_adopters(build_prefix(["n3"], 3_950), now=4_000)
    assert ranking.sum() == pytest.approx(1)
    assert ranking.index[0] == "n4"


def test_rank_adopters_ignores_later_adoptions(forecaster, ring_adoptions):
    prefix = ring_adoptions[ring_adoptions["cascade"] == "c300"].head(3)
    truncated = create_forecaster(read_frame(ring_adoptions[ring_adoptions["time"] <= prefix["time"].max()]), None, 0)
    pd.testing.assert_series_equal(forecaster.rank_adopters(prefix), truncated.rank_adopters(prefix), check_exact=True)


def test_rank_adopters_learns_from_links_when_every_node_is_new():
    chains = [[f"n{cascade}_{position}" for position in range(3)] for cascade in range(150)]
    network = build_network(*[link for chain in chains for link in (chain[:2], chain[1:])], directed=True)
    frames = [build_prefix(chain, 10 * index).assign(cascade=index) for index, chain in enumerate(chains[:-1])]
    ranking = create_forecaster(read_frame(pd.concat(frames)), network, 0).rank_adopters(build_prefix(chains[-1][:1]))
    assert ranking.index[0] == chains[-1][1]


def test_rank_adopters_uses_text_to_choose_audience():
    audiences = {"football": "fan", "telescope": "astronomer"}
    subjects = np.random.default_rng(0).choice(list(audiences), 200)
    frames = [
        build_prefix(["editor", audiences[subject]], 10 * index).assign(cascade=index)
        for index, subject in enumerate(subjects)
    ]
    texts = {str(index): subject for index, subject in enumerate(subjects)}
    forecaster = create_forecaster(read_frame(pd.concat(frames)), None, 0, texts)
    for subject, reader in audiences.items():
        assert forecaster.rank_adopters(build_prefix(["editor"]), text=subject)[reader] > 0.8


@pytest.mark.parametrize(
    ("prefix", "code"),
    [
        (["n1"], "invalid_prefix"),
        (build_prefix([]), "invalid_prefix"),
        (build_prefix([None]), "invalid_prefix"),
        (build_prefix(["n1"], np.nan), "invalid_time"),
        (build_prefix(["n1"], 50), "insufficient_history"),
    ],
)
def test_rank_adopters_refuses_unusable_prefix(forecaster, prefix, code):
    with pytest.raises(engine.InputError) as raised:
        forecaster.rank_adopters(prefix)
    assert raised.value.code == code


def test_evaluate_forecasts_ranks_learned_method_above_popularity(ring_adoptions):
    table = engine.evaluate_forecasts(read_frame(ring_adoptions)).loc["next_adopter"]
    assert table.loc["learned", "map_at_10"] == pytest.approx(SUCCESSOR_PROBABILITY, abs=0.1)
    assert table.loc["popularity", "map_at_10"] < 0.2


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    weights = [rng.normal(size=shape) for shape in ((3, 4), (4, 1))]
    scorer = CandidateScorer(np.zeros(3), np.ones(3), weights, [rng.normal(size=4), rng.normal(size=1)])
    inputs = rng.normal(size=(5, 6, 3))
    offsets = rng.normal(size=(5, 6))

    def compute_loss():
        return -log_softmax(scorer.score(inputs.reshape(-1, 3)).reshape(5, 6) + offsets, axis=1)[:, 0].mean()

    gradients = compute_gradients(scorer, inputs, offsets)
    for parameter, gradient in zip([*scorer.weights, *scorer.biases], gradients, strict=True):
        for index in np.ndindex(parameter.shape):
            loss = compute_loss()
            parameter[index] += 1e-7
            assert (compute_loss() - loss) / 1e-7 == pytest.approx(gradient[index], abs=1e-4)


@given(st.integers(0, 10**9))
def test_checkpoint_keeps_at_least_four_fifths_of_events(event_count):
    checkpoint = get_checkpoint(event_count)
    assert 0.8 * event_count <= checkpoint <= event_count
    assert get_checkpoint(checkpoint) == checkpoint
