"""The example that the Home page plays. It is precomputed, so that the page waits for neither LDA nor numba."""

from pathlib import Path
from typing import Any

import engine
from sample_data.catalog import DEFAULT_SAMPLE, EXAMPLE_MESSAGES


def record_example(sample_directory: Path) -> dict[str, Any]:
    """Return the layout, the topics and one cascade for each example message, as JSON-serializable data."""
    network = engine.read_network(*DEFAULT_SAMPLE.get_network_paths(sample_directory))
    topics = engine.fit_topics(network, DEFAULT_SAMPLE.k)
    cascades = {}
    for message in EXAMPLE_MESSAGES:
        model = engine.TopicSI(topics, topics.infer(message), **engine.TopicSI.presets["Strong topics"])
        run = engine.simulate(network, model, DEFAULT_SAMPLE.sources, max_infected=DEFAULT_SAMPLE.max_infected)
        cascades[message] = {
            "nodes": run.nodes.tolist(),
            "times": run.times.round(4).tolist(),
            "parents": run.parents.tolist(),
        }
    return {
        "positions": engine.lay_out(network).positions.tolist(),
        "topics": topics.names,
        "members": topics.main_topics.tolist(),
        "cascades": cascades,
    }
