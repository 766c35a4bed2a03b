import re
from importlib.resources import files
from pathlib import Path

import pytest

from engine.views.player.assets import collect_modules
from engine.views.player.page import player_head

WEB_DIRECTORY = Path(str(files("engine.views.player"))) / "web"
ENTRY_PATHS = [
    f"entries/{name}.js" for name in ("graph-component", "scene-component", "response-component", "standalone")
]


@pytest.mark.parametrize("entry_path", ENTRY_PATHS)
def test_every_import_refers_to_earlier_module(entry_path):
    loaded_specifiers = set()
    for path, source in collect_modules(entry_path).items():
        specifiers = re.findall(r'^import\b[^"]*"(.+?)"', source, re.MULTILINE)
        assert set(specifiers) <= loaded_specifiers
        loaded_specifiers.add(f"headwater:{path}")
    assert path == entry_path


def test_every_module_is_reachable_from_entry_point():
    reachable_paths = {path for entry_path in ENTRY_PATHS for path in collect_modules(entry_path)}
    paths = {path.relative_to(WEB_DIRECTORY).as_posix() for path in WEB_DIRECTORY.rglob("*.js")}
    assert paths - reachable_paths == {"loader.js"}


def test_head_contains_no_markup_that_ends_its_script_element():
    script = player_head().removeprefix('<script type="module">').removesuffix("</script>")
    assert not re.search(r"</?script|<!--", script, re.IGNORECASE)
