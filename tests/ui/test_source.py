"""The Source page."""

from dataclasses import replace

import networkx as nx
import pytest

import engine
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.report.html import build_html_report
from engine.views.results.source.ranking import PUBLIC_ACCURACY, PUBLIC_ACCURACY_RANGE
from tests.support.drivers.app import AppDriver
from tests.support.factories.ordered_cascades import build_ordered_adoptions, list_snapshots
from tests.support.factories.repost_logs import build_star_posts
from tests.support.paths import REPOSITORY_ROOT
from ui.features.cascade.settings import CascadeSettings
from ui.features.source.report import build_source_sections
from ui.features.source.settings import SnapshotSettings, SourceEvaluationSettings, SourceSettings
from ui.features.topics.compute import get_learned_topics, rename_topic
from ui.state.dataset import Dataset
from ui.state.stored_settings import decode_settings
from ui.state.workspace import NetworkSettings, Workspace

INPUT_MODE = "SnapshotSettings.input_mode"
NODE_LIST = "SnapshotSettings.node_list_text"
SUSPECTS = "SnapshotSettings.suspects"
KNOWN_TIMES = "SnapshotSettings.known_times_text"
USE_TIMES = "SnapshotSettings.use_times"
CASCADE_NAME = "ObservedCascadeSettings.cascade_name"
CASCADE_COUNT = "SourceEvaluationSettings.cascade_count"


class TabDriver(AppDriver):
    """Selects a tab before each run, because `AppTest` can neither click a tab nor keep one open."""

    tab = "Locate"

    def run(self):
        self.app.session_state["source tab"] = self.tab
        return super().run()

    def select_tab(self, tab):
        self.tab = tab
        return self.run()


@pytest.fixture
def open_with_files(tmp_path, monkeypatch):
    """Return a function that uploads CSV files, writes them where the snippet reads them, and opens the page."""

    def open_page(**files):
        monkeypatch.chdir(tmp_path)
        driver = TabDriver("network")
        for role, content in files.items():
            (tmp_path / f"{role}.csv").write_text(content)
            driver.upload(role, content)
        return driver.open("source")

    return open_page


def build_path_csv(first_node, last_node):
    return "source,target\n" + "".join(f"{node},{node + 1}\n" for node in range(first_node, last_node))


def build_node_list_workspace(node_list_text):
    graph = nx.path_graph(["dora", "anke", "bodo", "cleo"])
    nx.set_node_attributes(graph, "a private remark", "text")
    workspace = Workspace(Dataset("Path", engine.Network.from_networkx(graph), None, "", ""))
    settings = workspace.get_settings(SnapshotSettings)
    settings.input_mode = "node_list"
    settings.node_list_text = node_list_text
    return workspace


def get_probabilities(driver):
    return driver.table.set_index("Id")["Probability"].to_dict()


def get_ranks(driver):
    return driver.table.set_index("Id")["Rank"].to_dict()


def get_method_table(driver):
    return driver.app.dataframe[0].value


def assert_snippet_matches_table(driver):
    estimate = driver.run_snippet()["estimate"]
    assert estimate.probability[estimate.credible_set()].round(3).to_dict() == get_probabilities(driver)


def test_node_list_accepts_times_and_suspects_and_reports_unknown_ids(open_with_files):
    driver = open_with_files(links=build_path_csv(1, 5)).set_value(INPUT_MODE, "node_list")
    driver.set_value(NODE_LIST, "3, 4, 5, 9")
    assert "“5”" in driver.summary
    assert get_ranks(driver) == {"5": 1, "4": 2, "3": 3}
    assert "30" in driver.app.warning[0].value
    assert "“9”" in driver.app.warning[1].value

    assert "“4”" in driver.set_value(SUSPECTS, ["3", "4"]).summary

    driver.set_value(SUSPECTS, []).set_value(KNOWN_TIMES, "3, 1\n5, 2")
    estimate = driver.run_snippet()["estimate"]
    assert estimate.earliest == ("3",)
    assert "“3”" in driver.summary.split(".")[0]
    assert list(get_ranks(driver)) == estimate.ranking
    assert estimate.ranking[-1] == "5"


def test_observed_fraction_and_comparison_methods_reach_the_result():
    driver = AppDriver("source").set_value("SourceSettings.comparison_methods", ["netsleuth"])
    driver.set_value("SnapshotSettings.observed_fraction", 0.7)
    assert get_method_table(driver)["Method"].tolist() == ["Posterior", "NETSLEUTH"]
    assert "70%" in driver.captions
    assert "Text" in driver.table
    assert_snippet_matches_table(driver)


def test_infection_tree_is_shown_only_for_suspect_in_credible_set(open_with_files):
    driver = open_with_files(links=build_path_csv(1, 5)).set_value(INPUT_MODE, "node_list")
    assert "“4”" not in driver.set_value(NODE_LIST, "3, 4, 5").captions
    assert "“4”" in driver.set_value("SourceSettings.selected_suspect", "4").captions
    assert "“4”" not in driver.set_value(NODE_LIST, "1, 2, 3").captions
    assert driver.get_widget("SourceSettings.selected_suspect").value is None


