"""The result sections of the Cascade page, which the report also uses."""

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.topics.topics import Topics
from engine.views.results.cascade import build_cascade_table, describe_cascade, describe_size_distribution
from engine.views.results.observed import (
    build_observed_scene,
    build_post_lookup,
    describe_observed_cascade,
    list_observed_caveats,
)
from engine.views.results.topics.summary import COMMUNITY_TOPICS_CAVEAT, build_topic_coloring, describe_message_mix
from engine.views.scene import Scene
from engine.views.section import Section
from ui.features.cascade.compute import build_run_call, get_message, sample_cascade_sizes, uses_message
from ui.features.cascade.settings import LEARNED_MODEL_KEY, CascadeSettings
from ui.features.opinions.compute import get_ratings_and_cutoff
from ui.features.topics.compute import apply_topic_names, get_learned_topics
from ui.state.engine_call import build_snippet
from ui.state.observed import ObservedCascadeSettings, build_observed_call
from ui.state.workspace import Workspace


def build_cascade_sections(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> list[Section]:
    """Return the section of the cascade that the page shows."""
    if workspace.get_settings(ObservedCascadeSettings).show_observed:
        return [build_observed_section(workspace, formatter)]
    return [build_simulated_section(workspace, formatter)]


def build_simulated_section(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> Section:
    """Return the section of the simulated cascade."""
    topics = None
    coloring = None
    if workspace.get_settings(CascadeSettings).uses_topics:
        topics = apply_topic_names(workspace, get_learned_topics(workspace))
        coloring = build_topic_coloring(topics.names, topics.main_topics)
    run_call = build_run_call(workspace)
    run = workspace.run(run_call)
    posts = build_post_lookup(workspace.dataset.log, run.network)
    print_statements = ["print(run.to_frame())"]
    if run.signed:
        print_statements.append("print(run.inhibited)")
    return Section(
        "A simulated cascade",
        describe_cascade(run, topics, formatter),
        caveats=_list_simulation_caveats(workspace, topics, formatter),
        scene=Scene(coloring, cascade=run, autoplay=True, topics=topics, posts=posts),
        table=build_cascade_table(run, formatter),
        code_lines=build_snippet(run_call, *print_statements),
        formatter=formatter,
    )


def build_observed_section(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> Section:
    """Return the section of the selected observed cascade."""
    run_call = build_observed_call(workspace)
    run = workspace.run(run_call)
    log = workspace.dataset.log
    return Section(
        "An observed cascade",
        describe_observed_cascade(run, formatter),
        caveats=list_observed_caveats(run, log),
        scene=build_observed_scene(run, log),
        table=build_cascade_table(run, formatter),
        code_lines=build_snippet(run_call, "print(run.to_frame())"),
        formatter=formatter,
    )


def _list_simulation_caveats(workspace: Workspace, topics: Topics | None, formatter: LabelFormatter) -> list[str]:
    settings = workspace.get_settings(CascadeSettings)
    caveats = []
    if topics is not None and topics.origin != "text":
        caveats.append(COMMUNITY_TOPICS_CAVEAT)
    if topics is not None and uses_message(workspace, topics):
        caveats.append(describe_message_mix(topics, topics.infer(get_message(workspace, topics)), formatter))
    if settings.model_key == LEARNED_MODEL_KEY:
        ratings, cutoff_time = get_ratings_and_cutoff(workspace)
        caveats.append(f"The weights were learned from the ratings up to {ratings.clock.format_time(cutoff_time)}.")
    elif workspace.network.weighted:
        caveats.append("Link weights count, unless you switch them off on the Network page.")
    if not settings.model_class.discrete_time:
        caveats.append(f"It stops at {settings.max_infected:,} nodes at most.")
    caveats.append("One run is an illustration, not a forecast.")
    if settings.model_class.discrete_time:
        caveats.append(describe_size_distribution(sample_cascade_sizes(workspace)))
    return caveats
