"""`evaluate_locators`, `backtest` and their metrics."""

from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from engine.data.network import Network
from engine.errors import InputError, Stopped
from engine.io.readers.cascades import read_cascades
from engine.source.evaluation.accuracy import evaluate_locators
from engine.source.evaluation.backtest import SourceBacktest, backtest
from engine.source.evaluation.metrics import LocatorEvaluation
from engine.source.learned.locator import fit_locator
from engine.source.locate import locate
from engine.source.locators.jordan_center import JordanCenter
from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.models.si import SI
from engine.spread.simulate import simulate
from engine.topics import fit
from engine.views.results.source.evaluation import describe_backtest
from tests.support.factories.ordered_cascades import build_ordered_adoptions
from tests.support.factories.repost_logs import build_star_log

NETWORK = Network.from_networkx(nx.connected_watts_strogatz_graph(200, 4, 0.2, seed=0))
POSTERIOR_ONLY = ["posterior"]


def build_observed_cascades(first_index):
    """Return SI cascades of ten nodes, in each of which the node at `first_index` is recorded as the earliest."""
    rows = []
    for source in range(120):
        infected = simulate(NETWORK, SI(), [source], rng=source, max_infected=10).infected
        rows += [(source, node, -1 if index == first_index else index) for index, node in enumerate(infected)]
    return read_cascades(pd.DataFrame(rows, columns=["cascade", "node", "time"]))


def test_metrics_match_known_rows():
    rows = {"cascade": range(4), "method": "posterior", "rank": [1, 2, 6, np.inf], "hops": [0, 1, 2, np.inf]}
    trials = LocatorEvaluation(pd.DataFrame(rows | {"level": [0, 0.45, 0.85, 1], "set_size": [3, 1, 6, 2]}))
    summary = trials.summary().loc["posterior", ["top_1", "top_5", "hops", "coverage", "set_size"]]
    assert summary.tolist() == [0.25, 0.5, 1, 0.5, 3]
    assert trials.within_hops()["posterior"].tolist() == [0.25, 0.5, 0.75]
    assert trials.calibration()[[0.4, 0.5, 0.9]].tolist() == [0.25, 0.5, 0.75]


def test_posterior_is_calibrated_on_its_own_model():
    coverage = evaluate_locators(NETWORK, SI(), 10, POSTERIOR_ONLY, cascades=200).calibration()
    assert coverage[0.9] > 0.86
    assert coverage[0.5] == pytest.approx(0.58, abs=0.13)  # a set exceeds its level by part of one node's probability


def test_executor_does_not_change_results():
    with ThreadPoolExecutor(2) as executor:
        distributed = evaluate_locators(NETWORK, SI(), 8, cascades=6, executor=executor)
    pd.testing.assert_frame_equal(distributed.rows, evaluate_locators(NETWORK, SI(), 8, cascades=6).rows)


def test_unreachable_size_is_rejected(monkeypatch):
    monkeypatch.setattr("engine.source.evaluation.accuracy._MAX_CONSECUTIVE_REJECTIONS", 20)
    with pytest.raises(InputError) as error:
        evaluate_locators(NETWORK, IndependentCascade(p=0), 5)
    assert (error.value.code, error.value.parameters) == ("unreachable_size", ("size",))


def test_rejection_sampling_can_be_cancelled():
    with pytest.raises(Stopped):
        evaluate_locators(NETWORK, IndependentCascade(p=0), 5, progress=lambda fraction: False)


def test_progress_increases_to_one_and_is_reported_within_trials():
    fractions = []
    evaluate_locators(NETWORK, SI(), 8, cascades=4, progress=fractions.append)
    assert (fractions == sorted(fractions), fractions[-1]) == (True, 1)
    assert fractions.count(0.5) > 1


def test_backtest_has_skill_if_cascades_follow_model():
    result = backtest(NETWORK, build_observed_cascades(first_index=0), methods=POSTERIOR_ONLY)
    assert result.skilful
    assert result.chance(1) == pytest.approx(0.1)
    assert result.doubt < 0.3


def test_backtest_widens_narrow_sets_and_scores_them_on_holdout():
    result = backtest(NETWORK, build_observed_cascades(first_index=5), methods=POSTERIOR_ONLY)
    assert not result.skilful
    assert result.held_out["coverage"]["as given"] < 0.7 < 0.8 < result.held_out["coverage"]["widened"]


