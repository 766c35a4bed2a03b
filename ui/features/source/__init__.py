"""The Source page."""

from ui.state.pages import PageGroup, PageSpec, SettingsSpec

PAGE = PageSpec(
    key="source",
    title="Source",
    heading="Find the source",
    script="pages/Source.py",
    icon="my_location",
    group=PageGroup.PAST,
    order=30,
    render="view:render_page",
    settings=(
        SettingsSpec("snapshot", "settings:SnapshotSettings"),
        SettingsSpec("source", "settings:SourceSettings"),
        SettingsSpec("source_trials", "settings:SourceEvaluationSettings"),
    ),
    build_sections="report:build_source_sections",
    controls="forms:CONTROLS",
)
