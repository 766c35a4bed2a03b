"""What-ifs on an observed cascade: no future data, agreement with the forecast, and unsupported effects."""

from dataclasses import replace
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import engine
from engine.data.history import AdoptionHistory
from engine.views.results.whatif.continuation import describe_recorded_growth
from engine.whatif.intervals import estimate_relative_change
from engine.whatif.link_share import estimate_link_share
from engine.whatif.selection import blocking, problem
from engine.whatif.selection.heuristics import select_default_targets
from tests.support.factories.repost_logs import (
    COLUMNS,
    build_chain_posts,
    build_star_log,
    read_posts,
    select_late_cascade,
)

POSTS = build_chain_posts()
LOG = read_posts(POSTS)
NAME = select_late_cascade(LOG)
MOMENT = float(LOG.cascades.cascade(NAME, LOG.network).times[4])
HORIZON = 3_600


@cache
def get_fit():
    return engine.fit_continuation(LOG, LOG.network, NAME, MOMENT, HORIZON)


def compute_answers(log):
    """Return the result of every entry point, each given the log's whole network."""
    fit = engine.fit_continuation(log, log.network, NAME, MOMENT, HORIZON)
    topics = engine.fit_topics(fit.network, 2)
    calibrated = fit.scenario(engine.TopicSI(topics, topics.interests[fit.prefix.nodes[0]]))
    calibrated = replace(
        calibrated, calibration=replace(calibrated.calibration, replicates=calibrated.calibration.replicates[:3])
    )
    cascade = log.cascades.cascade(NAME, log.network)
    answers = [fit.forecast, fit.link_share.replicates.tolist()]
    for scenario in (calibrated, engine.continue_from(cascade, engine.LinearThreshold(), MOMENT)):
        blocked_nodes, correction_sources = select_default_targets(log.network, scenario, 2)
        scenarios = [
            scenario,
            scenario.plus(engine.Block(blocked_nodes)),
            scenario.plus(engine.Correct(correction_sources)),
        ]
        answers += [
            engine.compare(log.network, scenarios, 50).to_frame().to_csv(),
            engine.sweep(log.network, scenario, {"strength": [0.5, 2]}, 30).table.to_csv(),
            engine.choose_against(log.network, scenario, k=2),
            engine.score_against(log.network, scenario, blocked_nodes, runs=30).to_frame().to_csv(),
        ]
    return answers


@cache
def get_expected_answers():
    return compute_answers(LOG)


