import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.data.cascade import SOURCE, UNKNOWN
from engine.io.times import AmbiguousDates
from tests.support.factories.uploads import capture_input_error, get_diagnostic, get_skipped_lines, make_upload

NETWORK = engine.Network.from_networkx(nx.path_graph(["ana", "ben", "cai"]))
CASCADES_WITH_OUTSIDE_NODE = "item,user,time,parent\nm,zed,1,\nm,ben,2,zed\nm,cai,3,ben\nn,zed,1,\n"


def read_adoptions(rows, **options):
    return engine.read_cascades(make_upload("cascade,node,time\n" + rows), **options)


def test_only_earliest_node_is_source():
    cascade = read_adoptions("m,cai,5\nm,ana,1\nm,ben,2\n").cascade("m", NETWORK)
    assert cascade.infected == ["ana", "ben", "cai"]
    assert cascade.sources == ["ana"]
    assert cascade.parents.tolist() == [SOURCE, UNKNOWN, UNKNOWN]


def test_source_outside_network_is_counted_and_not_replaced():
    cascades = engine.read_cascades(make_upload(CASCADES_WITH_OUTSIDE_NODE))
    cascade = cascades.cascade("m", NETWORK)
    assert (cascade.outside, cascade.sources, cascade.parents.tolist()) == (1, [], [UNKNOWN, 1])
    assert cascades.sizes.tolist() == [3, 1]
    assert cascades.sizes_in(NETWORK).tolist() == [2, 0]


@pytest.mark.parametrize(("name", "code"), [("n", "cascade_outside_network"), ("o", "unknown_cascade")])
def test_unavailable_cascade_raises_input_error(name, code):
    cascades = engine.read_cascades(make_upload(CASCADES_WITH_OUTSIDE_NODE))
    assert capture_input_error(cascades.cascade, name, NETWORK).code == code


def test_later_or_absent_parent_is_unknown_and_reported():
    cascades = engine.read_cascades(make_upload("cascade,node,time,parent\nm,ana,1,\nm,ben,2,cai\nm,cai,3,zed\n"))
    assert cascades.parents.tolist() == [SOURCE, UNKNOWN, UNKNOWN]
    assert "2 parents" in get_diagnostic(cascades, "parents_dropped").text


@pytest.mark.parametrize("sentinel", ["", "NA", "-1", "0", "None", "ana"])
def test_parent_sentinel_means_no_parent(sentinel):
    content = f"cascade,node,time,parent\nm,ana,1,{sentinel}\nm,ben,2,ana\n"
    assert engine.read_cascades(make_upload(content)).parents.tolist() == [SOURCE, 0]
    assert engine.read_cascades(make_upload(content), parent=False).parents.tolist() == [SOURCE, UNKNOWN]


@pytest.mark.parametrize(("column", "kind"), [("created_at", "date"), ("timestamp", "date"), ("time", "steps")])
def test_serial_day_numbers_require_date_column_name(column, kind):
    content = f"cascade,node,{column}\nm,ana,45292\nm,ben,45293.5\n"
    assert engine.read_cascades(make_upload(content)).clock.kind == kind


def test_invalid_and_duplicate_rows_are_reported_by_line():
    cascades = read_adoptions("m,ana,4\nm,,2\nm,ana,1\nm,ben,soon\nm,007,3\n")
    assert cascades.to_frame()[["node", "time"]].to_numpy().tolist() == [["ana", 1], ["007", 3]]
    assert get_skipped_lines(cascades) == [3, 5]
    assert get_diagnostic(cascades, "duplicate_adoptions").lines == (2,)


def test_times_of_day_have_no_date():
    cascades = read_adoptions("m,ben,10:02:30\nm,ana,9:58\n")
    assert [cascades.clock.format_time(time) for time in cascades.times] == ["09:58", "10:02:30"]


def test_ambiguous_dates_require_dayfirst():
    rows = "m,ana,03/04/2024\nm,ben,04/03/2024\n"
    assert isinstance(capture_input_error(read_adoptions, rows), AmbiguousDates)
    assert read_adoptions(rows, dayfirst=True).cascade("m", NETWORK).sources == ["ben"]
    assert read_adoptions(rows, dayfirst=False).cascade("m", NETWORK).sources == ["ana"]


def test_missing_column_error_names_parameter():
    error = capture_input_error(engine.read_cascades, make_upload("cascade,node\nm,ana\n"))
    assert (error.code, error.parameters) == ("missing_columns", ("time",))


@pytest.mark.parametrize(
    ("name", "cascade_count", "adoption_count", "median_size", "fraction_in_network"),
    [("twitter", 569, 9_697, 13, 0.562), ("android", 679, 29_022, 19, 0.997), ("christianity", 589, 15_327, 13, 1)],
)
def test_public_cascades_have_published_sizes(
    shared, name, cascade_count, adoption_count, median_size, fraction_in_network
):
    directory = shared / "data" / "cascades" / name
    cascades = engine.read_cascades(directory / "cascades.csv")
    network = engine.read_network(directory / "edges.csv")
    assert len(cascades) == cascade_count
    assert cascades.sizes.sum() == adoption_count
    assert np.median(cascades.sizes) == median_size
    assert round(cascades.sizes_in(network).sum() / adoption_count, 3) == fraction_in_network
    assert (cascades.parents == SOURCE).sum() == cascade_count


@given(st.lists(st.tuples(st.sampled_from("mn"), st.sampled_from("abc"), st.integers(0, 4)), min_size=1))
@settings(max_examples=25)
def test_earliest_adoptions_are_kept_and_round_trip(rows):
    frame = engine.read_cascades(pd.DataFrame(rows, columns=["cascade", "node", "time"])).to_frame()
    earliest_times = {(name, node): time for name, node, time in sorted(rows, reverse=True)}
    assert frame.set_index(["cascade", "node"])["time"].to_dict() == earliest_times
    pd.testing.assert_frame_equal(engine.read_cascades(frame).to_frame(), frame)


@given(st.integers(0, 60), st.integers(0, 20), st.binary(max_size=8))
@settings(max_examples=60)
def test_mutated_table_raises_only_input_error(start, length, replacement):
    content = b"cascade,node,time,parent\nm,ana,2024-01-01,\nm,ben,2024-01-02,ana\n"
    try:
        cascades = engine.read_cascades(make_upload(content[:start] + replacement + content[start + length :]))
    except engine.InputError:
        return
    assert np.isfinite(cascades.times).all()
