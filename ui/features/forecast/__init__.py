"""The Forecast page."""

from ui.state.pages import PageGroup, PageSpec, SettingsSpec
from ui.state.settings_schema import Field, Record, Section

_STORED_FIELDS = ("use_pasted", "pasted_text", "moment_text", "moment_cascade", "horizon_text")
_SECTION = Section("Forecast", Record({name: Field(name) for name in _STORED_FIELDS}))

PAGE = PageSpec(
    key="forecast",
    title="Forecast",
    heading="How far will it go?",
    script="pages/Forecast.py",
    icon="trending_up",
    group=PageGroup.FUTURE,
    order=10,
    render="view:render_page",
    settings=(SettingsSpec("forecast", "settings:ForecastSettings", _SECTION),),
    build_sections="report:build_forecast_sections",
    controls="forms:CONTROLS",
)