def test_accuracy_test_runs_on_request_and_matches_snippet():
    driver = TabDriver("source").select_tab("Accuracy")
    driver.set_value("SourceEvaluationSettings.cascade_size", 10).set_value(CASCADE_COUNT, 10)
    assert not driver.summary

    assert driver.click("measure accuracy").summary
    evaluation = driver.run_snippet()["trials"]
    assert evaluation.cascade_count == 10
    assert evaluation.rows["rank"].max() <= 10
    assert evaluation.summary()["top_5"].round(3).tolist() == driver.table["Top-5 accuracy"].tolist()

    assert not driver.set_value(CASCADE_COUNT, 11).summary


def test_backtest_leaves_ranking_and_other_methods_in_place(open_with_files):
    rows = [f"c{source},{source + time},{time}" for source in range(1, 13) for time in range(9)]
    driver = open_with_files(links=build_path_csv(0, 30), cascades="cascade,node,time\n" + "\n".join(rows))
    assert "“1”" in driver.summary
    assert "“5”" in driver.set_value(USE_TIMES, False).summary
    expected = (driver.summary, get_ranks(driver), get_method_table(driver)["Estimate"].tolist())

    backtest_summary = driver.select_tab("Backtest").click("run backtest").summary
    assert driver.table["Top 1 by chance"].tolist() == [round(1 / 9, 3)] * 3
    result = driver.run_snippet()["result"]
    assert not result.skilful
    assert result.doubt > 0

    driver.select_tab("Locate")
    assert (driver.summary, get_ranks(driver), get_method_table(driver)["Estimate"].tolist()) == expected
    assert backtest_summary in driver.captions.replace("\\", "")


def test_learned_locator_answers_if_history_allows(open_with_files):
    adoptions = build_ordered_adoptions(45)
    links = "source,target\n" + "".join(f"n{node},n{node + 1}\n" for node in range(4, 59))
    driver = open_with_files(links=links, cascades=adoptions.to_csv(index=False)).set_value(CASCADE_NAME, "c44")
    estimate = driver.run_snippet()["estimate"]
    assert sorted(estimate.ranking) == sorted(list_snapshots(adoptions)[44])
    assert estimate.before == 4_400
    assert f"{estimate.record.top_1:.0%}" in driver.summary
    assert get_method_table(driver)["Method"].tolist()[1:] == ["Posterior", "TopicCenter", "SamplePath"]
    assert_snippet_matches_table(driver)

    assert "Probability" not in driver.set_value(CASCADE_NAME, "c10").table

    driver.set_value(INPUT_MODE, "node_list").set_value(NODE_LIST, "n3, n0, n2")  # all outside the network
    assert not driver.errors
    assert not driver.table["In the network"].any()
    assert_snippet_matches_table(driver)

    driver.set_value(KNOWN_TIMES, "n2, 1\nn0, 2")
    assert driver.run_snippet()["estimate"].probability["n0"] == 0


def test_pseudonymous_learned_section_omits_ids_outside_network(open_with_files):
    adoptions = build_ordered_adoptions(45)
    adoptions["node"] = "secret" + adoptions["node"]
    edges = nx.gnp_random_graph(35, 0.5, seed=0).edges
    links = "source,target\n" + "".join(f"secretn{tail + 25},secretn{head + 25}\n" for tail, head in edges)
    driver = open_with_files(links=links, cascades=adoptions.to_csv(index=False)).set_value(CASCADE_NAME, "c44")
    assert not driver.table["In the network"].iloc[0]
    workspace = driver.workspace
    pseudonymizer = Pseudonymizer(workspace.network)
    sections = build_source_sections(workspace, pseudonymizer)
    assert {"TopicCenter", "SamplePath"} <= {marker.label for marker in sections[0].scene.markers}
    report = build_html_report("Path", workspace.network, workspace.get_layout(), sections, formatter=pseudonymizer)
    assert "Outside account 1" in report
    assert "secretn" not in report


def test_real_snapshot_without_history_has_no_probabilities():
    (section,) = build_source_sections(build_node_list_workspace("anke, bodo, cleo"))
    assert section.table.to_dict("list") == {"Id": ["cleo", "bodo", "anke"], "Rank": [1, 2, 3]}
    assert section.scene.measures["Source rank"][1:].tolist() == [3, 2, 1]
    assert (list(section.scene.measures), section.scene.highlight.intensities) == (["Source rank"], None)
    assert "%" not in section.summary.replace(PUBLIC_ACCURACY, "")


def test_public_accuracy_range_matches_benchmarks():
    text = (REPOSITORY_ROOT / "docs/benchmarks.md").read_text("utf-8").partition("### Real cascades")[2]
    row = next(line for line in text.splitlines() if line.startswith("| Posterior |"))
    accuracies = [float(cell.split("/")[0]) for cell in row.split("|")[2:-1]]
    assert (min(accuracies), max(accuracies)) == PUBLIC_ACCURACY_RANGE


