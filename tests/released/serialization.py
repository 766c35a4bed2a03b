"""Conversion of results to compact JSON through documented attributes, and comparison with frozen values."""

import hashlib
import json
import math
import zipfile
from collections.abc import Mapping
from io import BytesIO

import numpy as np
import pandas as pd

import engine

MAX_STORED_ITEMS = 12


def read_json(path):
    return json.loads(path.read_text("utf-8"))


def read_manifest(project_bytes):
    """Return the `project.json` member of a project file."""
    with zipfile.ZipFile(BytesIO(project_bytes)) as archive:
        return json.loads(archive.read("project.json"))


def serialize(value):
    """Return `value` as JSON data, or None if its type has no documented data attributes."""
    if isinstance(value, np.generic):
        return serialize(value.item())
    if isinstance(value, float):
        return float(f"{value:.9g}") if abs(value) < 1e9 else value  # Timestamps keep every digit.
    if isinstance(value, int | str):
        return value
    if isinstance(value, pd.DataFrame):
        if {"item", "user"} <= set(value.columns):
            # Rounding error can reorder predictions whose probabilities are equal.
            value = value.sort_values(["item", "user"], ignore_index=True)
        columns = {str(name): serialize(column.tolist()) for name, column in value.items()}
        return {"index": serialize(value.index.tolist()), "columns": columns}
    if isinstance(value, pd.Series):
        value = value.sort_index()
        return {"index": serialize(value.index.tolist()), "values": serialize(value.tolist())}
    if isinstance(value, np.ndarray):
        return serialize(value.ravel().tolist())
    if isinstance(value, Mapping):
        return {str(key): serialize(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return serialize_sequence(value)
    return serialize_result(value)


def serialize_sequence(sequence):
    """Return every item of a short sequence, and a prefix with checksums of a long one."""
    items = [serialize(item) for item in sequence]
    if len(items) <= MAX_STORED_ITEMS:
        return items
    summary = {"length": len(items), "prefix": items[: MAX_STORED_ITEMS // 2]}
    if not all(isinstance(item, float) for item in items):
        return summary | {"sha256": hashlib.sha256(json.dumps(items).encode()).hexdigest()[:12]}
    finite_values = np.nan_to_num(items, posinf=0, neginf=0)
    return summary | {
        "finite_count": int(np.isfinite(items).sum()),
        "mean": serialize(finite_values.mean()),
        "index_weighted_mean": serialize(np.average(finite_values, weights=np.arange(1, len(items) + 1))),
    }


def serialize_result(result):
    """Dispatch on attributes where the result's class name is undocumented, and so may change."""
    if isinstance(result, engine.Network):
        return serialize_attributes(result, "ids", "n_edges", "directed")
    if isinstance(result, engine.Runs):
        return serialize_attributes(result, "sizes", "positive", "negative", "probability", "curve")
    if isinstance(result, engine.Topics):
        return serialize_attributes(result, "names", "origin", "interests")
    if isinstance(result, engine.IndependentCascade):
        return serialize_attributes(result, "p")
    if hasattr(result, "ranking"):
        return serialize_attributes(result, "ranking", "sources", "informative", "earliest", "unknown")
    if hasattr(result, "tipping_point"):
        return serialize_attributes(result, "table")
    if hasattr(result, "to_frame"):
        return serialize(result.to_frame())
    return None


def serialize_attributes(result, *names):
    return {name: serialize(getattr(result, name)) for name in names}


def find_differences(actual, expected, tolerance=0.0, path=""):
    """Return a message for each value of `expected` that `actual` lacks or contradicts. Additional keys are allowed.

    Floats match within the relative `tolerance`, or within an absolute tolerance of a tenth of it.
    """
    if isinstance(expected, dict) and isinstance(actual, dict):
        differences = [f"{path}/{key}: missing" for key in expected if key not in actual]
        pairs = {key: (actual[key], item) for key, item in expected.items() if key in actual}
    elif isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        differences = []
        pairs = dict(enumerate(zip(actual, expected, strict=True)))
    elif is_close(actual, expected, tolerance):
        return []
    else:
        return [f"{path}: expected {expected!r}, got {actual!r}"]
    for key, (actual_item, expected_item) in pairs.items():
        differences += find_differences(actual_item, expected_item, tolerance, f"{path}/{key}")
    return differences


def is_close(actual, expected, tolerance):
    if not (isinstance(expected, float) and isinstance(actual, int | float)):
        return actual == expected
    if math.isnan(expected):
        return math.isnan(actual)
    if abs(expected) >= 1e9:  # A relative tolerance on a timestamp would span hours.
        return math.isclose(actual, expected, rel_tol=min(tolerance, 1e-12))
    return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance / 10)


def assert_matches(actual, expected, tolerance=0.0):
    differences = find_differences(actual, expected, tolerance)
    assert not differences, "\n".join(differences)
