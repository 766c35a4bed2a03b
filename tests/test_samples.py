"""The sample files, and the recorded example of the Home page."""

import json

import numpy as np
import pytest

import engine
from sample_data.catalog import DEFAULT_SAMPLE, EXAMPLE_FILE, EXAMPLE_MESSAGES, SAMPLE_DIRECTORY, SAMPLES
from sample_data.generators.example import record_example


def test_samples_have_documented_sizes():
    networks = [engine.read_network(*sample.get_network_paths()) for sample in SAMPLES]
    assert [(network.n_nodes, network.n_edges) for network in networks] == [
        (300, 878),
        (3_000, 17_477),
        (77, 254),
        (50, 515),
    ]


def test_sample_files_total_less_than_two_megabytes():
    assert sum(path.stat().st_size for path in SAMPLE_DIRECTORY.glob("*/*") if path.suffix != ".pyc") < 2_000_000


def test_recorded_example_matches_engine_output():
    recorded = json.loads((SAMPLE_DIRECTORY / EXAMPLE_FILE).read_bytes())
    expected = record_example(SAMPLE_DIRECTORY)
    assert recorded["topics"] == list(expected["topics"])
    assert recorded["members"] == expected["members"]
    for message in EXAMPLE_MESSAGES:
        assert recorded["cascades"][message]["nodes"] == expected["cascades"][message]["nodes"]
        assert recorded["cascades"][message]["times"] == pytest.approx(expected["cascades"][message]["times"], abs=1e-3)


def test_example_messages_spread_within_their_topic_in_most_runs():
    network = engine.read_network(*DEFAULT_SAMPLE.get_network_paths())
    topics = engine.fit_topics(network, DEFAULT_SAMPLE.k)
    for message in EXAMPLE_MESSAGES:
        model = engine.TopicSI(topics, topics.infer(message), **engine.TopicSI.presets["Strong topics"])
        runs = [
            engine.simulate(network, model, DEFAULT_SAMPLE.sources, rng=seed, max_infected=DEFAULT_SAMPLE.max_infected)
            for seed in range(100)
        ]
        dominant_topics = [np.bincount(topics.main_topics[run.nodes]).argmax() for run in runs]
        assert dominant_topics.count(topics.infer(message).argmax()) > 70