def test_evidence_applies_only_to_snapshot_it_was_entered_for(open_with_files):
    driver = open_with_files(links=build_path_csv(1, 5)).set_value(INPUT_MODE, "node_list")
    driver.set_value(NODE_LIST, "1, 2, 3").set_value(SUSPECTS, ["2", "3"]).set_value(KNOWN_TIMES, "2, 1")
    assert get_ranks(driver.set_value(NODE_LIST, "3, 4, 5")) == {"5": 1, "4": 2, "3": 3}
    assert get_ranks(driver.set_value(NODE_LIST, "3, 2, 1"))["1"] == 3

    driver.set_value(KNOWN_TIMES, "").set_value(NODE_LIST, "3, 4, 5").click("reuse evidence")
    assert driver.run_snippet()["estimate"].predetermined
    assert "100%" not in driver.summary
    assert "Rank" not in driver.table

    driver.set_value(NODE_LIST, "2, 3, 4").click("clear evidence")
    assert driver.workspace.get_settings(SnapshotSettings).suspects == []


def test_methods_are_compared_without_times_that_reveal_first_poster(open_with_files):
    cascades = "cascade,node,time\n" + "".join(f"c,{node},{node}\n" for node in range(2, 9))
    driver = open_with_files(links=build_path_csv(0, 12), cascades=cascades)
    assert get_method_table(driver)["From the first poster"].tolist() == ["3 hops"] * 3
    driver.set_value(USE_TIMES, False)
    assert get_method_table(driver)["From the first poster"].tolist() == ["3 hops"] * 3


@pytest.mark.parametrize("flipped", [False, True])
def test_repost_cascade_is_located_on_earlier_links(open_with_files, flipped):
    posts = build_star_posts(30).rename(columns={"post": "post_id", "parent": "retweet_id"})
    driver = open_with_files(log=posts.to_csv(index=False))
    workspace = driver.workspace
    workspace.get_settings(NetworkSettings).flipped = flipped
    driver.run().set_value(USE_TIMES, False).set_value(CASCADE_NAME, "p20")

    infected = workspace.dataset.cascades.cascade("p20", workspace.network).infected
    earlier = engine.read_reposts(posts[posts["time"] < 2_000]).network.to_networkx()
    earlier.add_nodes_from(infected)
    expected = engine.locate(engine.Network.from_networkx(earlier.reverse() if flipped else earlier), infected)
    assert driver.run_snippet()["estimate"].probability.to_dict() == pytest.approx(expected.probability.to_dict())
    assert list(get_ranks(driver)) == driver.run_snippet()["estimate"].ranking


def test_scene_uses_custom_topic_names():
    workspace = AppDriver("source").workspace
    rename_topic(workspace, get_learned_topics(workspace), 0, "Renamed")
    assert build_source_sections(workspace)[0].scene.topics.names[0] == "Renamed"


def test_pseudonymous_report_keeps_assumption_and_omits_names_and_text():
    workspace = build_node_list_workspace("anke, bodo, cleo")
    network = workspace.network
    (section,) = build_source_sections(workspace)
    assert "“cleo”" in section.summary

    pseudonymizer = Pseudonymizer(network)
    sections = build_source_sections(workspace, pseudonymizer)
    report = build_html_report("Path", network, workspace.get_layout(), sections, formatter=pseudonymizer)
    assert f"“{pseudonymizer.labels[network.ids.index('cleo')]}”" in report
    assert section.caveats[0] in report
    assert [word for word in ("anke", "bodo", "cleo", "a private remark") if word in report] == []


def test_exported_measure_names_assumed_model():
    workspace = build_node_list_workspace("anke, bodo, cleo")
    workspace.get_settings(SnapshotSettings).use_cascade_model = True
    workspace.get_settings(CascadeSettings).model_key = "si"
    (section,) = build_source_sections(workspace)
    ((name, probabilities),) = section.scene.measures.items()
    assert name == "Source probability, if it spread by SI"
    assert probabilities[1:] == pytest.approx([1 / 8, 3 / 8, 1 / 2])
    assert any(PUBLIC_ACCURACY in caveat for caveat in section.caveats)


def test_uninformative_snapshot_reports_no_probabilities():
    assert build_source_sections(build_node_list_workspace("")) == []
    (section,) = build_source_sections(build_node_list_workspace("dora, anke, bodo, cleo"))
    assert (section.table, section.scene.measures, section.scene.markers) == (None, {}, [])


def test_out_of_range_stored_settings_are_repaired():
    stored = {
        "snapshot": {"size": -3, "seen": 7.0, "n_sources": 99},
        "source": {"method": "netsleuth", "others": ["posterior", "oracle", "netsleuth", "netsleuth"], "effort": 1e9},
        "source_trials": {"size": 0, "cascades": 10**9},
    }
    dataset = replace(build_node_list_workspace("").dataset, settings=stored)
    assert list(decode_settings(dataset).sections.values()) == [
        SnapshotSettings(infected_count=1),
        SourceSettings(comparison_methods=["netsleuth"]),
        SourceEvaluationSettings(cascade_size=2, cascade_count=2_000),
    ]
