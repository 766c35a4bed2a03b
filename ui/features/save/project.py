"""Serialization of a workspace as a project file."""

import io

import engine
from engine.opinion.fitted import FittedInfluence
from ui.features.topics.compute import apply_topic_names
from ui.features.topics.settings import TopicSettings
from ui.state.dataset import FORECASTER_RESULT_NAME, LOCATOR_RESULT_NAME, format_topics_name
from ui.state.settings_schema import AUTOMATIC_TOPIC_NAMES_KEY
from ui.state.stored_settings import encode_settings, select_foreign_settings
from ui.state.workspace import Workspace


def write_project(workspace: Workspace) -> bytes:
    """Return the project file for the current state of `workspace`, with the changes of every tab.

    Streamlit calls this outside a script run, when the download is requested, so it must not render anything.
    """
    revision = workspace.revision
    dataset = workspace.dataset
    network = workspace.network
    results = workspace.get_saved_results()
    settings = select_foreign_settings(dataset.settings or {}) | encode_settings(workspace)

    topics = None
    if workspace.has_settings(TopicSettings):
        topic_settings = workspace.get_settings(TopicSettings)
        topics = results.get(format_topics_name(topic_settings.k, topic_settings.column))
    if topics is not None:
        settings[AUTOMATIC_TOPIC_NAMES_KEY] = topics.names
        topics = apply_topic_names(workspace, topics)

    stream = io.BytesIO()
    engine.save_project(
        stream,
        network,
        title=dataset.title,
        loaded=dataset.network,
        ratings=dataset.ratings,
        cascades=dataset.cascades,
        log=dataset.log,
        topics=topics,
        layout=workspace.get_finished_layout(),
        fitted={name: result for name, result in results.items() if isinstance(result, FittedInfluence)},
        settings=settings,
        forecaster=results.get(FORECASTER_RESULT_NAME),
        locator=results.get(LOCATOR_RESULT_NAME),
    )
    workspace.mark_saved(dataset, revision)
    return stream.getvalue()
