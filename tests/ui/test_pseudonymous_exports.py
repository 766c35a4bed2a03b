"""No pseudonymized export holds an identifier. In the synthetic data, every identifier contains `MARKER`."""

import csv
import io
import re
from functools import cache
from typing import get_args, get_type_hints

import networkx as nx
import pytest

from engine.views.player.page import player_fragment, player_page
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.report.html import build_html_report
from tests.support.drivers.app import AppDriver
from tests.support.exports import decode_views, extract_text
from tests.support.factories.ratings import make_rated_town, small_tree_ensemble  # noqa: F401
from ui.features.cascade.settings import LEARNED_MODEL_KEY, CascadeSettings
from ui.features.forecast.settings import ForecastSettings
from ui.features.opinions.settings import OpinionSettings
from ui.features.save.report import list_report_pages
from ui.features.source.evaluation import prepare_accuracy_request
from ui.features.source.settings import NODE_LIST, OBSERVED, SnapshotSettings, SourceEvaluationSettings
from ui.features.topics.compute import get_learned_topics
from ui.features.topics.settings import TopicSettings
from ui.features.whatif.settings import WhatIfSettings
from ui.state.export_settings import ExportSettings
from ui.state.observed import ObservedCascadeSettings
from ui.state.workspace import SavedSettings

MARKER = "zorvak"
SEARCH_QUERIES = (f"{MARKER}story4", f"@{MARKER}outsider")  # without and with a log
THEMES = ("roses compost tulips garden", "football keeper league penalty")


def format_id(node):
    return f"{MARKER}_{node}"


def write_csv(header, rows):
    stream = io.StringIO()
    csv.writer(stream).writerows([header.split(), *rows])
    return stream.getvalue()


def write_post(node):
    """Return a post that names a member, with and without a plural ending, a handle, a link and an address."""
    name = ("Zorvakson", "zorvaksons")[node % 2]
    return (
        f"{THEMES[node % 2]} {name} {name} #Team{name} thanks @{MARKER}outsider {MARKER}outsider {format_id(node)} "
        f"https://example.org/{MARKER}/1 {MARKER}mail@example.org"
    )


def build_graph():
    return nx.relabel_nodes(make_rated_town()[0].to_networkx(), int)


def build_cascades(graph):
    """Return a list of (node, parent) pairs for each of 30 breadth-first cascades."""
    cascades = []
    for source in range(30):
        edges = list(nx.bfs_edges(graph, source))[: 8 + source % 5]
        cascades.append([(source, None), *((node, parent) for parent, node in edges)])
    return cascades


def build_log_files():
    rows = []
    for index, cascade in enumerate(build_cascades(build_graph())):
        for step, (node, parent) in enumerate(cascade):
            author = "Zorvakson" if node == 1 else format_id(node)
            time = f"2024-05-{index + 1:02} 09:{step:02}"
            parent_id = "" if parent is None else f"{MARKER}post{index}x{parent}"
            rows.append((f"{MARKER}post{index}x{node}", author, time, write_post(node), parent_id))
    return {f"{MARKER}_log.csv": write_csv("id author created_at text parent_id", rows)}


def build_table_files():
    graph = build_graph()
    links = [map(format_id, link) for link in graph.edges]
    nodes = [(format_id(node), f"Zorvakson Zorvakname{node}", write_post(node), f"{MARKER}ville") for node in graph]
    adoptions = [
        (f"{MARKER}story{index}", format_id(node), 100 * index + step + 1)
        for index, cascade in enumerate(build_cascades(graph))
        for step, (node, _) in enumerate(cascade)
    ]
    adoptions.append((f"{MARKER}story4", f"{MARKER}earliest", 400))
    ratings = [
        (format_id(user), f"{MARKER}{item}", value, time, f"{MARKER} {item[-1]}")
        for user, item, value, time in [*make_rated_town()[1], ("stranger", "item1", 5, 0)]
    ]
    return {
        f"{MARKER}_links.csv": write_csv("source target", links),
        f"{MARKER}_nodes.csv": write_csv(f"id name text {MARKER}column", nodes),
        f"{MARKER}_cascades.csv": write_csv("cascade node time", adoptions),
        f"{MARKER}_ratings.csv": write_csv("user item rating time category", ratings),
    }


FILE_BUILDERS = {"tables": build_table_files, "log": build_log_files}  # each returns CSV text by file name


