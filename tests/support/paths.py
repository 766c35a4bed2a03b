"""Locations of the checkout and of the data that tests and benchmarks read."""

from pathlib import Path

REPOSITORY_ROOT = Path(__file__).parents[2]
SHARED_DIRECTORY = REPOSITORY_ROOT.parent / "shared"  # real data sets, which are not in the repository
FORMAT_1_DIRECTORY = REPOSITORY_ROOT / "tests/project/format_1"
