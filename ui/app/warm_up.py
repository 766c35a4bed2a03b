"""Import of the slow libraries and compilation of the kernels, in the background after the first page run."""

import threading

import streamlit as st

import engine
from sample_data.catalog import DEFAULT_SAMPLE
from ui.state.dataset import Dataset, load_sample_dataset

_DELAY_SECONDS = 2  # lets the first page finish loading


@st.cache_resource(show_spinner=False)
def schedule_warm_up() -> None:
    """Start the warm-up thread, once for each server process."""
    timer = threading.Timer(_DELAY_SECONDS, _run_warm_up, [load_sample_dataset(DEFAULT_SAMPLE)])
    timer.daemon = True
    timer.start()


def _run_warm_up(dataset: Dataset) -> None:
    # Deferred: it imports numba, which Home does not need.
    from engine.source.locators.registry import LOCATORS

    network = dataset.network
    engine.lay_out(network)
    topics = engine.fit_topics(network, DEFAULT_SAMPLE.k)
    topic_model = engine.TopicSI(topics, topics.interests[0])
    cascade = engine.simulate(network, topic_model, DEFAULT_SAMPLE.sources, max_infected=DEFAULT_SAMPLE.max_infected)
    for method in LOCATORS:
        engine.locate(network, cascade.infected, topic_model, method)
    for model in (engine.PolarityThreshold(), engine.IndependentCascade()):
        engine.simulate(network, model, DEFAULT_SAMPLE.sources)
    if dataset.ratings is not None:
        engine.fit_influence(network, dataset.ratings, workers=1).predict(dataset.ratings)
