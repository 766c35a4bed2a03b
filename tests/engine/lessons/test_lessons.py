"""Each lesson's claim must hold for every value of its control, and for seeds other than the page's."""

import re
from functools import cache

import networkx as nx
import numpy as np
import pytest

from engine.errors import Stopped
from engine.lessons import blocking, center, messages, reviews, tipping
from engine.lessons.catalogue import LESSONS
from engine.views.scene import Scene

parametrize_seeds = pytest.mark.parametrize("seed", range(3))  # the page uses 0


@cache
def run_study(key, seed=0):
    return LESSONS[key].study(rng=seed)


def extract_numbers(text):
    return [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]


def compute_survival_probability(p, degree):
    """Return the probability that a branching process on a regular tree is infinite."""
    branch_extinction = 0.0
    for _ in range(200):
        branch_extinction = (1 - p + p * branch_extinction) ** (degree - 1)
    return 1 - (1 - p + p * branch_extinction) ** degree


@pytest.mark.parametrize("key", LESSONS)
def test_every_control_value_has_distinct_answer_and_same_views(key):
    lesson = LESSONS[key]
    study = run_study(key)
    assert study.correct_choice in lesson.choices
    assert list(study.findings) == study.table[lesson.control_label].tolist()
    assert len({finding.answer for finding in study.findings.values()}) == len(study.findings)
    assert study.initial_scene.cascade is None
    for row, finding in enumerate(study.findings.values()):
        assert list(finding.views) == list(study.findings[lesson.default_value].views)
        chart = finding.views["Chart"]
        assert [list(trace.y) for trace in chart.data] == [study.table[trace.name].tolist() for trace in chart.data]
        assert chart.layout.shapes[0].x0 < row < chart.layout.shapes[0].x1
        for view in finding.views.values():
            if isinstance(view, Scene):
                view.validate_network(study.network)


@pytest.mark.parametrize("key", LESSONS)
def test_progress_callback_cancels_study(key):
    with pytest.raises(Stopped):
        LESSONS[key].study(progress=lambda fraction: False)


@parametrize_seeds
def test_tipping_matches_branching_process(seed):
    study = run_study("tipping", seed)
    assert study.correct_choice == "Over 20 times as many"
    for control_value, mean_size, outbreak_fraction in study.table.to_numpy():
        answer = study.findings[control_value].answer
        p = float(control_value.removesuffix("%")) / 100
        branching_factor = (tipping.DEGREE - 1) * p
        assert round(branching_factor, 1) in extract_numbers(answer)
        if branching_factor < 1:
            assert "dwindles" in answer
            assert mean_size == pytest.approx(1 + tipping.DEGREE * p / (1 - branching_factor), rel=0.2)
            assert outbreak_fraction < 0.01
        elif branching_factor == 1:
            assert "the tipping point" in answer
        else:
            assert "snowball" in answer
            assert outbreak_fraction == pytest.approx(compute_survival_probability(p, tipping.DEGREE), abs=0.12)
    size_before, size_after = extract_numbers(study.explanation)
    assert size_after > 20 * size_before


@parametrize_seeds
def test_messages_first_readers_follow_topic(seed):
    study = run_study("messages", seed)
    football_counts = study.table["Football fans"].to_numpy()
    assert study.correct_choice == "About 9 in 10"
    assert football_counts[0] / messages.READER_COUNT == pytest.approx(0.9, abs=0.04)
    assert (np.diff(football_counts) < 0).all()
    # The communities are symmetric, so swapping the topics swaps the counts.
    assert football_counts == pytest.approx(messages.READER_COUNT - football_counts[::-1], abs=2)
    for control_value, football_count, music_count in study.table.to_numpy():
        finding = study.findings[control_value]
        assert extract_numbers(finding.answer) == [messages.READER_COUNT, football_count, music_count]
        if abs(football_count - music_count) <= 2:
            assert "Both circles" in finding.answer
        else:
            assert ("But football" if football_count > music_count else "But music") in finding.answer
        typical_nodes = finding.views["A typical run"].cascade.nodes
        assert (typical_nodes < messages.COMMUNITY_SIZE).sum() == pytest.approx(football_count, abs=8)


def test_messages_author_has_six_neighbors_in_each_community():
    neighbors = np.array([int(node_id) for node_id in run_study("messages").network.to_networkx()["Sam"]])
    assert np.bincount(neighbors > messages.COMMUNITY_SIZE).tolist() == [6, 6]


