"""The Cascade page, and the configured model and simulated cascade that other pages share."""

from ui.state.pages import PageGroup, PageSpec, SettingsSpec

PAGE = PageSpec(
    key="cascade",
    title="Cascade",
    heading="Watch it spread",
    script="pages/Cascade.py",
    icon="play_circle",
    group=PageGroup.PAST,
    order=20,
    render="view:render_page",
    settings=(SettingsSpec("cascade", "settings:CascadeSettings"),),
    build_sections="report:build_cascade_sections",
    controls="view:CONTROLS",
    handle_request="compute:apply_learned_request",
)
