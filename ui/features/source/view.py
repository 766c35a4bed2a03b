"""The Source page and its Locate tab."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from engine.data.cascade import Cascade
from engine.source.estimate import DEFAULT_LEVEL
from engine.source.learned.locator import LEARNED_KEY, LEARNED_TITLE
from engine.source.locators.registry import LOCATORS
from engine.views.results.source.estimate import (
    add_text_column,
    build_method_table,
    build_tree_scene,
    describe_tree,
)
from engine.views.results.source.ranking import list_top_ranked
from ui.components.section import render_section
from ui.components.text import escape_markdown, render_caption
from ui.features.source.compute import SourceResults, compute_infection_tree, compute_source_results
from ui.features.source.evaluation_view import render_accuracy_tab, render_backtest_tab
from ui.features.source.forms import (
    bind_effective_value,
    render_effort_picker,
    render_evidence_form,
    render_method_picker,
    render_snapshot_form,
    render_stale_evidence_notice,
)
from ui.features.source.report import build_estimate_section, shows_ranking
from ui.features.source.settings import SIMULATED, SourceSettings
from ui.features.source.snapshot import SnapshotInput, build_snapshot
from ui.state.workspace import Workspace

_MAX_SUSPECT_OPTIONS = 200
_LEARNED_SUMMARY = "Weighs each node's record in earlier cascades, and its links."


def render_page(workspace: Workspace) -> None:
    locate_tab, accuracy_tab, backtest_tab = st.tabs(
        ["Locate", "Accuracy", "Backtest"], key="source tab", on_change="rerun"
    )
    if accuracy_tab.open:
        with accuracy_tab:
            render_accuracy_tab(workspace)
    elif backtest_tab.open:
        with backtest_tab:
            render_backtest_tab(workspace)
    else:
        with locate_tab:
            _render_locate_tab(workspace)


def _render_locate_tab(workspace: Workspace) -> None:
    render_snapshot_form(workspace)
    with st.expander("Missed infections, suspects, times, several sources, more methods"):
        render_evidence_form(workspace)
        render_method_picker(workspace)
        render_effort_picker(workspace)
    snapshot = build_snapshot(workspace)
    if snapshot.has_stale_evidence:
        render_stale_evidence_notice(workspace)
    if snapshot.infected:
        _render_estimate(workspace, snapshot)
    elif snapshot.input_mode == SIMULATED:
        st.info("No infection was observed. Raise the snapshot size or the observed fraction.")
    else:
        st.info("Paste the nodes that have the item, in any order, and then click outside the box.")


def _render_estimate(workspace: Workspace, snapshot: SnapshotInput) -> None:
    results = compute_source_results(workspace, snapshot)
    estimate = results.estimate
    network = workspace.network
    section, evidence, warnings = build_estimate_section(workspace, snapshot, results)
    is_ranking = shows_ranking(results)
    if section.table is not None:
        section = replace(section, table=add_text_column(section.table, network))

    candidates = []
    if is_ranking:
        candidates = list_top_ranked(estimate)
    elif estimate.informative:
        candidates = estimate.credible_set(DEFAULT_LEVEL)[:_MAX_SUSPECT_OPTIONS]
    nodes = network.get_indices(candidates)
    suspects = network.ids_of(nodes[nodes >= 0])
    suspect = workspace.get_settings(SourceSettings).selected_suspect
    tree = None
    if suspect is not None and suspect in suspects:
        assert section.scene is not None
        tree = compute_infection_tree(workspace, snapshot, suspect)
        scene = replace(build_tree_scene(tree), topics=section.scene.topics, posts=section.scene.posts)
        section = replace(section, scene=scene)

    def render_before_table() -> None:
        _render_comparison(workspace, snapshot, results)
        if is_ranking:
            st.subheader("Ranking", anchor=False)
        elif section.table is not None:
            set_help = f"The fewest nodes whose probabilities add up to {DEFAULT_LEVEL:.0%}."
            if estimate.method == LEARNED_KEY:
                set_help = f"As long as it had to be to hold {DEFAULT_LEVEL:.0%} of the held-out first posters."
            st.subheader(f"{DEFAULT_LEVEL:.0%} credible set", anchor=False, help=set_help)

    def render_after_graph() -> None:
        if evidence:
            st.subheader("Evidence for the top candidates", anchor=False)
            st.markdown("\n".join(f"1. {escape_markdown(sentence)}" for sentence in evidence))
        _render_tree_picker(workspace, suspects, tree)

    render_section(
        workspace,
        section,
        key="source",
        table_name="ranking" if is_ranking else "credible set",
        after_summary=partial(_render_warnings, warnings),
        after_graph=render_after_graph,
        before_table=render_before_table,
    )


def _render_warnings(warnings: Sequence[str]) -> None:
    for warning in warnings:
        st.warning(escape_markdown(warning))


def _render_tree_picker(workspace: Workspace, suspects: list[str], tree: Cascade | None) -> None:
    if not suspects:
        return
    network = workspace.network
    labels = {node: network.labels[index] for node, index in zip(suspects, network.get_indices(suspects), strict=True)}
    selected_suspect = None if tree is None else tree.infected[0]
    st.selectbox(
        "Play the likeliest spread from",
        suspects,
        index=None,
        format_func=labels.__getitem__,
        placeholder="Choose a suspect",
        width=420,
        **bind_effective_value(workspace.get_settings(SourceSettings), "selected_suspect", selected_suspect),
    )
    if tree is not None:
        render_caption(describe_tree(tree))


def _render_comparison(workspace: Workspace, snapshot: SnapshotInput, results: SourceResults) -> None:
    inputs = (results.comparison, snapshot.true_sources, snapshot.true_source_label, results.is_evidence_withheld)
    network = workspace.network
    table = workspace.compute("Comparing the methods", inputs, lambda progress: build_method_table(network, *inputs))
    if results.is_evidence_withheld:
        render_caption("The times or suspects give the answer away, so the methods are compared without them.")
    st.dataframe(table, hide_index=True)
    summaries = {key: f"**{locator.title}**: {locator.summary}" for key, locator in LOCATORS.items()}
    summaries[LEARNED_KEY] = f"**{LEARNED_TITLE}**: {_LEARNED_SUMMARY}"
    st.caption("  \n".join(summaries[method] for method in results.comparison))
