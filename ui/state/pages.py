"""The declaration of a page, and the discovery of pages from `ui.features`."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from engine.discovery import discover_instances
from ui.state.settings_schema import Section

_FEATURES_PACKAGE = "ui.features"


class PageGroup(IntEnum):
    """The groups of the sidebar, from top to bottom."""

    START = 1
    DATA = 2
    PAST = 3
    FUTURE = 4
    END = 5


@dataclass(frozen=True)
class SettingsSpec:
    """A settings dataclass that is stored in projects and links.

    Attributes
    ----------
    key : str
        The stored key of the section.
    settings_class : str
        A reference to the dataclass, as in `PageSpec`.
    section : Section, optional
        The stored format. The default is `settings_schema.SECTIONS[key]`.
    """

    key: str
    settings_class: str
    section: Section | None = None


@dataclass(frozen=True, kw_only=True)
class PageSpec:
    """A page, declared in `ui/features/<key>/__init__.py`.

    Every page run imports every declaration, so a declaration names its code by reference: a string "module:name",
    relative to its package, that is imported on first use.

    Attributes
    ----------
    key : str
        The name of the package. It is stored in projects and links, so it never changes.
    title, heading : str
        The text in the sidebar, and at the top of the page.
    script : str
        The path of the Streamlit script, relative to the repository. Its stem is the page's URL path.
    icon : str
        The name of a Material Symbols icon.
    group, order : PageGroup, int
        The position in the sidebar.
    render : str
        A reference to `(workspace) -> None`.
    settings : tuple of SettingsSpec
        The settings that the page owns.
    build_sections : str, optional
        A reference to `(workspace, formatter) -> list[Section]`, the page's part of the report.
    controls : str, optional
        A reference to the page's `Controls`, which replace parameter names in error messages.
    handle_request : str, optional
        A reference to `(workspace, request) -> None`, which applies a request of `switch_page` to the settings.
    get_heading : str, optional
        A reference to `() -> str`, which overrides `heading`.
    is_link_target : bool
        Whether a share link can open the page.
    """

    key: str
    title: str
    heading: str
    script: str
    icon: str
    group: PageGroup
    order: int
    render: str
    settings: tuple[SettingsSpec, ...] = ()
    build_sections: str | None = None
    controls: str | None = None
    handle_request: str | None = None
    get_heading: str | None = None
    is_link_target: bool = True

    @property
    def display_order(self) -> tuple[int, int]:
        return self.group, self.order

    @property
    def url_path(self) -> str:
        return PurePosixPath(self.script).stem

    def resolve_reference(self, reference: str) -> Any:
        """Import and return the object that `reference` names in the page's package."""
        return pkgutil.resolve_name(f"{_FEATURES_PACKAGE}.{self.key}.{reference}")

    def load_controls(self) -> Any:
        """Return the page's `Controls`, or None if it declares none."""
        return self.resolve_reference(self.controls) if self.controls else None


@cache
def discover_pages() -> Mapping[str, PageSpec]:
    """Return every page by key, in sidebar order."""
    return discover_instances(PageSpec, _FEATURES_PACKAGE)
