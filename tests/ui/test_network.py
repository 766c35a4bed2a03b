import json

import pytest

import engine
from engine.errors import Argument, InputError
from engine.io.readers.skipped_rows import select_skip_diagnostics
from tests.support.drivers.app import AppDriver
from tests.support.factories.uploads import capture_input_error, get_diagnostic, make_upload, make_zip
from tests.support.rewording import reword_all_messages
from ui.components.error_text import format_error
from ui.features.network.controls import get_card_controls
from ui.features.network.settings import UploadState
from ui.features.network.upload_card import export_skipped_rows
from ui.state.samples import list_sample_titles

EDGES = "follower,followee\nben,ana\ncai,ana\ndev,cai\n"
RATINGS = "user,item,rating,time\nana,x,5,1\nben,x,1,2\n"
CASCADES = "cascade,node,time\nm,ana,1\nm,ben,2\n"
LOG = "id,author,created_at,text,reposted_from_post\n1,ana,1,Ferry,\n2,ben,2,Ferry,1\n"
TOPIC_NAME_KEY = "topic.0"


def upload_files(driver=None, **contents):
    """Upload one file per keyword, named by the keyword. By default, start a session on the Network page."""
    driver = driver or AppDriver("network")
    driver.app.file_uploader[0].set_value([(name, text.encode(), "text/csv") for name, text in contents.items()])
    return driver.run()


def get_uploads(driver):
    return {upload.name: upload for upload in driver.workspace.get_state(UploadState).uploads}


def get_option_key(driver, file_name, parameter):
    return f"file {get_uploads(driver)[file_name].key}.{parameter}"


def set_option(driver, file_name, parameter, value):
    return driver.set_value(get_option_key(driver, file_name, parameter), value)


def click_card_button(driver, action, file_name):
    return driver.click(f"{action} {get_uploads(driver)[file_name].key}")


def get_network_size(driver):
    return driver.workspace.network.n_nodes, driver.workspace.network.n_edges


def get_markdown(driver):
    return " ".join(element.value for element in driver.app.markdown).replace("\\", "")


def write_files(directory, **contents):
    for name, text in contents.items():
        (directory / name).write_text(text)


def test_files_uploaded_together_are_classified_and_show_match_rates():
    driver = upload_files(
        ratings="user,item,rating,time\nana,x,5,1\nzed,x,1,2\n",
        cascades=CASCADES,
        nodes="ana,cats\nben,dogs\ncai,owls\n",
        links=EDGES,
    )
    assert all(upload.kind == name for name, upload in get_uploads(driver).items())
    assert "4 nodes and 3 links" in driver.summary
    for match_rate in ("1 of 2 raters (50%)", "2 of 2 cascade members (100%)", "3 of 4 linked nodes (75%)"):
        assert match_rate in get_markdown(driver)
    assert "2 ratings and 1 observed cascade" in driver.captions


def test_detected_column_is_shown_and_can_be_overridden():
    driver = upload_files(edges="a,b,c\n1,2,7\n2,3,8\n")
    assert driver.get_widget(get_option_key(driver, "edges", "target")).placeholder.startswith("b ")
    assert "“b”" in driver.captions
    assert set_option(driver, "edges", "target", "c").workspace.network.ids == ("1", "7", "2", "8")


def test_content_kind_can_be_overridden():
    driver = upload_files(upload_files(edges=EDGES), other="ana,x,5,1\nben,x,1,2\n")
    assert len(set_option(driver, "other", "kind", "ratings").workspace.dataset.ratings) == 2


def test_loose_ids_toggle_matches_nodes_in_page_and_snippet(tmp_path, monkeypatch):
    contents = {"edges": EDGES, "nodes": "id,text\n@Ana,hi\n"}
    driver = upload_files(**contents)
    assert driver.errors
    assert get_network_size(driver) == (4, 3)
    assert not set_option(driver, "nodes", "loose_ids", True).errors
    assert driver.workspace.network.nodes["text"]["ana"] == "hi"
    write_files(tmp_path, **contents)
    monkeypatch.chdir(tmp_path)
    assert driver.run_snippet()["net"].nodes["text"]["ana"] == "hi"


def test_loose_ids_toggle_matches_ratings_in_page_and_snippet(tmp_path, monkeypatch):
    contents = {"edges": EDGES, "ratings": "user,item,rating,time\n@Ana,x,5,1\n"}
    driver = upload_files(**contents)
    assert driver.errors
    assert get_network_size(driver) == (4, 3)
    assert not set_option(driver, "ratings", "loose_ids", True).errors
    assert get_diagnostic(driver.workspace.dataset.ratings, "ids_matched").values["match_count"] == 1
    write_files(tmp_path, **contents)
    monkeypatch.chdir(tmp_path)
    variables = driver.run_snippet()
    exec(driver.workspace.dataset.ratings_code, variables)
    assert variables["ratings"].user_ids == ("ana",)


def test_loose_ids_toggle_does_not_depend_on_error_text(monkeypatch):
    reword_all_messages(monkeypatch)
    driver = upload_files(edges=EDGES, nodes="id,text\n@Ana,hi\n")
    assert driver.errors
    assert not set_option(driver, "nodes", "loose_ids", True).errors


