"""The model and the simulated cascade that the settings describe."""

from collections.abc import Callable
from typing import Any

import engine
from engine.arrays import IntArray
from engine.data.cascade import Cascade
from engine.spread.models.base import Model
from engine.spread.simulate import find_typical_seed
from engine.topics.topics import Topics
from ui.features.cascade.settings import LEARNED_MODEL_KEY, MODEL_CLASSES, CascadeSettings
from ui.features.opinions.compute import build_influence_call
from ui.features.topics.compute import build_topics_call, get_learned_topics
from ui.state.engine_call import EngineCall
from ui.state.observed import ObservedCascadeSettings
from ui.state.page_requests import LearnedCascadeRequest
from ui.state.workspace import Workspace

_SIZE_SAMPLE_RUNS = 200
_DEFAULT_MESSAGE_WORD_COUNT = 3


def build_model_call(workspace: Workspace, model_key: str | None = None) -> EngineCall[Model]:
    """Return the call that gives the model `model_key`, by default the selected one, as the variable `model`."""
    settings = workspace.get_settings(CascadeSettings)
    model_key = model_key or settings.model_key
    values = settings.model_parameters[model_key]
    if model_key == LEARNED_MODEL_KEY:
        return build_influence_call(workspace).call_method("model", **values).assign_to("model")
    model_class = MODEL_CLASSES[model_key]
    inputs = tuple(_INPUT_BUILDERS[name](workspace) for name in model_class.required_inputs)
    return EngineCall(model_class, inputs, values, variable="model")


def build_run_call(workspace: Workspace) -> EngineCall[Cascade]:
    """Return the call that gives the simulated cascade, as the variable `run`."""
    settings = workspace.get_settings(CascadeSettings)
    inputs = (workspace.network_input, build_model_call(workspace))
    arguments = settings.get_simulation_arguments()
    seed = settings.random_seed
    if seed is None:
        # The search returns at once for a continuous-time model, so it then needs no job.
        label = "Finding a typical run" if settings.model_class.discrete_time else None
        seed = workspace.run(EngineCall(find_typical_seed, inputs, arguments, label=label))
    return EngineCall(engine.simulate, inputs, arguments | {"rng": seed}, variable="run", label="Running the cascade")


def sample_cascade_sizes(workspace: Workspace) -> IntArray:
    """Return the sizes of further runs with the same settings."""
    inputs = (workspace.network_input, build_model_call(workspace))
    arguments = workspace.get_settings(CascadeSettings).get_simulation_arguments() | {"runs": _SIZE_SAMPLE_RUNS}
    return workspace.run(EngineCall(engine.simulate_many, inputs, arguments, label="Sampling other runs")).sizes


def uses_message(workspace: Workspace, topics: Topics) -> bool:
    """Return whether the item is inferred from the message. Otherwise it is the manual topic mix."""
    return topics.origin == "text" and not workspace.get_settings(CascadeSettings).use_manual_mix


def get_message(workspace: Workspace, topics: Topics) -> str:
    """Return the user's message, or else the top words of the first source's main topic."""
    message = workspace.get_settings(CascadeSettings).message
    if message is not None:
        return message
    return " ".join(topics.top_words(_get_default_topic(workspace, topics), _DEFAULT_MESSAGE_WORD_COUNT))


def get_topic_mix(workspace: Workspace, topics: Topics) -> dict[str, float]:
    """Return the user's mix of `topics`, by automatic name, or else only the first source's main topic."""
    topic_mix = workspace.get_settings(CascadeSettings).topic_mix
    if tuple(topic_mix) == topics.names:
        return topic_mix
    default_topic = _get_default_topic(workspace, topics)
    return {name: float(topic == default_topic) for topic, name in enumerate(topics.names)}


def apply_learned_request(workspace: Workspace, request: LearnedCascadeRequest) -> None:
    """Set up the page to simulate an item of the Opinions page."""
    workspace.get_settings(CascadeSettings).select_learned_model(request.opinions, request.quality)
    workspace.get_settings(ObservedCascadeSettings).show_observed = False


def _get_default_topic(workspace: Workspace, topics: Topics) -> int:
    indices = workspace.network.get_indices(workspace.get_settings(CascadeSettings).sources[:1])
    return int(topics.main_topics[indices[0]]) if len(indices) else 0


def _build_item_input(workspace: Workspace) -> EngineCall[Any] | list[float]:
    topics = get_learned_topics(workspace)
    if uses_message(workspace, topics):
        return build_topics_call(workspace).call_method("infer", get_message(workspace, topics))
    return list(get_topic_mix(workspace, topics).values())


# The builder of the constructor argument for each name in `Model.required_inputs`.
_INPUT_BUILDERS: dict[str, Callable[[Workspace], object]] = {"topics": build_topics_call, "item": _build_item_input}