@parametrize_seeds
def test_center_error_exceeds_posterior_error_for_uneven_rates(seed):
    study = run_study("centre", seed)
    center_errors = study.table["Centre"].tolist()
    posterior_errors = study.table["Posterior"].tolist()
    assert study.correct_choice == "On its slow, western side"
    assert extract_numbers(study.explanation)[1] > center.RUN_COUNT / 2
    assert center_errors[0] == pytest.approx(posterior_errors[0], abs=0.4)
    assert center_errors[-1] > max(center_errors[0] + 0.4, 1.5 * posterior_errors[-1])
    for row, finding in list(enumerate(study.findings.values()))[1:]:
        drift, *reported_errors = extract_numbers(finding.answer)
        assert reported_errors == [center_errors[row], posterior_errors[row]]
        assert center_errors[row] > posterior_errors[row]
        assert drift > 0
        assert "-" not in finding.answer  # extract_numbers ignores signs


def test_center_marker_is_barycenter_of_snapshot():
    study = run_study("centre")
    for finding in study.findings.values():
        scene = finding.views["A typical snapshot"]
        subgraph = study.network.to_networkx().subgraph(study.network.ids_of(scene.priority_nodes))
        ids_by_label = {marker.label: study.network.ids[marker.node] for marker in scene.markers}
        assert ids_by_label["Centre"] in nx.barycenter(subgraph)


def test_center_question_shows_default_snapshot_without_markers():
    study = run_study("centre")
    scene = study.findings[LESSONS["centre"].default_value].views["A typical snapshot"]
    assert study.initial_scene.priority_nodes.tolist() == scene.priority_nodes.tolist()
    assert not study.initial_scene.markers


@parametrize_seeds
def test_reviews_low_quality_reduces_adoption_only_under_lt_ps(seed):
    study = run_study("reviews", seed)
    quality = np.array(reviews.QUALITY_PERCENTAGES) / 100
    counts = study.table.iloc[:, 1:].to_numpy()
    lt_ps_adopters, lt_ps_negative, ic_n_adopters, ic_n_negative = counts.T
    assert study.correct_choice == "Sales collapse, and critics stay few"
    assert min(lt_ps_adopters[0], ic_n_adopters[0]) > 0.95 * reviews.NODE_COUNT
    assert (np.diff(lt_ps_adopters) < 0).all()
    # Under LT-PS, an adopter's opinion depends only on quality. Under IC-N, the reach does not depend on quality.
    assert lt_ps_negative == pytest.approx((1 - quality) * (lt_ps_adopters - reviews.SOURCE_COUNT), abs=2)
    assert lt_ps_negative.max() < reviews.NODE_COUNT / 5
    assert np.ptp(ic_n_adopters) <= 3
    assert (ic_n_negative[1:] > 1.3 * (1 - quality[1:]) * ic_n_adopters[1:]).all()
    for row, finding in list(enumerate(study.findings.values()))[1:]:
        assert extract_numbers(finding.answer) == counts[row].tolist()


@parametrize_seeds
def test_blocking_bridges_beats_heuristics_and_matches_greedy_search(seed):
    study = run_study("blocking", seed)
    table = study.table.iloc[1:]
    assert "link the circles" in study.correct_choice
    assert study.table.iloc[0, 1:].nunique() == 1
    assert (table["Go-betweens"] < table[["Hubs", "Sources' friends"]].min(axis=1) - 10).all()
    assert table["Search"].to_numpy() == pytest.approx(table["Go-betweens"].to_numpy(), abs=6)
    for row in table.to_dict("records"):
        finding = study.findings[row["People blocked"]]
        assert extract_numbers(finding.answer)[1:3] == [row["Go-betweens"], row["Hubs"]]
        highlight = finding.views["Hubs"].highlight
        is_unblocked = highlight.group_indices < 2
        assert highlight.intensities[is_unblocked].sum() == pytest.approx(row["Hubs"], abs=0.5)


def test_blocking_only_bridge_nodes_disconnect_community():
    network = run_study("blocking").network
    graph = network.to_networkx()
    source = network.ids[blocking.SOURCE_NODES[0]]
    disconnected_counts = {
        node_id: len(graph) - 1 - len(nx.node_connected_component(nx.restricted_view(graph, [node_id], []), source))
        for node_id in nx.articulation_points(graph)
    }
    major_cuts = {node_id: count for node_id, count in disconnected_counts.items() if count > 1}
    assert major_cuts == dict.fromkeys(network.ids_of(blocking.BRIDGE_NODES), blocking.COMMUNITY_SIZE)
    assert {graph.degree[node_id] for node_id in major_cuts} == {6}