@cache
def load_files(input_format):
    driver = AppDriver("network")
    for name, content in FILE_BUILDERS[input_format]().items():
        driver.upload("", content, name)
    assert not driver.errors
    return driver


def configure(workspace, settings_class, **values):
    vars(workspace.get_settings(settings_class)).update(values)


def name_topics(workspace):
    configure(workspace, TopicSettings, k=2)
    automatic_names = "\n".join(get_learned_topics(workspace).names)
    workspace.get_settings(TopicSettings).custom_names[automatic_names] = [
        f"{MARKER}fans",
        f"Friends of {MARKER}secret",
    ]


def type_message(workspace):
    name_topics(workspace)
    configure(workspace, ObservedCascadeSettings, show_observed=False)
    configure(workspace, CascadeSettings, message=f"roses Zorvakson {MARKER}typed")


def select_model(workspace, model):
    configure(workspace, ObservedCascadeSettings, show_observed=False)
    configure(
        workspace,
        CascadeSettings,
        model_key=model,
        sources=[format_id(2), format_id(4)],
        negative_sources=[format_id(6)],
    )


def paste_unknown_ids(workspace):
    node_ids = [format_id(node) for node in [0, *build_graph()[0]] if node != 1]
    node_list_text = ", ".join([*node_ids, f"{MARKER}unknown"])
    suspects = [format_id(0), f"{MARKER}suspect"]
    times = f"{MARKER}unknown, 1\n{format_id(0)}, 2"
    configure(
        workspace,
        SnapshotSettings,
        input_mode=NODE_LIST,
        node_list_text=node_list_text,
        suspects=suspects,
        known_times_text=times,
    )


def request_source_evaluation(workspace):
    select_model(workspace, "si")
    configure(workspace, SourceEvaluationSettings, cascade_size=5, cascade_count=10, backtest_enabled=True)
    prepare_accuracy_request(workspace)()


def select_late_cascade(workspace):
    name = f"{MARKER}story29" if workspace.dataset.log is None else f"{MARKER}post29x29"
    configure(workspace, ObservedCascadeSettings, cascade_name=name)


def paste_cascade(workspace):
    times = (2950, 2951, 2952) if workspace.dataset.log is None else [f"2024-05-30 10:0{step}" for step in range(3)]
    nodes = [format_id(0), f"{MARKER}unknown", format_id(2)]
    text = "\n".join(f"{node}, {time}" for node, time in zip(nodes, times, strict=True))
    configure(workspace, ForecastSettings, use_pasted=True, pasted_text=text, moment_text=str(times[1]))


def select_opinion_view(workspace, **values):
    configure(workspace, OpinionSettings, method="ia", **values)


# By page and view: the function that configures the workspace to show it.
VIEWS = {
    ("topics", "automatic names"): lambda workspace: configure(workspace, TopicSettings, k=2, suggest_k=True),
    ("topics", "typed names"): name_topics,
    ("topics", "communities"): lambda workspace: configure(workspace, TopicSettings, k=2, column=None),
    ("cascade", "message"): type_message,
    ("cascade", "LT-PS"): lambda workspace: select_model(workspace, "polarity_threshold"),
    ("cascade", "learned"): lambda workspace: select_model(workspace, LEARNED_MODEL_KEY),
    ("cascade", "observed"): lambda workspace: configure(workspace, ObservedCascadeSettings, show_observed=True),
    ("cascade", "search"): lambda workspace: configure(
        workspace,
        ObservedCascadeSettings,
        show_observed=True,
        search_query=SEARCH_QUERIES[workspace.dataset.log is not None],
    ),
    ("source", "simulated"): type_message,
    ("source", "pasted"): paste_unknown_ids,
    ("source", "observed"): lambda workspace: configure(workspace, SnapshotSettings, input_mode=OBSERVED),
    ("source", "evaluation"): request_source_evaluation,
    ("forecast", "observed"): select_late_cascade,
    ("forecast", "pasted"): paste_cascade,
    ("opinions", "predict"): select_opinion_view,
    ("opinions", "explore"): lambda workspace: select_opinion_view(workspace, view="explore"),
    ("opinions", "compare"): lambda workspace: select_opinion_view(workspace, view="compare", protocol="paper"),
    ("opinions", "influence"): lambda workspace: select_opinion_view(workspace, view="influence"),
    ("whatif", "simulated"): type_message,
    ("whatif", "continued"): lambda workspace: configure(
        workspace, WhatIfSettings, continue_observed=True, run_count=200
    ),
}
CASES = [
    (input_format, page, view)
    for input_format in ("tables", "log")
    for page, view in VIEWS
    if input_format == "tables" or (page != "opinions" and view != "learned")  # the log has no ratings
]