def test_snippet_reproduces_header_option(tmp_path, monkeypatch):
    contents = {"edges": "ana,ben\ncai,dev\n"}
    driver = set_option(upload_files(**contents), "edges", "header", True)
    write_files(tmp_path, **contents)
    monkeypatch.chdir(tmp_path)
    assert driver.run_snippet()["net"].ids == driver.workspace.network.ids == ("cai", "dev")


def test_logs_load_alone_or_with_matching_follower_network(tmp_path, monkeypatch):
    repost = {"id": 3, "author": "cai", "created_at": 3, "text": "Ferry", "reposted_from_post": 1}
    logs = {"first": LOG, "second": json.dumps(repost)}
    driver = upload_files(**logs)
    assert driver.workspace.dataset.cascades.sizes.tolist() == [3]

    assert upload_files(driver, edges="follower,followee\nx,y\n").errors
    assert get_network_size(driver) == (3, 2)

    click_card_button(driver, "remove links", "edges")
    assert get_network_size(upload_files(driver, edges=EDGES)) == (4, 3)
    assert driver.workspace.dataset.log.uses_follower_network
    write_files(tmp_path, edges=EDGES, **logs)
    monkeypatch.chdir(tmp_path)
    assert driver.run_snippet()["net"].fingerprint == driver.workspace.network.fingerprint


def test_second_network_is_inactive_until_first_is_removed():
    driver = upload_files(upload_files(first=EDGES), second="source,target\nx,y\nz,\n")
    assert get_network_size(driver) == (4, 3)
    assert get_network_size(click_card_button(driver, "remove links", "first")) == (2, 1)
    button_key = f"skipped file {get_uploads(driver)['second'].key}"
    assert any(button.proto.id.endswith(button_key) for button in driver.app.get("download_button"))


def test_removing_links_detaches_joined_files():
    driver = click_card_button(upload_files(edges=EDGES, ratings=RATINGS), "remove links", "edges")
    assert list(get_uploads(driver)) == ["ratings"]
    upload_files(driver, other="source,target\nana,ben\n")
    assert get_network_size(driver) == (2, 1)
    assert driver.workspace.dataset.ratings is None
    assert len(click_card_button(driver, "attach", "ratings").workspace.dataset.ratings) == 2


def test_uploads_can_be_selected_again_after_opening_sample():
    driver = upload_files(edges=EDGES)
    driver.set_value("sample.title", list_sample_titles()[0])
    assert driver.workspace.dataset.sample is not None
    assert get_network_size(driver.click("select uploads")) == (4, 3)


@pytest.mark.parametrize("nodes", [{}, {"nodes": "id,text\nana,cats owls\nben,cats owls\ncai,car bus\ndev,car bus\n"}])
def test_changing_direction_keeps_settings(nodes):
    driver = upload_files(edges="source,target\nana,ben\ncai,dev\n", **nodes)
    driver.open("topics").set_value(TOPIC_NAME_KEY, "Mine")
    set_option(driver.open("network"), "edges", "directed", True)
    assert driver.workspace.network.directed
    assert driver.open("topics").get_widget(TOPIC_NAME_KEY).value == "Mine"
    assert driver.workspace.has_unsaved_changes


def test_ratings_and_cascades_join_open_project_and_not_earlier_uploads():
    project = upload_files(edges=EDGES).open("topics").set_value(TOPIC_NAME_KEY, "Mine").save_project()
    driver = upload_files(other="source,target\nana,ben\n").open("save").upload("project", project).open("network")
    dataset = upload_files(driver, ratings=RATINGS, cascades=CASCADES).workspace.dataset
    assert (dataset.network.n_nodes, len(dataset.ratings), len(dataset.cascades)) == (4, 2, 1)
    assert click_card_button(driver, "remove ratings", "ratings").workspace.dataset.ratings is None
    assert driver.open("topics").get_widget(TOPIC_NAME_KEY).value == "Mine"


def test_diagnostics_name_controls_and_not_parameters():
    markdown = get_markdown(upload_files(edges="a,b,c\n1,2,7\n2,3,8\n"))
    assert "“Direction” to “Directed”" in markdown
    assert "=" not in markdown


def test_error_names_controls_and_not_parameters():
    error = capture_input_error(engine.read_ratings, make_upload("user,item,rating,time\nana,x,5,01/02/2024\n"))
    text = format_error(error, get_card_controls("ratings"))
    assert "“Date order” to “Day first”" in text
    assert "dayfirst" not in text


def test_error_uses_declared_label_of_model_parameter():
    label = engine.LinearThreshold.get_parameters()["slope"].label
    assert format_error(capture_input_error(engine.LinearThreshold, slope=-1)).startswith(f"“{label}” ")


def test_error_preserves_user_text_that_resembles_argument():
    error = InputError("No column “set weight= {0}”. Set ", Argument("weight"), ".")
    assert format_error(error, get_card_controls("links")) == "No column “set weight= {0}”. Set “Weight”."


def test_project_file_error_names_no_function():
    driver = AppDriver("network").upload("project", make_zip({"project.json": "{}"}))
    assert "project" in driver.errors
    assert "open_project" not in driver.errors


def test_skipped_rows_download_names_controls_and_not_parameters():
    file = engine.TableFile(make_upload("foo,bar\n" + "".join(f"n{index},n{index + 1}\n" for index in range(20))))
    diagnostics = select_skip_diagnostics(file, engine.read_network(file).report)
    text = export_skipped_rows(file, diagnostics, get_card_controls("links")).decode()
    assert "“First row” to “Data”" in text
    assert "header=" not in text
