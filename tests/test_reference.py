"""Every export has a NumPy-style docstring, and the reference page matches the docstrings."""

import inspect

import pytest

from scripts.generate_reference import REFERENCE_PATH, build_reference, get_exports, parse_docstring, parse_fields

EXPORTS = get_exports()
FUNCTION_NAMES = [name for name, value in EXPORTS.items() if not inspect.isclass(value)]


def test_reference_page_is_up_to_date():
    assert REFERENCE_PATH.read_text("utf-8") == build_reference(), "run `python -m scripts.generate_reference`"


@pytest.mark.parametrize("name", EXPORTS)
def test_export_has_numpy_style_docstring(name):
    description, sections = parse_docstring(EXPORTS[name])
    assert description
    assert sections.keys() & {"Parameters", "Attributes", "Returns", "Examples"}


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_function_documents_parameters_and_result(name):
    _, sections = parse_docstring(EXPORTS[name])
    headers = [header.partition(" : ")[0] for header, _ in parse_fields(sections.get("Parameters", ""))]
    documented_names = {parameter.strip(" *") for header in headers for parameter in header.split(",")}
    signature = inspect.signature(EXPORTS[name])
    assert set(signature.parameters) - documented_names == set()
    assert "Returns" in sections or signature.return_annotation in (None, "None")
