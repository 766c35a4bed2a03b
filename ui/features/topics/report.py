"""The Topics section of the HTML report."""

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.views.results.topics.charts import (
    build_coherence_chart,
    build_topic_map,
    describe_suggestion,
    describe_topic_map,
)
from engine.views.results.topics.summary import build_topic_table, describe_topics
from engine.views.section import Section
from ui.features.topics.compute import apply_topic_names, build_topic_scene, build_topics_call, get_suggestion
from ui.features.topics.settings import TopicSettings
from ui.state.engine_call import build_snippet
from ui.state.workspace import Workspace


def build_topic_sections(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> list[Section]:
    settings = workspace.get_settings(TopicSettings)
    call = build_topics_call(workspace)
    topics = apply_topic_names(workspace, workspace.run(call))
    caveats = [describe_topic_map(topics)]
    figures = [build_topic_map(topics, formatter)]
    if settings.suggest_k and settings.column is not None:
        suggestion = get_suggestion(workspace)
        caveats.append(describe_suggestion(suggestion))
        figures.append(build_coherence_chart(suggestion))
    section = Section(
        "Topics",
        describe_topics(topics, formatter),
        caveats=caveats,
        scene=build_topic_scene(workspace, topics),
        figures=figures,
        table=build_topic_table(topics, formatter),
        percent_columns=["Share"],
        code_lines=build_snippet(call),
        formatter=formatter,
    )
    return [section]
