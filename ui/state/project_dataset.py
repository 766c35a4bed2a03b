"""Conversion of an opened project to a `Dataset`."""

from engine.project.project import Project
from ui.state.dataset import FORECASTER_RESULT_NAME, LOCATOR_RESULT_NAME, Dataset, format_topics_name
from ui.state.settings_schema import AUTOMATIC_TOPIC_NAMES_KEY, NETWORK_SECTION, TOPICS_SECTION
from ui.state.stored_settings import decode_section


def build_project_dataset(project: Project, file_name: str) -> Dataset:
    """Return the dataset of `project`, which the dashboard or a script may have saved."""
    settings = dict(project.settings)
    results: dict[str, object] = dict(project.fitted)
    history_models = {FORECASTER_RESULT_NAME: project.forecaster, LOCATOR_RESULT_NAME: project.locator}
    results |= {name: model for name, model in history_models.items() if model is not None}
    if (topics := project.topics) is not None:
        stored = settings.setdefault(TOPICS_SECTION, {"k": max(topics.k, 2), "column": topics.column})
        topic_settings, _ = decode_section(TOPICS_SECTION, stored)
        automatic_names = settings.get(AUTOMATIC_TOPIC_NAMES_KEY, topics.names)
        results[format_topics_name(topic_settings.k, topic_settings.column)] = topics.with_names(automatic_names)

    # `project.network` has the network settings applied already, and `project.loaded` does not.
    network = project.loaded if project.loaded is not None and NETWORK_SECTION in settings else project.network
    network_attribute = "network" if network is project.network else "loaded"
    cascades = project.cascades
    cascades_code = "cascades = project.cascades"
    if project.log:
        cascades = cascades or project.log.cascades
        cascades_code = "log = project.log\ncascades = project.cascades or log.cascades"
    return Dataset(
        title=project.title or file_name,
        network=network,
        ratings=project.ratings,
        cascades=cascades,
        log=project.log,
        network_code=f"\nproject = engine.open_project({file_name!r})\nnet = project.{network_attribute}",
        ratings_code="ratings = project.ratings",
        cascades_code=cascades_code,
        layout=project.layout,
        saved_results={(project.network.fingerprint, name): result for name, result in results.items()},
        settings=settings,
    )
