"""`fit_locator`: accuracy on planted patterns, invariances, and the absence of future data."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import engine
from engine.source.learned.locator import create_locator, restore_locator
from tests.support.factories.ordered_cascades import START_INTERVAL, build_ordered_adoptions, list_snapshots
from tests.support.factories.repost_logs import build_star_log

ADOPTIONS = build_ordered_adoptions()
SNAPSHOTS = list_snapshots(ADOPTIONS)
NEW_SNAPSHOTS = list_snapshots(build_ordered_adoptions(300, seed=1))
HISTORY = engine.read_cascades(ADOPTIONS)
NETWORK = engine.Network.from_networkx(nx.relabel_nodes(nx.gnp_random_graph(50, 0.1, 0, directed=True), "n{}".format))


@pytest.fixture(scope="module")
def locator():
    return engine.fit_locator(HISTORY, NETWORK)


def assert_same_estimate(actual, expected):
    pd.testing.assert_series_equal(actual.probability, expected.probability, check_exact=True)
    assert actual.credible_set() == expected.credible_set()
    assert actual.record == expected.record
    assert actual.explain(actual.ranking[0]) == expected.explain(expected.ranking[0])


def test_accuracy_approaches_oracle_and_sets_cover(locator):
    estimates = [(locator.locate(nodes), nodes[0]) for nodes in NEW_SNAPSHOTS]
    oracle_top_1 = np.mean([min(nodes, key=lambda node: int(node[1:])) == nodes[0] for nodes in NEW_SNAPSHOTS])
    assert np.mean([estimate.sources == [source] for estimate, source in estimates]) > oracle_top_1 - 0.15
    assert np.mean([source in estimate.credible_set() for estimate, source in estimates]) > 0.85
    assert np.mean([len(estimate.credible_set()) for estimate, _ in estimates]) < 4
    assert locator.record.beats_random


def test_links_identify_source_without_recurring_nodes():
    rows = [(cascade, f"{cascade}-{rank}", 10 * cascade + rank) for cascade in range(50) for rank in range(6)]
    graph = nx.DiGraph((f"{cascade}-{rank}", f"{cascade}-{rank + 1}") for cascade in range(51) for rank in range(5))
    history = engine.read_cascades(pd.DataFrame(rows, columns=["cascade", "node", "time"]))
    infected = [f"50-{rank}" for rank in range(6)]
    assert engine.fit_locator(history, engine.Network.from_networkx(graph)).locate(infected).credible_set() == ["50-0"]
    unlinked = engine.fit_locator(history).locate(infected)
    assert not unlinked.informative
    assert len(unlinked.credible_set()) == 6
    assert unlinked.record.top_1 == pytest.approx(unlinked.record.random_top_1)


def test_locate_ranks_every_id_once(locator):
    estimate = locator.locate(["n55", "n1", "absent", "n1", 7])
    assert isinstance(estimate, engine.SourceEstimate)
    assert sorted(estimate.ranking) == ["7", "absent", "n1", "n55"]
    assert estimate.unknown == ("7", "absent", "n55")
    assert estimate.probability.sum() == pytest.approx(1)
    assert estimate.credible_set(1.0) == estimate.ranking


def test_locate_ignores_order_of_infected(locator):
    infected = [*NEW_SNAPSHOTS[0], "tied a", "tied b", "tied c"]
    assert_same_estimate(locator.locate(infected[::-1]), locator.locate(infected))


def test_ties_are_not_broken_by_id_order(locator):
    winners = [locator.locate([f"{group}-0", f"{group}-1"]).ranking[0] for group in range(200)]
    assert 70 < sum(winner.endswith("-0") for winner in winners) < 130


@pytest.mark.parametrize(
    "select_nodes",
    [list, lambda nodes: nodes[:4], lambda nodes: nodes[1:], lambda nodes: [*nodes, "later a", "later b"]],
    ids=["whole", "prefix", "subset", "superset"],
)
def test_snapshot_of_own_cascade_uses_only_preceding_events(locator, select_nodes):
    start_time = 80 * START_INTERVAL
    infected = select_nodes(SNAPSHOTS[80])
    estimate = locator.locate(infected)
    past = engine.read_cascades(ADOPTIONS[ADOPTIONS["time"] < start_time])
    assert (estimate.cascade, estimate.before) == ("c80", start_time)
    assert_same_estimate(estimate, engine.fit_locator(past, NETWORK).locate(infected))


def test_new_snapshots_rarely_match(locator):
    assert sum(locator.locate(nodes).cascade is not None for nodes in NEW_SNAPSHOTS) <= 3


@pytest.mark.parametrize("moment", [3_100, 5_017, 9_950])
def test_later_data_changes_no_answer(locator, moment):
    changed = ADOPTIONS.copy()
    is_later = changed["time"] >= moment
    changed.loc[is_later, "node"] = np.random.default_rng(0).choice(["n1", "n2", "n3", "new"], is_later.sum())
    other = engine.fit_locator(engine.read_cascades(changed.iloc[::-1]), NETWORK, at=moment)
    for infected in ([*NEW_SNAPSHOTS[0], "new"], SNAPSHOTS[110]):
        assert_same_estimate(other.locate(infected, before=moment), locator.locate(infected, before=moment))


def test_network_of_own_reposts_is_not_evidence():
    log = build_star_log()
    locator = engine.fit_locator(log, log.network)
    assert not locator.uses_network
    assert locator.record == engine.fit_locator(log.cascades).record
    assert not locator.record.beats_random


def test_contributions_sum_to_log_odds_and_report_counts(locator):
    infected = NEW_SNAPSHOTS[0]
    estimate = locator.locate(infected)
    totals = [sum(item.log_odds for item in estimate.explain(node)) for node in estimate.ranking]
    log_probabilities = np.log(estimate.probability.to_numpy())
    np.testing.assert_allclose(totals, log_probabilities - log_probabilities.mean(), atol=1e-8)

    node = estimate.ranking[0]
    own = [nodes for nodes in SNAPSHOTS if node in nodes]
    others = set(infected) - {node}
    graph = NETWORK.to_networkx()
    assert {item.kind: (item.count, item.total) for item in estimate.explain(node)} == {
        "first_adopter": (sum(nodes[0] == node for nodes in own), len(own)),
        "early_adopter": (sum(nodes.index(node) < len(nodes) // 2 for nodes in own), len(own)),
        "activity": (len(own), len(SNAPSHOTS)),
        "precedence": (
            sum(len(others & set(nodes[nodes.index(node) :])) for nodes in own),
            sum(len(others & set(nodes)) for nodes in own),
        ),
        "degree": (graph.out_degree(node), graph.in_degree(node)),
        "snapshot_links": (len(others & set(graph[node])), len(others)),
    }


def test_suspects_receive_all_probability(locator):
    estimate = locator.locate(["n1", "n20", "n30", "n40"], suspects=["n30", "n40", "n2"])
    assert estimate.probability[["n30", "n40"]].sum() == pytest.approx(1)
    assert set(estimate.credible_set(1.0)) == {"n30", "n40"}


def test_thirty_cases_are_required():
    assert engine.fit_locator(engine.read_cascades(build_ordered_adoptions(30))).record.case_count == 20
    adoptions = build_ordered_adoptions(30)
    adoptions.loc[1, "time"] = 0  # the first cascade now has two first adopters
    with pytest.raises(engine.InputError) as caught:
        engine.fit_locator(engine.read_cascades(adoptions))
    assert (caught.value.code, caught.value.values) == ("insufficient_history", {"count": 29, "required": 30})


def test_snapshot_of_early_cascade_is_uninformative(locator):
    estimate = locator.locate(SNAPSHOTS[3])
    assert (estimate.sources, estimate.record) == ([], None)
    assert estimate.note_codes == ("matching_cascade", "insufficient_history")
    assert sorted(estimate.credible_set()) == sorted(SNAPSHOTS[3])


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda locator: locator.locate([]), "no_nodes"),
        (lambda locator: locator.locate(["n1"], before="soon"), "invalid_time"),
        (lambda locator: locator.locate(["n1"], before=500), "insufficient_history"),
        (lambda locator: locator.locate(["n1"], suspects=["n2"]), "too_few_suspects"),
        (lambda locator: locator.locate(["n1"]).explain("n2"), "unknown_node"),
        (lambda _: engine.fit_locator(ADOPTIONS), "invalid_type"),
        (lambda _: engine.fit_locator(HISTORY, "edges.csv"), "invalid_type"),
        (lambda locator: restore_locator(HISTORY, None, locator.to_arrays()), "invalid_locator_state"),
        (lambda _: restore_locator(HISTORY, None, {}), "invalid_locator_state"),
    ],
)
def test_invalid_input_raises_input_error(locator, call, code):
    with pytest.raises(engine.InputError) as caught:
        call(locator)
    assert caught.value.code == code


def test_restored_locator_answers_without_fitting(locator):
    expected = [locator.locate(nodes) for nodes in (NEW_SNAPSHOTS[0], SNAPSHOTS[60])]
    restored = restore_locator(HISTORY, NETWORK, locator.to_arrays())
    fractions = []
    for estimate in expected:
        assert_same_estimate(restored.locate(estimate.ranking, progress=fractions.append), estimate)
    assert not fractions


def test_cancelled_fit_can_be_repeated(locator):
    unfitted = create_locator(HISTORY, NETWORK)
    with pytest.raises(engine.Stopped):
        unfitted.locate(["n1", "absent"], progress=lambda _: False)
    assert unfitted.record == locator.record
