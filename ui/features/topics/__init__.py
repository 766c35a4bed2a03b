"""The Topics page, and the fitted topics that other pages share."""

from ui.state.pages import PageGroup, PageSpec, SettingsSpec

PAGE = PageSpec(
    key="topics",
    title="Topics",
    heading="What do they talk about?",
    script="pages/Topics.py",
    icon="category",
    group=PageGroup.DATA,
    order=20,
    render="view:render_page",
    settings=(SettingsSpec("topics", "settings:TopicSettings"),),
    build_sections="report:build_topic_sections",
    controls="view:CONTROLS",
)
