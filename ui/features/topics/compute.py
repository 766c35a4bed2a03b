"""The workspace's topics and their names, which all pages share."""

import engine
from engine.errors import InputError
from engine.topics.community_match import match_community, sample_community
from engine.topics.suggest import TopicCountSuggestion
from engine.topics.topics import Topics
from engine.views.results.observed import build_post_lookup
from engine.views.results.topics.summary import build_topic_coloring
from engine.views.scene import Scene
from ui.features.topics.settings import CommunityName, TopicSettings
from ui.state.dataset import format_topics_name
from ui.state.engine_call import EngineCall
from ui.state.workspace import Workspace


def build_topics_call(workspace: Workspace) -> EngineCall[Topics]:
    settings = workspace.get_settings(TopicSettings)
    return EngineCall(
        engine.community_topics if settings.column is None else engine.fit_topics,
        (workspace.network_input,),
        {"k": settings.k, "column": settings.column},
        variable="topics",
        label="Fitting the topics",
        saved_as=format_topics_name(settings.k, settings.column),
    )


def get_learned_topics(workspace: Workspace) -> Topics:
    """Return the topics with their automatic names. Results depend on these, so renaming recomputes nothing."""
    return workspace.run(build_topics_call(workspace))


def get_suggestion(workspace: Workspace) -> TopicCountSuggestion:
    call = EngineCall(
        engine.suggest_topics,
        (workspace.network_input,),
        {"column": workspace.get_settings(TopicSettings).column},
        label="Comparing numbers of topics",
    )
    return workspace.run(call)


def apply_topic_names(workspace: Workspace, topics: Topics) -> Topics:
    """Return `topics`, which must have their automatic names, with the user's names."""
    settings = workspace.get_settings(TopicSettings)
    if topics.origin == "text":
        names = settings.custom_names.get("\n".join(topics.names), list(topics.names))
    else:
        names = list(topics.names)
        for entry in settings.community_names:
            community = match_community(workspace.network, topics.main_topics, entry.community)
            if community is not None and entry.name not in names:
                names[community] = entry.name
    try:
        return topics.with_names(names)
    except InputError:  # a link or a project may hold invalid names
        return topics


def rename_topic(workspace: Workspace, learned_topics: Topics, topic: int, name: str) -> None:
    """Change one name and keep the others, which another tab may have changed. An empty `name` restores the default."""
    settings = workspace.get_settings(TopicSettings)
    names = list(apply_topic_names(workspace, learned_topics).names)
    names[topic] = name.strip() or learned_topics.names[topic]
    names = list(learned_topics.with_names(names).names)
    if learned_topics.origin == "text":
        settings.custom_names["\n".join(learned_topics.names)] = names
        return
    network = workspace.network
    membership = learned_topics.main_topics
    settings.community_names = [
        entry
        for entry in settings.community_names
        if entry.name != names[topic] and match_community(network, membership, entry.community) != topic
    ]
    if names[topic] != learned_topics.names[topic]:
        settings.community_names.append(CommunityName(names[topic], sample_community(network, membership, topic)))


def build_topic_scene(workspace: Workspace, topics: Topics) -> Scene:
    posts = build_post_lookup(workspace.dataset.log, workspace.network)
    return Scene(build_topic_coloring(topics.names, topics.main_topics), topics=topics, posts=posts)
