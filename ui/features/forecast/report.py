"""The result sections of the Forecast page, which the report also uses."""

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.errors import InputError
from engine.forecast.question import ForecastQuestion
from engine.formatting import format_count
from engine.views.results.forecast import adopters, record, size
from engine.views.section import Section
from ui.features.forecast.compute import ForecastCalls, build_forecast_calls, get_cascades, get_forecaster
from ui.state.engine_call import build_snippet
from ui.state.workspace import Workspace

INSUFFICIENT_HISTORY = "insufficient_history"
SIZE_TITLE = "How large it will get"
ADOPTER_TITLE = "Who adopts next"
RECORD_TITLE = "The forecast's record on this data"


def build_forecast_sections(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> list[Section]:
    """Return the page's three sections. One that lacks history says how much it needs, unless both forecasts do."""
    calls = build_forecast_calls(workspace)
    builders = {
        SIZE_TITLE: build_size_section,
        ADOPTER_TITLE: build_adopter_section,
        RECORD_TITLE: build_record_section,
    }
    sections = []
    failed_titles = set()
    for title, build_section in builders.items():
        try:
            sections.append(build_section(workspace, calls, formatter))
        except InputError as error:
            failed_titles.add(title)
            if error.code != INSUFFICIENT_HISTORY or failed_titles >= {SIZE_TITLE, ADOPTER_TITLE}:
                raise
            sections.append(Section(title, str(error), formatter=formatter))
    return sections


def build_size_section(workspace: Workspace, calls: ForecastCalls, formatter: LabelFormatter = REAL_LABELS) -> Section:
    forecast = workspace.run(calls.size)
    question = calls.question
    return Section(
        SIZE_TITLE,
        size.describe_size_forecast(question, forecast),
        caveats=[
            size.describe_size_outcome(question, forecast),
            *_list_input_caveats(workspace, question),
            "The forecast uses nothing from after its moment, and assumes that this cascade grows as earlier ones did.",
        ],
        figures=[size.build_fan_chart(question, workspace.run(calls.fan))],
        code_lines=build_snippet(calls.size, "print(size)"),
        formatter=formatter,
    )


def build_adopter_section(
    workspace: Workspace, calls: ForecastCalls, formatter: LabelFormatter = REAL_LABELS
) -> Section:
    ranking = workspace.run(calls.ranking)
    question = calls.question
    network = workspace.network
    candidates = adopters.select_candidates(ranking, network, formatter)
    table = adopters.build_candidate_table(question, candidates, network, formatter)
    return Section(
        ADOPTER_TITLE,
        adopters.describe_candidates(question, candidates, table),
        caveats=adopters.list_candidate_caveats(question, ranking, network),
        scene=adopters.build_candidate_scene(question, ranking, candidates, network, workspace.dataset.log),
        table=table,
        percent_columns=[adopters.PROBABILITY_HEADING],
        code_lines=build_snippet(calls.ranking, "print(ranking.head(10))"),
        formatter=formatter,
    )


def build_record_section(
    workspace: Workspace, calls: ForecastCalls, formatter: LabelFormatter = REAL_LABELS
) -> Section:
    scores = workspace.run(calls.record)
    table = record.build_record_table(scores)
    return Section(
        RECORD_TITLE,
        record.describe_record(scores),
        caveats=record.list_record_caveats(scores, calls.question.clock),
        table=table,
        percent_columns=record.list_percent_columns(table),
        code_lines=build_snippet(calls.record, "print(record)"),
        formatter=formatter,
    )


def _list_input_caveats(workspace: Workspace, question: ForecastQuestion) -> list[str]:
    caveats = []
    if question.data_end < question.moment:
        caveats.append("The forecast assumes that nobody adopted between the end of the data and the moment.")
    history_end = float(get_cascades(workspace).times.max())
    if history_end < question.moment:
        gap = question.clock.format_duration(question.moment - history_end)
        caveats.append(f"The loaded cascades end {gap} before the moment, so recent activity is missing.")
    ids = question.prefix["node"]
    is_unknown = (workspace.network.get_indices(ids) < 0) & ~ids.isin(get_forecaster(workspace).history.node_ids)
    if is_unknown.any():
        caveats.append(f"The loaded data has no record of {format_count(int(is_unknown.sum()), 'pasted adopter')}.")
    return caveats
