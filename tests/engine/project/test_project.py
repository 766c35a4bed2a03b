import io
import json
import math
import zipfile
from dataclasses import fields, is_dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.graph.layout import Layout
from engine.project import archive
from engine.project.project import Project
from sample_data.catalog import DEFAULT_SAMPLE, SAMPLE_DIRECTORY
from tests.support.factories.networks import build_network, networks
from tests.support.factories.ratings import fit_town

LOG_CSV = """id,user,parent_id,time,text
1,ana,,2024-05-13T10:00,Hello #world
2,ben,1,2024-05-13T10:05,
3,007,2,2024-05-14T11:00,=1+1
"""


def save_to_bytes(network, **contents):
    stream = io.BytesIO()
    engine.save_project(stream, network, **contents)
    return stream.getvalue()


def open_from_bytes(data):
    return engine.open_project(io.BytesIO(data))


def convert_to_lists(frame):
    return frame.where(frame.notna(), None).to_dict("list")


def assert_deep_equal(actual, expected):
    """Compare every dataclass field recursively, so that a new field that is not stored fails the test."""
    if is_dataclass(actual):
        for field in fields(actual):
            assert_deep_equal(getattr(actual, field.name), getattr(expected, field.name))
    elif isinstance(actual, pd.DataFrame):
        assert convert_to_lists(actual) == convert_to_lists(expected)
        assert actual.dtypes.to_dict() == expected.dtypes.to_dict()
    else:
        np.testing.assert_equal(actual, expected)


cells = st.one_of(
    st.text(st.characters(codec="utf-8")),
    st.integers(),
    st.floats(allow_nan=False),
    st.booleans(),
    st.lists(st.integers()),
)


@given(networks(), st.lists(st.dictionaries(st.text(max_size=2), cells, max_size=3), max_size=12))
def test_network_round_trips(network, attributes):
    graph = network.to_networkx()
    nx.set_node_attributes(graph, dict(zip(graph, attributes, strict=False)))
    network = engine.Network.from_networkx(graph)
    assert_deep_equal(open_from_bytes(save_to_bytes(network)).network, network)


def test_fitted_results_round_trip(tmp_path):
    network = engine.read_network(*DEFAULT_SAMPLE.get_network_paths())
    ratings = engine.read_ratings(SAMPLE_DIRECTORY / DEFAULT_SAMPLE.ratings_file)
    topics = engine.fit_topics(network, 3).with_names(["a", "<b>", "é"])
    fitted = engine.fit_influence(network, ratings)
    contents = {"title": "Town", "ratings": ratings, "topics": topics, "layout": engine.lay_out(network)}
    contents["settings"] = {"half_life": math.inf, "ids": ["007"]}
    engine.save_project(tmp_path / "town.headwater", network, fitted={"mine": fitted}, **contents)
    project = engine.open_project(tmp_path / "town.headwater")
    assert_deep_equal(replace(project, fitted={}), replace(project, network=network, fitted={}, **contents))
    assert np.array_equal(project.topics.infer("football"), topics.infer("football"))
    assert project.fitted["mine"].predict(ratings).equals(fitted.predict(ratings))


def test_repost_log_round_trips_with_flipped_network():
    log = engine.read_reposts(io.BytesIO(LOG_CSV.encode()))
    for contents in ({"loaded": log.network, "cascades": log.cascades}, {}):
        project = open_from_bytes(save_to_bytes(log.network.flipped(), log=log, **contents))
        assert_deep_equal(project.log, log)
        assert project.network.fingerprint == log.network.flipped().fingerprint


SMALL_PROJECT = save_to_bytes(build_network("ab", "bc"), title="small")


@settings(max_examples=300)
@given(st.integers(0, len(SMALL_PROJECT) - 1), st.integers(1, 255), st.booleans())
def test_corrupted_file_is_rejected_or_opens_unchanged(offset, xor_mask, is_truncated):
    data = bytearray(SMALL_PROJECT)
    if is_truncated:
        del data[offset:]
    else:
        data[offset] ^= xor_mask
    try:
        project = open_from_bytes(data)
    except engine.InputError:
        return
    assert_deep_equal(project, open_from_bytes(SMALL_PROJECT))


