"""The contract that every discovered page satisfies."""

import subprocess
import sys
from copy import deepcopy
from dataclasses import is_dataclass

import pytest

from tests.support.drivers.app import AppDriver
from tests.support.paths import REPOSITORY_ROOT
from ui.state.pages import discover_pages
from ui.state.stored_settings import encode_settings

parametrize_pages = pytest.mark.parametrize("page", discover_pages().values(), ids=list(discover_pages()))


def test_scripts_match_pages():
    scripts = [REPOSITORY_ROOT / "app.py", *(REPOSITORY_ROOT / "pages").glob("[!_]*.py")]
    assert sorted(scripts) == sorted(REPOSITORY_ROOT / page.script for page in discover_pages().values())


@parametrize_pages
def test_references_resolve(page):
    for reference in filter(None, [page.render, page.build_sections, page.handle_request, page.get_heading]):
        assert callable(page.resolve_reference(reference))
    for spec in page.settings:
        assert is_dataclass(page.resolve_reference(spec.settings_class))
    assert all(control.label for control in (page.load_controls() or {}).values())


@parametrize_pages
def test_page_opens_first_and_rerun_changes_no_setting(page):
    driver = AppDriver(page.key)
    expected = deepcopy(encode_settings(driver.workspace))
    assert driver.summary
    assert driver.run().error_codes == []
    assert encode_settings(driver.workspace) == expected
    assert not driver.workspace.has_unsaved_changes


def test_shell_and_discovery_import_no_feature_code_or_numba():
    script = "import sys, ui.app.shell; ui.app.shell.discover_pages(); print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY_ROOT, capture_output=True, check=True)
    modules = set(process.stdout.decode().split())
    assert "numba" not in modules
    feature_modules = {name for name in modules if name.startswith("ui.features.")}
    assert feature_modules == {f"ui.features.{key}" for key in discover_pages()}
