"""Write docs/reference.md from the docstrings of the engine's exports: `python -m scripts.generate_reference`."""

import inspect
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import engine

REFERENCE_PATH = Path(__file__).parents[1] / "docs/reference.md"

_HEADER = """# API reference

Every name that `import engine` exports. [The Python API](api.md) is the introduction.
`python -m scripts.generate_reference` writes this page from the docstrings."""
_HEADING_BY_PACKAGE = {
    "data": "Data containers",
    "io": "Reading and writing",
    "graph": "Graph algorithms",
    "topics": "Topics",
    "spread": "Simulation",
    "source": "Source detection",
    "opinion": "Opinions",
    "whatif": "What-if analysis",
    "project": "Projects",
    "errors": "Errors",
}
_SECTION_HEADER = re.compile(r"^([A-Z][A-Za-z ]+)\n-{3,}$", re.MULTILINE)
_FIELD_SECTIONS = ("Parameters", "Other Parameters", "Attributes", "Returns", "Yields", "Raises", "See Also")


def get_exports() -> dict[str, Any]:
    """Return the engine's exports by name, in alphabetical order."""
    return {name: getattr(engine, name) for name in sorted(vars(engine)["__all__"], key=str.casefold)}


def parse_docstring(value: object) -> tuple[str, dict[str, str]]:
    """Return the description in the NumPy-style docstring of `value`, and the text of each section by title."""
    description, *sections = _SECTION_HEADER.split(inspect.cleandoc(value.__doc__ or ""))
    return description.strip(), {title: text.strip("\n") for title, text in batched(sections, 2, strict=True)}


def parse_fields(text: str) -> list[tuple[str, str]]:
    """Return the header line and the description of each entry in a section such as Parameters."""
    entries = (entry.partition("\n") for entry in re.split(r"\n+(?=\S)", text))
    return [(header, " ".join(description.split())) for header, _, description in entries]


def build_reference() -> str:
    """Return the Markdown of the reference page."""
    exports_by_package: dict[str, dict[str, Any]] = {package: {} for package in _HEADING_BY_PACKAGE}
    for name, value in get_exports().items():
        exports_by_package.setdefault(value.__module__.split(".")[1], {})[name] = value
    blocks = [_HEADER]
    for package, exports in exports_by_package.items():
        blocks.append(f"## {_HEADING_BY_PACKAGE.get(package, package.capitalize())}")
        blocks.append(" · ".join(f"[`{name}`](#{name.lower()})" for name in exports))
        for name, value in exports.items():
            blocks.extend(_format_export(name, value))
    return "\n\n".join(blocks) + "\n"


def _format_export(name: str, value: Any) -> Iterator[str]:
    description, sections = parse_docstring(value)
    yield f"### {name}"
    # Users receive result types and do not construct them, so a class shows a signature only if it has Parameters.
    if not inspect.isclass(value) or "Parameters" in sections:
        yield f"`{name}{_format_signature(value)}`"
    yield description
    for title, text in sections.items():
        yield f"**{title}**"
        if title in _FIELD_SECTIONS:
            yield "\n".join(_format_field(*field) for field in parse_fields(text))
        else:
            yield f"```pycon\n{text}\n```" if title == "Examples" else text
    if inspect.isclass(value) and (members := list(_format_members(value))):
        yield "**Properties and methods**"
        yield "\n".join(members)


def _format_field(header: str, description: str) -> str:
    name, _, type_text = header.partition(" : ")
    label = f"`{name}` ({type_text})" if type_text else f"`{name}`"
    return f"- {label}: {description}" if description else f"- {label}"


def _format_members(owner: type) -> Iterator[str]:
    """Yield a list item with the summary of each public, documented method and property that `owner` defines."""
    for name, member in vars(owner).items():
        is_property = isinstance(member, property | cached_property)
        if name.startswith("_") or not (is_property or inspect.isroutine(member)) or not member.__doc__:
            continue
        signature = "" if is_property else _format_signature(getattr(owner, name))
        summary = parse_docstring(member)[0].partition("\n\n")[0]
        yield _format_field(name + signature, " ".join(summary.split()))


def _format_signature(function: Any) -> str:
    """Return the signature without `self` and annotations, whose text differs between library versions."""
    parameters = [
        parameter.replace(annotation=parameter.empty, default=_replace_object_default(parameter.default))
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _replace_object_default(default: object) -> object:
    """Return `...` for a default whose `repr` is long or holds a memory address."""
    is_object = default is not inspect.Parameter.empty and (callable(default) or is_dataclass(default))
    return ... if is_object else default


if __name__ == "__main__":
    REFERENCE_PATH.write_text(build_reference(), "utf-8")
