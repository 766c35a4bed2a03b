"""The sections of the Source page, which the page and the report share."""

from dataclasses import replace
from typing import NamedTuple

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.formatting import format_count
from engine.source.learned.estimate import LearnedEstimate
from engine.views.results.observed import build_post_lookup
from engine.views.results.source.estimate import (
    PROBABILITY_COLUMN,
    build_credible_set_table,
    build_markers,
    build_source_scene,
    describe_earliest,
    describe_missing_probabilities,
    describe_probabilities,
    has_informative_probabilities,
)
from engine.views.results.source.learned import (
    build_learned_table,
    describe_learned_estimate,
    describe_record,
    list_evidence,
)
from engine.views.results.source.ranking import (
    PUBLIC_ACCURACY,
    build_ranking_scene,
    build_ranking_table,
    describe_ranking,
    has_ranking,
)
from engine.views.scene import Scene
from engine.views.section import Section
from ui.features.cascade.settings import CascadeSettings
from ui.features.source.compute import SourceResults, compute_source_results
from ui.features.source.evaluation import (
    compute_accuracy_section,
    compute_backtest_section,
    describe_requested_backtest,
    is_accuracy_test_requested,
    is_backtest_requested,
)
from ui.features.source.settings import OBSERVED, SIMULATED
from ui.features.source.snapshot import SnapshotInput, build_snapshot, uses_cascade_model
from ui.features.topics.compute import apply_topic_names, get_learned_topics
from ui.state.engine_call import build_snippet
from ui.state.workspace import Workspace


class EstimateSection(NamedTuple):
    """A section, and the sentences that the page places apart from its caveats."""

    section: Section
    evidence: list[str]
    warnings: list[str]

    def merge(self) -> Section:
        """Return the section with all the sentences among its caveats."""
        return replace(self.section, caveats=[*self.evidence, *self.section.caveats, *self.warnings])


def build_source_sections(workspace: Workspace, formatter: LabelFormatter = REAL_LABELS) -> list[Section]:
    """Return the estimate, if any node is infected, followed by the evaluations that the user has requested."""
    sections = []
    snapshot = build_snapshot(workspace)
    if snapshot.infected:
        results = compute_source_results(workspace, snapshot)
        sections.append(build_estimate_section(workspace, snapshot, results, formatter).merge())
    # The evaluations hold only summary statistics, so they are the same for every formatter.
    if is_accuracy_test_requested(workspace):
        sections.append(replace(compute_accuracy_section(workspace), formatter=formatter))
    if is_backtest_requested(workspace):
        sections.append(replace(compute_backtest_section(workspace), formatter=formatter))
    return sections


def build_estimate_section(
    workspace: Workspace, snapshot: SnapshotInput, results: SourceResults, formatter: LabelFormatter = REAL_LABELS
) -> EstimateSection:
    """Return the section for `results`: learned probabilities, a ranking, or the assumed model's probabilities."""
    network = workspace.network
    estimate = results.estimate
    caveats = [estimate.assumption]
    evidence = []
    table = None
    print_line = "print(estimate.probability)"
    if shows_ranking(results):
        answer = describe_ranking(network, estimate, formatter)
        table = build_ranking_table(network, estimate, formatter)
        print_line = "print(estimate.ranking)"
    elif not has_informative_probabilities(estimate):
        answer = describe_missing_probabilities(network, estimate, snapshot.earliest_ids, formatter)
        print_line = "print(estimate.sources, estimate.earliest, estimate.notes)"
    elif isinstance(estimate, LearnedEstimate) and estimate.record is not None:
        answer = describe_learned_estimate(network, estimate, formatter)
        evidence = list_evidence(network, estimate, formatter)
        caveats.append(describe_record(estimate.record))
        if estimate.unknown:
            caveats.append(f"Ranked but not drawn: {format_count(len(estimate.unknown), 'node')} outside the network.")
        other_estimates = list(results.comparison.values())[1:]
        if other_estimates:
            caveats.append(f"The other methods: {other_estimates[0].assumption}")
        table = build_learned_table(network, estimate, formatter)
        print_line = "print(estimate.probability, estimate.credible_set(), estimate.record)"
    else:
        answer = describe_probabilities(network, estimate, formatter)
        table = build_credible_set_table(network, estimate, snapshot.infected, formatter)
        if snapshot.input_mode != SIMULATED:
            caveats.append(f"Real cascades often spread otherwise, and the set is then too narrow. {PUBLIC_ACCURACY}")
    if not uses_cascade_model(workspace) and (backtest := describe_requested_backtest(workspace, estimate.method)):
        caveats.append(f"Backtest over the whole period: {backtest}")

    sentences = [describe_earliest(network, snapshot.earliest_ids, formatter), answer]
    if snapshot.input_mode == OBSERVED and snapshot.earliest_ids and "times" not in snapshot.arguments:
        sentences[1] = f"With the times hidden: {answer[0].lower()}{answer[1:]}"
    section = Section(
        "Where it began",
        " ".join(filter(None, sentences)),
        caveats=caveats,
        scene=_build_scene(workspace, snapshot, results),
        table=table,
        percent_columns=() if results.fallback_reason else (PROBABILITY_COLUMN,),
        code_lines=build_snippet(results.call, print_line),
        formatter=formatter,
    )
    return EstimateSection(section, evidence, _list_warnings(snapshot, results))


def shows_ranking(results: SourceResults) -> bool:
    """Return whether the answer is a ranking without probabilities."""
    return bool(results.fallback_reason) and has_ranking(results.estimate)


def _list_warnings(snapshot: SnapshotInput, results: SourceResults) -> list[str]:
    estimate = results.estimate
    warnings = [results.fallback_reason] if results.fallback_reason else []
    notes = zip(estimate.note_codes, estimate.notes, strict=True)
    warnings += [note for code, note in notes if not (code == "uniform" and shows_ranking(results))]
    if snapshot.outside_count and not isinstance(estimate, LearnedEstimate):
        warnings.append(f"Left out {format_count(snapshot.outside_count, 'infected node')} that the network lacks.")
    if snapshot.input_mode == SIMULATED and len(snapshot.true_sources) != estimate.n_sources:
        true_count = format_count(len(snapshot.true_sources), "source")
        warnings.append(f"This cascade had {true_count}, and these methods look for {estimate.n_sources}.")
    return warnings


def _build_scene(workspace: Workspace, snapshot: SnapshotInput, results: SourceResults) -> Scene:
    network = workspace.network
    markers = build_markers(
        network, results.comparison, snapshot.true_sources, snapshot.true_source_label, results.is_evidence_withheld
    )
    build_scene = build_ranking_scene if shows_ranking(results) else build_source_scene
    scene = build_scene(network, snapshot.infected, results.estimate, markers)
    topics = None
    if uses_cascade_model(workspace) and workspace.get_settings(CascadeSettings).uses_topics:
        topics = apply_topic_names(workspace, get_learned_topics(workspace))
    return replace(scene, topics=topics, posts=build_post_lookup(workspace.dataset.log, network))