def rewrite_member(name, transform, data=SMALL_PROJECT):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(stream, "w") as target:
        for member in source.namelist():
            target.writestr(member, transform(source.read(member)) if member == name else source.read(member))
    return stream.getvalue()


def encode_npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"source,target\na,b\n", "not_a_project"),
        (
            rewrite_member("project.json", lambda text: json.dumps(json.loads(text) | {"version": 2})),
            "unsupported_version",
        ),
        (rewrite_member("network/heads.npy", lambda _: encode_npy(np.array([1, 99]))), "damaged_project"),
        (rewrite_member("network/heads.npy", lambda _: encode_npy(np.array([1, print]))), "damaged_project"),
    ],
    ids=["table", "newer", "out of range", "pickle"],
)
def test_invalid_file_raises_coded_error(data, code):
    with pytest.raises(engine.InputError) as caught:
        open_from_bytes(data)
    assert caught.value.code == code


def test_size_limit_applies_to_opening_and_preserves_existing_file(tmp_path, monkeypatch):
    path = tmp_path / "mine.headwater"
    path.write_bytes(SMALL_PROJECT)
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(engine.InputError) as caught:
        engine.open_project(path)
    assert caught.value.code == "project_too_large"
    with pytest.raises(engine.InputError) as caught:
        engine.save_project(path, build_network("xy"))
    assert caught.value.code == "project_too_large"
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [SMALL_PROJECT]


def test_topics_of_another_network_are_rejected():
    with pytest.raises(engine.InputError) as caught:
        save_to_bytes(build_network("ab"), topics=engine.fit_topics(build_network("xy")))
    assert caught.value.code == "network_mismatch"


def test_none_selects_default_of_every_field():
    project = open_from_bytes(save_to_bytes(build_network("ab"), **{field.name: None for field in fields(Project)[1:]}))
    assert_deep_equal(project, Project(build_network("ab")))


@pytest.mark.parametrize(
    "contents",
    [
        {"title": 2024},
        {"titel": "small"},
        {"ratings": pd.DataFrame({"user": ["a"]})},
        {"fitted": {"mine": None}},
        {"settings": {("a", "b"): 1}},
        {"settings": {"ids": {"a"}}},
        {"layout": Layout(build_network("ab").fingerprint, np.full((2, 2), np.nan))},
        {"layout": Layout(build_network("ab").fingerprint, np.zeros((3, 2)))},
    ],
)
def test_unreadable_contents_are_rejected_before_writing(contents):
    stream = io.BytesIO()
    with pytest.raises(engine.InputError):
        engine.save_project(stream, build_network("ab"), **contents)
    assert not stream.getvalue()


@pytest.mark.parametrize(("stored_title", "expected"), [(b"null", ""), (b"2024", "2024")])
def test_file_with_non_text_title_opens(stored_title, expected):
    assert (
        open_from_bytes(rewrite_member("project.json", lambda text: text.replace(b'"small"', stored_title))).title
        == expected
    )


def test_fit_with_non_text_name_is_rejected_on_save_and_opens_from_a_file():
    fitted = fit_town("bl1")
    with pytest.raises(engine.InputError) as caught:
        save_to_bytes(fitted.network, fitted={7: fitted})
    assert caught.value.parameters == ("fitted",)
    original = save_to_bytes(fitted.network, fitted={"mine": fitted})
    assert list(
        open_from_bytes(rewrite_member("project.json", lambda text: text.replace(b'"mine"', b"7"), original)).fitted
    ) == ["7"]


def test_node_column_with_tuple_name_round_trips():
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, 5, ("score", 2024))
    assert open_from_bytes(save_to_bytes(engine.Network.from_networkx(graph))).network.nodes[
        ("score", 2024)
    ].tolist() == [5, 5]
