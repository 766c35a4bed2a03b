"""Paths of the dashboard's files, which are inside this package in a wheel and beside it in a checkout."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent
_IS_WHEEL = (_PACKAGE_DIRECTORY / "app.py").exists()

APP_PATH = (_PACKAGE_DIRECTORY if _IS_WHEEL else _PACKAGE_DIRECTORY.parent) / "app.py"
PUBLISH_VARIABLE = "HEADWATER_PUBLISH"  # environment variable: a directory of projects that every session may open
SAMPLES = APP_PATH.parent / "sample_data"
