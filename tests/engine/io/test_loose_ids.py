import re

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.io.columns.loose_ids import describe_differences, find_near_matches, normalize_ids
from tests.support.factories.uploads import get_diagnostic_codes


@given(st.lists(st.text("aAßẞİΣ@-07.", max_size=6)), st.sampled_from([pa.string(), pa.large_string()]))
def test_normalize_ids_matches_python_reference(ids, string_type):
    expected = [re.sub(r"^(-?[0-9]+)\.0$", r"\1", text.casefold().removeprefix("@")) for text in ids]
    assert normalize_ids(pa.array(ids, string_type)).to_pylist() == expected
    assert normalize_ids(pa.chunked_array([ids[:1], ids[1:]], string_type)).to_pylist() == expected


@pytest.mark.parametrize(
    ("ids", "known_ids"),
    [(["ANA", "Ana"], ["ana"]), (["ANA"], ["ana", "Ana"]), (["ana", "Ana"], ["ana"]), (["007"], ["7"])],
)
def test_near_matches_never_merge_ids(ids, known_ids):
    assert find_near_matches(ids, known_ids) == {}


@pytest.mark.parametrize(
    ("near_matches", "expected"),
    [({"ANA": "ana"}, ["letter case"]), ({"@ana": "ana"}, ["a leading @"]), ({"7.0": "7"}, ["a trailing .0"])],
)
def test_describe_differences_names_only_those_present(near_matches, expected):
    assert describe_differences(near_matches) == expected


@pytest.mark.parametrize(
    ("node_id", "variant", "is_match"),
    [
        ("ana", "@ANA", True),
        ("straße", "STRASSE", True),
        ("7", "7.0", True),
        ("-7", "-7.0", True),
        ("v1", "v1.0", False),
        ("7", "007", False),
    ],
)
def test_all_readers_apply_same_rule(node_id, variant, is_match):
    edges = pd.DataFrame({"source": [node_id], "target": ["zed"]})
    ratings = engine.read_ratings(pd.DataFrame({"user": [variant, "zed"], "item": "x", "rating": 5, "time": 1}))
    joined = engine.join_to(engine.read_network(edges), ratings, loose_ids=True)
    assert (node_id in joined.user_ids) == is_match

    network = engine.read_network(edges, pd.DataFrame({"id": [variant, "zed"]}), loose_ids=True)
    assert (network.n_nodes == 2) == is_match

    posts = pd.DataFrame({"user": [node_id, "zed"], "via": ["", variant], "time": [1, 2]})
    assert (engine.read_reposts(posts, from_user="via").network.n_nodes == 2) == is_match

    both_spellings = engine.read_network(pd.DataFrame({"source": [node_id, variant], "target": "zed"}))
    assert ("near_duplicate_ids" in get_diagnostic_codes(both_spellings)) == is_match
