"""The What-if page."""

from ui.state.pages import PageGroup, PageSpec, SettingsSpec

PAGE = PageSpec(
    key="whatif",
    title="What-if",
    heading="What if we act?",
    script="pages/What_if.py",
    icon="alt_route",
    group=PageGroup.FUTURE,
    order=30,
    render="view:render_page",
    settings=(SettingsSpec("whatif", "settings:WhatIfSettings"),),
    build_sections="report:build_whatif_sections",
    controls="controls:CONTROLS",
)
