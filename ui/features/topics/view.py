"""The layout and the widgets of the Topics page."""

from functools import partial

import streamlit as st

from engine.data.labels import REAL_LABELS
from engine.errors import InputError
from engine.topics.fit import MAX_TOPICS, MIN_TOPICS
from engine.topics.topics import Topics
from engine.views.palette import get_topic_color
from engine.views.results.topics.charts import (
    build_coherence_chart,
    build_topic_map,
    describe_suggestion,
    describe_topic_map,
)
from engine.views.results.topics.summary import (
    build_interest_table,
    build_topic_profiles,
    describe_topics,
    get_interest_columns,
)
from engine.views.section import Section
from ui.components.binding import bind_value, bind_widget
from ui.components.chart import render_chart
from ui.components.error_text import Control, format_error
from ui.components.errors import handle_user_errors
from ui.components.section import render_section
from ui.components.text import escape_markdown, render_caption, render_swatch
from ui.features.topics.compute import (
    apply_topic_names,
    build_topic_scene,
    build_topics_call,
    get_suggestion,
    rename_topic,
)
from ui.features.topics.settings import TopicSettings
from ui.state.engine_call import build_snippet
from ui.state.workspace import Workspace

CONTROLS = {"k": Control("Number of topics"), "column": Control("Text column")}

_CARDS_PER_ROW = 3


def render_page(workspace: Workspace) -> None:
    settings = workspace.get_settings(TopicSettings)
    _render_form(workspace, settings)
    if settings.column is not None:
        with st.container(), handle_user_errors(workspace, CONTROLS):
            if settings.suggest_k:
                _render_suggestion(workspace, settings)

    call = build_topics_call(workspace)
    learned_topics = workspace.run(call)
    topics = apply_topic_names(workspace, learned_topics)
    section = Section(
        "Topics",
        describe_topics(topics, REAL_LABELS),
        scene=build_topic_scene(workspace, topics),
        table=build_interest_table(workspace.network, topics),
        percent_columns=get_interest_columns(topics),
        code_lines=build_snippet(call, "print(topics.interests)"),
    )
    render_section(
        workspace,
        section,
        key="topics",
        graph_height=460,
        table_name="interests",
        after_graph=partial(_render_topic_cards, workspace, learned_topics, topics),
        before_table=partial(_render_topic_map, workspace, learned_topics, topics),
    )


def _render_form(workspace: Workspace, settings: TopicSettings) -> None:
    left, middle, right = st.columns(3, vertical_alignment="bottom")
    left.selectbox(
        CONTROLS["column"].label,
        list(workspace.network.nodes.columns),
        index=None,
        placeholder="None: use the communities",
        help="The column of the node table that holds what each node wrote.",
        **bind_widget(settings, "column"),
    )
    middle.number_input(
        CONTROLS["k"].label,
        MIN_TOPICS,
        MAX_TOPICS,
        help="The K of latent Dirichlet allocation (LDA). With more topics, each is narrower.",
        **bind_widget(settings, "k"),
    )
    if settings.column is not None:
        right.toggle(
            "Suggest by coherence",
            help="Fits 2 to 20 topics, and finds the number whose top words most often occur in the same texts.",
            **bind_widget(settings, "suggest_k"),
        )


def _render_suggestion(workspace: Workspace, settings: TopicSettings) -> None:
    suggestion = get_suggestion(workspace)
    with st.container(border=True):
        left, right = st.columns([1, 2], vertical_alignment="center")
        left.write(describe_suggestion(suggestion))
        left.button(
            f"Use {suggestion.k} topics",
            key="use suggested k",
            disabled=settings.k == suggestion.k,
            on_click=setattr,
            args=(settings, "k", suggestion.k),
        )
        with right:
            render_chart(build_coherence_chart(suggestion), "coherence")


def _render_topic_cards(workspace: Workspace, learned_topics: Topics, topics: Topics) -> None:
    """Render each topic's top words, typical nodes and name input. `topics` has the user's names."""
    network = workspace.network
    profiles = workspace.compute(
        "Summarizing the topics",
        (network, learned_topics),
        lambda progress: build_topic_profiles(network, learned_topics),
    )
    shares = topics.interests.mean(axis=0)
    for topic, profile in enumerate(profiles):
        if topic % _CARDS_PER_ROW == 0:
            columns = st.columns(_CARDS_PER_ROW)
        with columns[topic % _CARDS_PER_ROW].container(border=True, height="stretch"):
            heading = f"{topic + 1}. {topics.names[topic]} · {shares[topic]:.0%}"
            render_swatch(get_topic_color(topic), heading, profile.top_words)
            render_caption("Most typical:", profile.typical_nodes)
            render_caption(profile.exemplar)
            st.space("stretch")
            on_change = partial(_handle_name_change, workspace, learned_topics, topic)
            binding = bind_value(f"topic.{topic}", topics.names[topic], on_change)
            st.text_input(f"Name of topic {topic + 1}", max_chars=200, **binding)


def _handle_name_change(workspace: Workspace, learned_topics: Topics, topic: int, name: str) -> None:
    try:
        rename_topic(workspace, learned_topics, topic, name)
    except InputError as error:
        st.toast(escape_markdown(format_error(error, CONTROLS)))


def _render_topic_map(workspace: Workspace, learned_topics: Topics, topics: Topics) -> None:
    caption, figure = workspace.compute(
        "Mapping the topics",
        (learned_topics, topics.names),
        lambda progress: (describe_topic_map(topics), build_topic_map(topics, REAL_LABELS)),
    )
    st.subheader("Topic map", anchor=False)
    render_caption(caption)
    render_chart(figure, "topic map")
