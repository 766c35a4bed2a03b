"""Seeded calls give the results that they gave at commit f337887. Never edit a frozen value to match later code."""

import pytest

import engine
from tests.released.cases import CASES, FROZEN_DIRECTORY, compute_rounding_fingerprint, load_network
from tests.released.serialization import assert_matches, find_differences, read_json, serialize

EXPECTED_OUTPUTS = read_json(FROZEN_DIRECTORY / "outputs.json")


@pytest.mark.parametrize("name", sorted({*CASES, *EXPECTED_OUTPUTS}))
def test_seeded_output_is_unchanged(name):
    case = CASES[name]
    if case.requires_gensim:
        pytest.importorskip("gensim")
    assert_matches(serialize(case.compute()), EXPECTED_OUTPUTS[name], case.tolerance)


def test_layout_positions_are_unchanged():
    expected = read_json(FROZEN_DIRECTORY / "layout.json")
    if compute_rounding_fingerprint() != expected["rounding_fingerprint"]:
        pytest.skip("lay_out amplifies rounding error, and this platform rounds differently from the frozen one")
    assert_matches(engine.lay_out(load_network()).positions.tolist(), expected["positions"], tolerance=1e-6)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ({"renamed": 1}, {"original": 1}),
        ([1, 2], [1, 2, 3]),
        (None, 0.5),
        (0.5, float("nan")),
        (1.7e12 + 1_000, 1.7e12),
        ([*range(20), 21], [*range(21)]),
        ([0.5] * 19 + [1.0, 0.0], [0.5] * 19 + [0.0, 1.0]),
    ],
)
def test_find_differences_detects_change(actual, expected):
    assert find_differences(serialize(actual), serialize(expected), tolerance=1e-3)
