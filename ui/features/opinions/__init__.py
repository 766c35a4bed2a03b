"""The Opinions page."""

from ui.state.pages import PageGroup, PageSpec, SettingsSpec

PAGE = PageSpec(
    key="opinions",
    title="Opinions",
    heading="Who will rate it next?",
    script="pages/Opinions.py",
    icon="thumbs_up_down",
    group=PageGroup.FUTURE,
    order=20,
    render="view:render_page",
    settings=(SettingsSpec("opinions", "settings:OpinionSettings"),),
    build_sections="report:build_opinion_sections",
    controls="view:CONTROLS",
)
