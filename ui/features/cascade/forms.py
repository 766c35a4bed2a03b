"""The widgets that configure the simulated cascade."""

from functools import partial

import streamlit as st

from engine.spread.models.registry import MODELS
from engine.topics.topics import Topics
from ui.components.binding import bind_value, bind_widget, format_widget_key
from ui.components.node_picker import render_node_picker
from ui.components.parameter_form import render_parameter_form
from ui.components.popover import render_popover
from ui.components.text import escape_markdown
from ui.features.cascade.compute import get_message, get_topic_mix, uses_message
from ui.features.cascade.settings import (
    MAX_RANDOM_SEED,
    MODEL_CLASSES,
    MODEL_TITLES,
    CascadeSettings,
    get_preset_values,
)
from ui.features.topics.compute import apply_topic_names, get_learned_topics
from ui.state.workspace import Workspace


def render_model_picker(workspace: Workspace) -> None:
    """Render the list of models. The learned model is listed only if there are ratings."""
    st.selectbox(
        "Model",
        list(MODELS if workspace.dataset.ratings is None else MODEL_CLASSES),
        format_func=MODEL_TITLES.__getitem__,
        help="\n\n".join(f"**{model_class.title}**: {model_class.summary}" for model_class in MODELS.values()),
        **bind_widget(workspace.get_settings(CascadeSettings), "model_key"),
    )


def render_model_form(workspace: Workspace, model_key: str | None = None) -> None:
    """Render the item and the main parameters of the model `model_key`, by default the selected one."""
    settings = workspace.get_settings(CascadeSettings)
    model_key = model_key or settings.model_key
    model_class = MODEL_CLASSES[model_key]
    if "item" in model_class.required_inputs:
        render_item_form(workspace)
    render_parameter_form(model_class, settings.model_parameters[model_key], advanced=False)


def render_run_controls(workspace: Workspace) -> None:
    """Render the button for another run, the advanced settings and the model's presets."""
    settings = workspace.get_settings(CascadeSettings)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Run again", key="run again", icon=":material/casino:", on_click=settings.advance_random_seed)
        render_popover("More settings", partial(_render_advanced_settings, workspace), key="more settings")
        if settings.model_class.presets:
            _render_preset_picker(settings)


def render_item_form(workspace: Workspace) -> None:
    """Render the message and the topic mix."""
    settings = workspace.get_settings(CascadeSettings)
    topics = get_learned_topics(workspace)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if topics.origin == "text":
            message = get_message(workspace, topics)
            st.text_input(
                "Message",
                disabled=not uses_message(workspace, topics),
                help="Its words determine its topic mix (γ).",
                **bind_value(format_widget_key(settings, "message"), message, partial(setattr, settings, "message")),
            )
        render_popover("Topic mix", partial(_render_topic_mix, workspace, topics), key="topic mix")


def _render_topic_mix(workspace: Workspace, topics: Topics) -> None:
    settings = workspace.get_settings(CascadeSettings)
    if topics.origin == "text":
        help_text = "Set the weight of each topic, in place of the message."
        st.toggle("Manual topic mix", help=help_text, **bind_widget(settings, "use_manual_mix"))
    if uses_message(workspace, topics):
        return

    def store_weight(name: str, weight: float) -> None:
        settings.topic_mix = get_topic_mix(workspace, topics) | {name: weight}

    labels = apply_topic_names(workspace, topics).names
    for (name, weight), label in zip(get_topic_mix(workspace, topics).items(), labels, strict=True):
        binding = bind_value(f"mix.{name}", weight, partial(store_weight, name))
        st.slider(escape_markdown(label), 0.0, 1.0, step=0.05, **binding)


def _render_advanced_settings(workspace: Workspace) -> None:
    settings = workspace.get_settings(CascadeSettings)
    model_class = settings.model_class
    if model_class.signed:
        help_text = "Sources that start with a negative opinion."
        render_node_picker("Negative sources", workspace.network, settings, "negative_sources", help=help_text)
    if not model_class.discrete_time:
        st.number_input(
            "Maximum cascade size",
            min_value=1,
            max_value=workspace.network.n_nodes,
            help="The run stops at this many nodes. Without a limit, this model could infect every reachable node.",
            **bind_widget(settings, "max_infected"),
        )
    st.number_input(
        "Random seed",
        min_value=0,
        max_value=MAX_RANDOM_SEED,
        value=None,
        placeholder="A typical run",
        help="The same seed gives the same run. With none, you see a run of typical size.",
        **bind_widget(settings, "random_seed"),
    )
    render_parameter_form(model_class, settings.model_parameters[settings.model_key], advanced=True)


def _render_preset_picker(settings: CascadeSettings) -> None:
    values = settings.model_parameters[settings.model_key]
    presets = {name: get_preset_values(settings.model_class, name) for name in settings.model_class.presets}
    selected_name = next((name for name, preset_values in presets.items() if preset_values == values), None)

    def apply_preset(name: str | None) -> None:
        if name is not None:
            values.update(presets[name])

    binding = bind_value("preset.name", selected_name, apply_preset)
    st.segmented_control("Preset", list(presets), label_visibility="collapsed", **binding)
