import sys
from types import SimpleNamespace

import pytest

from engine.discovery import discover_classes, discover_instances
from engine.parameters import Parameterized

HEADER = "from engine.parameters import Parameterized\n"


@pytest.fixture
def create_package(tmp_path, monkeypatch):
    """A function that writes the importable package `example_extensions` from sources by module name."""

    def create(**sources):
        directory = tmp_path / "example_extensions"
        directory.mkdir()
        for name, source in {"__init__": "", **sources}.items():
            (directory / f"{name}.py").write_text(HEADER + source)
        monkeypatch.syspath_prepend(tmp_path)
        return directory.name

    yield create
    for name in [name for name in sys.modules if name.startswith("example_extensions")]:
        del sys.modules[name]


def test_classes_are_sorted_by_display_order_and_then_key(create_package):
    package = create_package(
        first="class C(Parameterized): key = 'c'",
        second="class B(Parameterized): key = 'b'",
        third="class Z(Parameterized): key = 'z'; display_order = 10",
    )
    classes = discover_classes(Parameterized, package)
    assert [(key, value.__name__) for key, value in classes.items()] == [("z", "Z"), ("b", "B"), ("c", "C")]


def test_only_public_subclasses_with_own_key_are_discovered(create_package):
    package = create_package(
        base="class Abstract(Parameterized): pass\nclass Concrete(Abstract): key = 'concrete'",
        derived="from example_extensions.base import Concrete\nclass Inherited(Concrete): pass",
        unrelated="class Unrelated: key = 'unrelated'",
        _private="class Private(Parameterized): key = 'private'",
    )
    assert list(discover_classes(Parameterized, package)) == ["concrete"]
    assert list(discover_classes(Parameterized, f"{package}.derived")) == []


def test_duplicate_key_is_rejected(create_package):
    package = create_package(first="class A(Parameterized): key = 'a'", second="class B(Parameterized): key = 'a'")
    with pytest.raises(ValueError, match="'a'"):
        discover_classes(Parameterized, package)


def test_instances_are_sorted_by_display_order(create_package):
    template = "import types; SPEC = types.SimpleNamespace(key={!r}, display_order={})"
    package = create_package(first=template.format("a", 20), second=template.format("b", 10))
    assert list(discover_instances(SimpleNamespace, package)) == ["b", "a"]
