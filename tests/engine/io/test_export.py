import csv
import io

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from engine.io.export import to_csv
from engine.io.readers.networks import read_network
from tests.support.factories.uploads import make_upload


def export_cells(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline="")))


def test_formulas_are_escaped_in_cells_header_and_index():
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"]
    frame = pd.DataFrame({"=head": texts, "@kind": pd.Categorical(texts)}, index=pd.Index(texts, name="-node"))
    assert export_cells(frame) == [["'-node", "'=head", "'@kind"], *[[f"'{text}"] * 3 for text in texts]]


def test_negative_numbers_are_not_escaped():
    frame = pd.DataFrame({"a": [-1.5], "b": [-2], "c": pd.Series([-3e-9], dtype=object), "d": ["-4"], "e": [None]})
    assert export_cells(frame)[1] == ["-1.5", "-2", "-3e-09", "-4", ""]


def test_large_integers_with_missing_values_are_exact():
    frame = pd.DataFrame({"id": pd.Series([2**53 + 1, None], dtype=object)})
    assert export_cells(frame)[1] == [str(2**53 + 1)]


@given(st.lists(st.text("'=+-@ \n\",;#0a.é", min_size=1).map(str.strip).filter(bool), min_size=2, unique=True))
def test_ids_round_trip(ids):
    network = read_network(make_upload(to_csv(pd.DataFrame({"source": ids[:-1], "target": ids[1:]}))))
    assert network.ids == tuple(ids)