@settings(max_examples=3, derandomize=True, deadline=None, phases=[Phase.generate])
@given(seed=st.integers(0, 1_000), keep_fraction=st.sampled_from([0, 0.5]))
def test_data_after_moment_changes_no_answer(seed, keep_fraction):
    rng = np.random.default_rng(seed)
    kept_posts = POSTS[(POSTS["time"] <= MOMENT) | (rng.random(len(POSTS)) < keep_fraction)]
    author = POSTS.set_index("post").loc[NAME, "user"]
    added_rows = [
        (f"u{user}", author, f"added{user}", NAME, int(MOMENT) + 1 + index, "comet flood levee")
        for index, user in enumerate(rng.choice(200, 40, replace=False))
    ]
    log = read_posts(pd.concat([kept_posts, pd.DataFrame(added_rows, columns=COLUMNS)], ignore_index=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(problem, "_INFECTION_BUDGET", 20_000)
        patch.setattr(blocking, "_MAX_SHORTLIST_RUNS", 50)
        assert compute_answers(log) == get_expected_answers()


def test_run_cannot_use_link_that_later_repost_created():
    rows = [("a", "", "p", "", 1, ""), ("b", "a", "q", "p", 2, ""), ("c", "b", "r", "q", 5, "")]
    log = read_posts(pd.DataFrame(rows, columns=COLUMNS))
    cascade = log.cascades.cascade("p", log.network)
    for model in (engine.SI(), engine.IndependentCascade(np.ones(2))):
        scenario = engine.continue_from(cascade, model, at=2)
        comparison = engine.compare(log.network, [scenario, scenario.plus(engine.Cut([("b", "c")]))], max_time=50)
        assert comparison.to_frame()["mean"].tolist() == [0, 0]


def test_inferred_network_is_inferred_again_from_earlier_adoptions():
    network = engine.infer_network(LOG.cascades)
    scenario = engine.continue_from(LOG.cascades.cascade(NAME, network), engine.SI(), MOMENT)
    simulated_network = engine.compare(network, [scenario], 30).runs[0].network
    assert simulated_network.fingerprint == network.restrict_links(MOMENT).fingerprint != network.fingerprint


@pytest.mark.parametrize("model", [engine.SI(), engine.IndependentCascade()], ids=lambda model: model.key)
def test_no_action_matches_forecast_and_interval_includes_fit_uncertainty(model):
    fit = get_fit()
    forecast = engine.fit_forecaster(LOG, at=MOMENT).predict_size(fit.question.prefix, HORIZON, now=MOMENT)
    baseline = fit.scenario(model)
    comparison = engine.compare(LOG.network, [baseline, baseline.plus(engine.Block(list(baseline.sources)))])
    assert comparison.mean(0).value == pytest.approx(forecast.median - forecast.current_size, rel=0.01)
    assert comparison.get_curve(0)["mean"].iloc[[0, -1]].tolist() == pytest.approx(
        [0, comparison.mean(0).value], abs=0.01
    )
    effect = comparison.effect(1)
    monte_carlo_effect = estimate_relative_change(*comparison.outcomes)
    assert -1 < effect.low < effect.value < effect.high < 0
    assert effect.high - effect.low > 2 * (monte_carlo_effect.high - monte_carlo_effect.low)


def test_link_share_counts_only_adoptions_that_trace_to_prefix():
    # In each cascade, b follows the prefix a, and d follows only the background adopter c.
    graph = nx.DiGraph((f"{tail}{index}", f"{head}{index}") for index in range(200) for tail, head in ("ab", "cd"))
    rows = [(index, f"{node}{index}", 10 * index + step) for index in range(200) for step, node in enumerate("abcd")]
    history = AdoptionHistory.from_cascades(
        engine.read_cascades(pd.DataFrame(rows, columns=["cascade", "node", "time"]))
    )
    share = estimate_link_share(history, engine.Network.from_networkx(graph), 5_000, 1, 9, np.random.default_rng(0))
    assert share.value == pytest.approx(1 / 3, abs=0.01)


def test_recorded_growth_is_counted_over_horizon_or_until_data_ends():
    question = get_fit().question
    times = LOG.cascades.cascade(NAME, LOG.network).times
    expected_count = ((times > MOMENT) & (times <= MOMENT + HORIZON)).sum()
    assert f" {expected_count} more" in describe_recorded_growth(question)
    assert question.clock.format_time(MOMENT + 1) in describe_recorded_growth(replace(question, data_end=MOMENT + 1))


def test_unsupported_effect_raises_error_with_its_cause():
    star_log = build_star_log()
    shuffled_network = replace(LOG.network, ids=LOG.network.ids[::-1], link_history=None)
    early_name = LOG.cascades.names[LOG.cascades.sizes[:10].argmax()]
    early_cascade = LOG.cascades.cascade(early_name, LOG.network)
    fits_by_code = {
        "reposts_credit_author": engine.fit_continuation(star_log, star_log.network, "p70", 7_000),
        "no_reachable_nodes": engine.fit_continuation(LOG, LOG.network, LOG.cascades.names[0], LOG.cascades.times[0]),
        "links_explain_nothing": engine.fit_continuation(LOG.cascades, shuffled_network, NAME, MOMENT, HORIZON),
        "insufficient_history": engine.fit_continuation(LOG, shuffled_network, early_name, early_cascade.times[2]),
    }
    for code, fit in fits_by_code.items():
        with pytest.raises(engine.InputError) as raised:
            fit.scenario(engine.SI())
        assert raised.value.code == code
