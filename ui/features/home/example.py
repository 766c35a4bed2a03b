"""The precomputed example that the Home page plays."""

import json
from typing import NamedTuple

import numpy as np
import streamlit as st

from engine.data.cascade import Cascade
from engine.data.network import Network
from engine.graph.layout import Layout
from engine.views.results.topics.summary import build_topic_coloring
from engine.views.scene import Coloring
from sample_data.catalog import DEFAULT_SAMPLE, EXAMPLE_FILE, SAMPLE_DIRECTORY
from ui.state.dataset import load_sample_dataset


class RecordedExample(NamedTuple):
    """The default sample's network, colored by topic, with one cascade for each message."""

    network: Network
    layout: Layout
    coloring: Coloring
    cascades: dict[str, Cascade]


@st.cache_resource(show_spinner=False)
def load_example() -> RecordedExample:
    """Read the file that `sample_data.generators.example` records."""
    network = load_sample_dataset(DEFAULT_SAMPLE).network
    recording = json.loads((SAMPLE_DIRECTORY / EXAMPLE_FILE).read_bytes())
    cascades = {
        message: Cascade(
            network,
            nodes=np.array(run["nodes"]),
            times=np.array(run["times"]),
            parents=np.array(run["parents"]),
            opinions=np.ones_like(run["nodes"]),
        )
        for message, run in recording["cascades"].items()
    }
    return RecordedExample(
        network=network,
        layout=Layout(network.fingerprint, np.array(recording["positions"])),
        coloring=build_topic_coloring(recording["topics"], np.array(recording["members"])),
        cascades=cascades,
    )
