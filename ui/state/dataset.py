"""The data that a visitor works on: a sample, a project or uploaded files."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

import engine
from engine.data.cascades import Cascades
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.reposts import RepostLog
from engine.graph.layout import Layout
from sample_data.catalog import SAMPLE_DIRECTORY, Sample

# Names of saved results.
FORECASTER_RESULT_NAME = "forecaster"
LOCATOR_RESULT_NAME = "locator"


@dataclass(frozen=True, eq=False)
class Dataset:
    """A network and the data that refers to its nodes, with the Python source that loads each part."""

    title: str
    network: Network
    ratings: Ratings | None
    network_code: str  # defines `net`
    ratings_code: str  # defines `ratings`, after `network_code`
    sample: Sample | None = None
    cascades: Cascades | None = None
    log: RepostLog | None = None
    cascades_code: str = ""  # defines `cascades`, after `network_code`, unless that does; one of the two defines `log`
    layout: Layout | None = None  # from a project file
    saved_results: Mapping[tuple[str, str], Any] = field(default_factory=dict)  # by network fingerprint and name
    settings: Mapping[str, Any] | None = None  # in their stored form
    files: tuple[object, ...] = ()  # the uploads that the network was read from

    @property
    def is_project(self) -> bool:
        """Whether the user opened the dataset from a project file."""
        return self.sample is None and not self.files

    def has_same_nodes(self, other: "Dataset") -> bool:
        """Return whether both hold one network, or the same files read into the same nodes and columns."""
        if self.network is other.network:
            return True
        return (
            bool(self.files)
            and self.files == other.files
            and self.network.nodes.columns.equals(other.network.nodes.columns)
            and set(self.network.ids) == set(other.network.ids)
        )


def format_topics_name(k: int, column: str | None) -> str:
    """Return the name of `k` topics from `column` in `Dataset.saved_results`."""
    return f"{k} topics from {column!r}"


@st.cache_resource(show_spinner=False)
def load_sample_dataset(sample: Sample) -> Dataset:
    """Read a built-in sample, once for all visitors."""
    network_paths = ", ".join(f"SAMPLES / {name!r}" for name in (sample.edges_file, sample.nodes_file) if name)
    dataset = Dataset(
        title=sample.title,
        network=engine.read_network(*sample.get_network_paths()),
        ratings=engine.read_ratings(SAMPLE_DIRECTORY / sample.ratings_file) if sample.ratings_file else None,
        cascades=engine.read_cascades(SAMPLE_DIRECTORY / sample.cascades_file) if sample.cascades_file else None,
        network_code=f"from headwater import SAMPLES\n\nnet = engine.read_network({network_paths})",
        ratings_code=f"ratings = engine.read_ratings(SAMPLES / {sample.ratings_file!r})",
        cascades_code=f"cascades = engine.read_cascades(SAMPLES / {sample.cascades_file!r})",
        sample=sample,
    )
    if not sample.is_inferred or dataset.cascades is None:
        return dataset
    # Deferred: it imports numba, which would delay the first render of Home.
    from engine.analysis.inference.network import restore_inferred_network

    return replace(
        dataset,
        network=restore_inferred_network(dataset.cascades, dataset.network),
        network_code=f"from headwater import SAMPLES\n\n{dataset.cascades_code}\nnet = engine.infer_network(cascades)",
        cascades_code="",
    )
