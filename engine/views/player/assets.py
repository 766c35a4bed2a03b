"""The player's HTML, CSS and ES modules, as text that can be inlined in a page.

The modules are embedded as source, and `web/loader.js` imports them through blob URLs. That works both in a Streamlit
component and in a file opened from disk, where a browser refuses to import other files.
"""

import json
import posixpath
import re
from functools import cache
from importlib.resources import files

_IMPORT_SPECIFIER = re.compile(r'(?<=\bfrom )"(?P<specifier>[^"\n]+)"(?=;$)', re.MULTILINE)
_VIS_NETWORK = "vis-network"


@cache
def read_asset(path: str) -> str:
    """Return the text of the file at `path`, relative to the `web` directory."""
    return files("engine.views.player").joinpath("web", path).read_text(encoding="utf-8")


def encode_inline_json(value: object) -> str:
    """Serialize `value` as JSON without `<`, so that no string in it can close an enclosing script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


@cache
def build_loader_script(entry_path: str) -> str:
    """Return module code that defines `entryModule`, a promise of the namespace of the module at `entry_path`."""
    sources = encode_inline_json(collect_modules(entry_path))
    return f"{read_asset('loader.js')}\nconst entryModule = importModules({sources});\n"


def collect_modules(entry_path: str) -> dict[str, str]:
    """Return the sources of `entry_path` and its transitive imports by path, with dependencies first.

    Each import specifier is rewritten to `headwater:<path>`. The linter rejects import cycles.
    """
    sources: dict[str, str] = {}

    def add_module(path: str) -> None:
        def resolve_import(match: re.Match[str]) -> str:
            dependency = match["specifier"]
            if dependency.startswith("."):
                dependency = posixpath.normpath(posixpath.join(posixpath.dirname(path), dependency))
            if dependency not in sources:
                add_module(dependency)
            return f'"headwater:{dependency}"'

        if path == _VIS_NETWORK:
            sources[path] = _wrap_vis_network()
        else:
            sources[path] = _IMPORT_SPECIFIER.sub(resolve_import, read_asset(path))

    add_module(entry_path)
    return sources


def _wrap_vis_network() -> str:
    """Return the UMD build of vis-network that pyvis bundles, as an ES module that sets no global `vis`."""
    library = files("pyvis").joinpath("lib", "vis-9.1.2", "vis-network.min.js").read_text(encoding="utf-8")
    return f"const exports = {{}};\nconst module = {{}};\n{library}\nexport const {{ Network }} = exports;\n"