@pytest.fixture
def build_report(monkeypatch):
    """Return a function that builds the report on the Save page, and returns its HTML and its sections."""
    reports = []

    def record_report(title, network, layout, sections, **options):
        reports.append((build_html_report(title, network, layout, sections, **options), sections))

    def build(driver, **options):
        configure(driver.workspace, ExportSettings, **options)
        driver.open("save").click("build report")
        assert not driver.errors
        return reports.pop()

    monkeypatch.setattr("ui.features.save.report_view.build_html_report", record_report)
    return build


def open_workspace(input_format):
    """Return a driver with the data loaded and default settings, and its workspace."""
    driver = load_files(input_format)
    workspace = driver.workspace
    workspace.load(workspace.dataset, SavedSettings({}, []))
    return driver, workspace


def find_identifiers(html):
    return sorted(set(re.findall(rf"(?i).{{0,30}}{MARKER}\w*", extract_text(html))))[:5]


def test_views_cover_every_report_page_and_opinion_view():
    assert {page for page, _ in VIEWS} == set(list_report_pages())
    assert {view for page, view in VIEWS if page == "opinions"} == set(
        get_args(get_type_hints(OpinionSettings)["view"])
    )


@pytest.mark.parametrize(("input_format", "page", "view"), CASES)
def test_no_pseudonymized_export_holds_an_identifier(build_report, input_format, page, view):
    driver, workspace = open_workspace(input_format)
    VIEWS[page, view](workspace)
    named_report, sections = build_report(driver, report_pages=[page])
    assert find_identifiers(named_report)

    for include_text in (False, True):
        report, _ = build_report(driver, use_pseudonyms=True, include_text=include_text)
        assert find_identifiers(report) == []
        assert report.count("<section>") == len(sections)
        for payload in decode_views(report):
            assert ("compost" in str(payload["cards"])) == include_text

    # The player's own export starts from the scene that was built for the page, with real labels.
    network = workspace.network
    layout = workspace.get_layout()
    for scene in filter(None, (section.scene for section in sections)):
        options = {"color_by": "Topic", "size_by": f"Column: {MARKER}column"}
        fragment = player_fragment(network, layout, scene, pseudonymizer=Pseudonymizer(network), **options)
        assert find_identifiers(player_page(fragment)) == []


def test_pseudonymized_report_redacts_only_names_among_topic_words(build_report):
    driver, workspace = open_workspace("tables")
    configure(workspace, TopicSettings, k=2)
    _, (named,) = build_report(driver, report_pages=["topics"])
    _, (pseudonymized,) = build_report(driver, use_pseudonyms=True)
    for before, after in zip(named.table["Top words"], pseudonymized.table["Top words"], strict=True):
        assert MARKER in before
        assert after.split(", ") == [word for word in before.split(", ") if MARKER not in word]


def test_project_preserves_report_options_and_pseudonyms(build_report):
    driver, workspace = open_workspace("log")
    driver.open("save").set_value("ExportSettings.use_pseudonyms", True)
    driver.set_value("ExportSettings.include_text", True).set_value("ExportSettings.report_pages", ["cascade"])
    assert workspace.has_unsaved_changes
    project = driver.save_project()
    reopened = AppDriver("save").upload("project", project)
    assert reopened.get_widget("ExportSettings.use_pseudonyms").value
    report, _ = build_report(driver)
    assert build_report(reopened)[0] == report
    assert workspace.get_settings(ExportSettings).pseudonym_key not in extract_text(report)
    assert len(reopened.app.get("download_button")) == 2  # the project and the report, but no graph file


def test_pseudonyms_stay_on_when_other_data_is_loaded():
    driver = AppDriver("save").set_value("ExportSettings.use_pseudonyms", True)
    driver.save_project()
    driver.open("network").upload("links", "source,target\na,b\n").open("save")
    assert driver.workspace.network.ids == ("a", "b")
    assert driver.get_widget("ExportSettings.use_pseudonyms").value
