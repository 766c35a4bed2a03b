"""The sections of the Opinions page, which the HTML report also uses."""

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.opinion.analysis.attribution import POLARITY_COLUMNS
from engine.opinion.items import with_outcomes
from engine.opinion.registry import METHODS
from engine.views.results.opinions import attribution as attribution_views
from engine.views.results.opinions import comparison as comparison_views
from engine.views.results.opinions import patterns as pattern_views
from engine.views.results.opinions import prediction as prediction_views
from engine.views.results.opinions.formatting import describe_negative_threshold
from engine.views.results.opinions.neighbor_effects import compute_neighbor_effects
from engine.views.results.opinions.prediction_scene import build_prediction_scene
from engine.views.section import Section
from ui.features.opinions import compute
from ui.features.opinions.settings import OpinionSettings
from ui.state.engine_call import build_snippet
from ui.state.workspace import Workspace


def build_opinion_sections(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> list[Section]:
    """Return the section of the selected view."""
    builders = {
        "predict": build_prediction_section,
        "explore": build_patterns_section,
        "compare": build_comparison_section,
        "influence": build_attribution_section,
    }
    return [builders[workspace.get_settings(OpinionSettings).view](workspace, formatter)]


def build_prediction_section(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> Section:
    """Return the prediction for the selected item. The first caveat describes the observed outcomes."""
    network = workspace.network
    ratings, cutoff_time = compute.get_ratings_and_cutoff(workspace)
    item = compute.get_selected_item(workspace)
    fitted = compute.fit_selected_method(workspace)
    item_ratings = compute.get_known_ratings(workspace).of_item(item)
    call = compute.build_prediction_call(workspace, fitted.method.key)
    prediction = prediction_views.sort_prediction(network, workspace.run(call), formatter)
    outcomes = with_outcomes(prediction, ratings, cutoff_time, fitted.horizon, fitted.negative_up_to)
    effects = compute_neighbor_effects(fitted, item_ratings, prediction, cutoff_time)

    caveats = [prediction_views.describe_outcomes(fitted, outcomes, ratings, cutoff_time)]
    selected_method = METHODS[workspace.get_settings(OpinionSettings).method]
    if fitted.method.key != selected_method.key:
        caveats.append(
            f"There were too few ratings by the cutoff time for {selected_method.title}, "
            f"so {fitted.method.title} was used."
        )
    return Section(
        f"Who will rate it next, as of {ratings.clock.format_time(cutoff_time)}",
        prediction_views.describe_prediction(fitted, prediction, item, item_ratings, formatter),
        caveats=[*caveats, *prediction_views.list_prediction_caveats(fitted)],
        scene=build_prediction_scene(fitted, item_ratings, outcomes, effects),
        table=prediction_views.build_prediction_table(network, outcomes, effects, formatter),
        percent_columns=prediction_views.PERCENT_COLUMNS,
        code_lines=build_snippet(call, "print(prediction)"),
        formatter=formatter,
    )


def build_patterns_section(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> Section:
    """Return the associations between negative ratings and further ratings."""
    call = compute.build_patterns_call(workspace)
    patterns = workspace.run(call)
    return Section(
        "Negative ratings and further ratings",
        pattern_views.describe_patterns(patterns),
        caveats=[*pattern_views.list_pattern_caveats(patterns), _describe_threshold(workspace)],
        figures=[pattern_views.build_rate_chart(patterns), pattern_views.build_popularity_chart(patterns)],
        table=pattern_views.build_pattern_table(patterns),
        percent_columns=pattern_views.PERCENT_COLUMNS,
        code_lines=build_snippet(call, "print(patterns.by_friends)"),
        formatter=formatter,
    )


def build_comparison_section(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> Section:
    """Return the comparison of the methods under the selected protocol."""
    call = compute.build_comparison_call(workspace)
    comparison = workspace.run(call)
    figures = [
        comparison_views.build_break_even_chart(comparison),
        comparison_views.build_precision_recall_chart(comparison),
    ]
    if len(comparison.by_category):
        figures.append(comparison_views.build_category_chart(comparison, formatter))
    return Section(
        f"Opinion models compared ({comparison_views.PROTOCOL_TITLES[comparison.protocol].lower()})",
        comparison_views.describe_comparison(comparison),
        caveats=[*comparison_views.list_comparison_caveats(comparison), _describe_threshold(workspace)],
        figures=figures,
        table=comparison_views.build_comparison_table(comparison),
        percent_columns=comparison_views.PERCENT_COLUMNS,
        code_lines=build_snippet(call, "print(comparison.table)"),
        formatter=formatter,
    )


def build_attribution_section(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> Section:
    """Return each person's estimated influence, with the shuffle test."""
    network = workspace.network
    call = compute.build_attribution_call(workspace)
    attribution = workspace.run(call)
    return Section(
        "Whose opinions influence others",
        attribution_views.describe_attribution(network, attribution, formatter),
        caveats=[*attribution_views.list_attribution_caveats(attribution), _describe_threshold(workspace)],
        figures=[
            attribution_views.build_attribution_chart(network, attribution, column, formatter)
            for column in POLARITY_COLUMNS
        ],
        table=attribution_views.build_attribution_table(network, attribution, formatter),
        code_lines=build_snippet(call, "print(attribution.people)"),
        formatter=formatter,
    )


def _describe_threshold(workspace: Workspace) -> str:
    return describe_negative_threshold(compute.require_ratings(workspace).negative_up_to)