@pytest.mark.parametrize(("hit_count", "is_named"), [(35, False), (60, True)])
def test_backtest_summary_names_significantly_better_method(hit_count, is_named):
    rows = [
        {"cascade": number, "size": 10, "method": method, "rank": 1 + (number >= count), "hops": 0, "set_size": 1}
        for method, count in (("posterior", 30), ("jordan_center", hit_count))
        for number in range(100)
    ]
    trials = LocatorEvaluation(pd.DataFrame(rows))
    result = SourceBacktest(trials=trials, method="posterior", doubt=0.0, held_out=pd.DataFrame(), no_first_poster=0)
    summary = describe_backtest(result)
    assert ("60%" in summary) == is_named == (JordanCenter.title in summary)


def test_backtest_has_no_skill_on_random_stars():
    log = build_star_log()
    result = backtest(log.network, log.cascades, methods=POSTERIOR_ONLY)
    assert not result.skilful
    pd.testing.assert_frame_equal(
        backtest(log.network, log.cascades, methods=POSTERIOR_ONLY, log=log).trials.rows, result.trials.rows
    )


@pytest.mark.parametrize(
    "run_trials",
    [
        lambda methods: backtest(NETWORK, build_observed_cascades(first_index=0), methods=methods, most=20).trials,
        lambda methods: evaluate_locators(NETWORK, SI(), 10, methods, cascades=20),
    ],
    ids=["backtest", "evaluate_locators"],
)
def test_adding_method_does_not_change_other_rows(run_trials):
    expected = run_trials(["posterior", "jordan_center"]).rows
    rows = run_trials(["infected_share", "posterior", "jordan_center"]).rows
    pd.testing.assert_frame_equal(rows[rows["method"] != "infected_share"].reset_index(drop=True), expected)


def test_backtest_fits_topics_to_earlier_text_only(monkeypatch):
    log = build_star_log(20)
    fit_topics = fit.fit_topics
    repost_counts = []

    def record_fit(network, k):
        repost_counts.append(network.links.weights.sum())
        return fit_topics(network, k)

    monkeypatch.setattr(fit, "fit_topics", record_fit)
    result = backtest(log.network.flipped(), log.cascades, methods=POSTERIOR_ONLY, log=log, k=2)
    assert "T-SI" in result.trials.assumption
    assert (repost_counts[0], repost_counts[-1]) == (0, 16 * 7)


ORDERED_NETWORK = Network.from_networkx(nx.path_graph([f"n{node}" for node in range(56)]))


def test_backtest_scores_learned_locator_on_earlier_data_only():
    adoptions = build_ordered_adoptions(55)
    cascades = read_cascades(adoptions)
    result = backtest(ORDERED_NETWORK, cascades)
    rows = result.trials.rows.query("method == 'learned'")
    assert (result.method, result.beats_chance("learned")) == ("posterior", True)
    assert result.trials.calibration("learned")[0.9] == result.trials.summary()["coverage"]["learned"]
    for row in rows.iloc[::8].itertuples():
        own_rows = adoptions[adoptions["cascade"] == row.cascade]
        earlier = read_cascades(adoptions[adoptions["time"] < own_rows["time"].min()])
        estimate = fit_locator(earlier, ORDERED_NETWORK).locate(own_rows["node"].tolist())
        expected = (estimate.ranking.index(own_rows["node"].iloc[0]) + 1, len(estimate.credible_set()), len(own_rows))
        assert (row.rank, row.set_size, row.size) == expected


def test_backtest_omits_learned_locator_if_history_is_short():
    cascades = read_cascades(build_ordered_adoptions(20))
    assert backtest(ORDERED_NETWORK, cascades).trials.probabilistic_methods == ["posterior"]
    with pytest.raises(InputError) as error:
        backtest(ORDERED_NETWORK, cascades, methods=["learned"])
    assert error.value.code == "insufficient_history"


@pytest.mark.parametrize("doubt", [0.8, 1.0])
def test_doubt_does_not_withhold_estimate(doubt):
    infected = [f"n{node}" for node in range(10, 25)]
    assert locate(ORDERED_NETWORK, infected, doubt=doubt).sources == ["n17"]


def test_backtest_rejects_too_few_cascades():
    log = build_star_log(4)
    with pytest.raises(InputError) as error:
        backtest(log.network, log.cascades)
    assert (error.value.code, error.value.values) == ("too_few_cascades", {"count": 4})
