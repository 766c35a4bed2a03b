"""Errors and diagnostics are identified by their codes and fields, whatever their wording."""

import ast
import copy
import json
import pickle

import msgspec
import pytest

import engine
from engine.io.times import AmbiguousDates
from engine.opinion.items import reinfer_negative_threshold
from engine.project.diagnostics import decode_diagnostics, encode_diagnostics
from tests.support.factories.uploads import capture_input_error, get_diagnostic_codes, make_upload, make_workbook
from tests.support.paths import REPOSITORY_ROOT
from tests.support.rewording import reword_all_messages

RATINGS = "user,item,rating,time\nana,x,5,1\nben,x,1,2\ncai,x,10,3\n"
UNKNOWN_HEADER_EDGES = "foo,bar\n" + "".join(f"n{index},n{index + 1}\n" for index in range(20))
WORKBOOK = make_workbook(About=[["a"], [1]], Edges=[["source", "target"], ["ana", "ben"], ["ben", "ben"], ["cai", ""]])


@pytest.fixture(params=["original", "reworded"])
def wording(request, monkeypatch):
    if request.param == "reworded":
        reword_all_messages(monkeypatch)


def test_every_error_and_diagnostic_has_code():
    locations_without_code = [
        f"{path.name}:{node.lineno}"
        for path in (REPOSITORY_ROOT / "engine/io").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) in ("InputError", "AmbiguousDates", "Diagnostic")
        and "code" not in [keyword.arg for keyword in node.keywords]
    ]
    assert locations_without_code == []


@pytest.mark.parametrize(("threshold", "expected"), [(None, 2), (5, 5)])
def test_only_inferred_threshold_is_inferred_again(wording, threshold, expected):
    ratings = engine.read_ratings(make_upload(RATINGS), negative_up_to=threshold)
    assert ratings.negative_up_to == 5
    assert reinfer_negative_threshold(ratings.until(2.5)).negative_up_to == expected


def test_new_threshold_replaces_threshold_diagnostic(wording):
    ratings = engine.read_ratings(engine.read_ratings(make_upload(RATINGS)), negative_up_to=3)
    thresholds = [(entry.code, entry.values) for entry in ratings.report if "threshold" in entry.values]
    assert thresholds == [("negative_threshold_given", {"threshold": 3})]


def test_unknown_header_is_skipped(wording):
    network = engine.read_network(make_upload(UNKNOWN_HEADER_EDGES))
    assert network.n_edges == 20
    assert set(get_diagnostic_codes(network)) & {"header_inferred", "header_not_detected"} == {"header_inferred"}


def test_skipped_rows_are_found_by_sheet(wording):
    file = make_upload(WORKBOOK, "book.xlsx")
    rows = engine.skipped_rows(file, engine.read_network(file).report)
    assert rows[["Line", "Sheet", "source"]].to_numpy().tolist() == [[3, "Edges", "ben"], [4, "Edges", "cai"]]


@pytest.mark.parametrize("duplicate", [copy.copy, lambda error: pickle.loads(pickle.dumps(error))])
def test_copied_error_keeps_fields_and_drops_traceback(duplicate):
    file = make_upload("user,item,rating,time\nana,x,5,01/02/2024\n", "r.csv")
    error = capture_input_error(engine.read_ratings, file)
    copied = duplicate(error)
    assert type(copied) is AmbiguousDates
    assert (copied.code, copied.parameters, copied.file) == ("ambiguous_day_month", ("dayfirst",), "r.csv")
    assert (str(copied), copied.message, copied.__traceback__) == (str(error), error.message, None)


def test_diagnostics_round_trip_through_json():
    results = [
        engine.read_ratings(make_upload(RATINGS)),
        engine.read_ratings(make_upload(RATINGS), negative_up_to=-0.5),
        engine.read_network(make_upload(UNKNOWN_HEADER_EDGES)),
        engine.read_network(make_upload("foo,bar\nbar,baz\n")),
        engine.read_network(make_upload("source,target,km\nana,ben,3\n"), make_upload("id,text\nana,a\n@Ben,b\n")),
        engine.read_network(make_upload(WORKBOOK, "book.xlsx")),
    ]
    diagnostics = tuple(diagnostic for result in results for diagnostic in result.report)
    assert decode_diagnostics(json.loads(json.dumps(encode_diagnostics(diagnostics)))) == diagnostics


@pytest.mark.parametrize(
    ("text", "code", "parameters", "values"),
    [
        (
            "Ratings up to 2.5 count as negative, as the lower half",
            "negative_threshold_inferred",
            (),
            {"threshold": 2.5},
        ),
        ("Ratings up to -1 count as negative (1 of 3)", "negative_threshold_given", (), {"threshold": -1}),
        (
            "Gave all links the same weight. Set weight= to use a column such as “km”",
            "weight_column_unused",
            ("weight",),
            {},
        ),
        ("Matched 1 of 2 raters. To match them, set loose_ids=True", "ids_matched", ("loose_ids",), {}),
        ("Took the weights from “Ratings up to 2 count as negative, as ”", "unspecified", (), {}),
    ],
)
def test_stored_diagnostic_without_code_is_migrated(text, code, parameters, values):
    (migrated,) = decode_diagnostics([{"kind": "assumed", "text": text, "lines": [2], "file": "book.xlsx [Edges]"}])
    assert (migrated.code, migrated.parameters, migrated.values) == (code, parameters, values)
    assert (migrated.text, migrated.lines, migrated.file, migrated.sheet) == (text, (2,), "book.xlsx", "Edges")


def test_unknown_stored_diagnostic_key_is_rejected():
    with pytest.raises(msgspec.ValidationError):
        decode_diagnostics([{"kind": "assumed", "text": "a", "extra": 1}])
