"""A workspace's settings as JSON, for project files and links. `ui.state.settings_schema` names the keys."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from ui.state.dataset import Dataset
from ui.state.export_settings import ExportSettings
from ui.state.observed import ObservedCascadeSettings
from ui.state.pages import discover_pages
from ui.state.settings_codec import decode_record, encode_value
from ui.state.settings_repair import KeyPath
from ui.state.settings_schema import AUTOMATIC_TOPIC_NAMES_KEY, EXPORT_SECTION, NETWORK_SECTION, SECTIONS, Section
from ui.state.workspace import NetworkSettings, PageHistory, SavedSettings, Workspace


class StoredSection(NamedTuple):
    schema: Section
    load_class: Callable[[], type[Any]]  # imports the page's settings module


@cache
def discover_sections() -> Mapping[str, StoredSection]:
    """Return every section of the stored settings by key: those that no page owns, and those of each page."""
    sections = {
        "visits": StoredSection(SECTIONS["visits"], lambda: PageHistory),
        NETWORK_SECTION: StoredSection(SECTIONS[NETWORK_SECTION], lambda: NetworkSettings),
        "observed": StoredSection(SECTIONS["observed"], lambda: ObservedCascadeSettings),
        EXPORT_SECTION: StoredSection(SECTIONS[EXPORT_SECTION], lambda: ExportSettings),
    }
    for page in discover_pages().values():
        for spec in page.settings:
            if spec.key in sections:
                raise ValueError(f"The page {page.key!r} declares the existing settings section {spec.key!r}.")
            load_class = partial(page.resolve_reference, spec.settings_class)
            sections[spec.key] = StoredSection(spec.section or SECTIONS[spec.key], load_class)
    return sections


def encode_settings(workspace: Workspace) -> dict[str, Any]:
    """Return the stored form of the settings that `workspace` has, by section key."""
    sections = discover_sections()
    settings_classes = {key: section.load_class() for key, section in sections.items()}
    if workspace.dataset.sample is not None:
        # A reopened project is not a sample, so the defaults that come from the sample must be stored.
        for settings_class in settings_classes.values():
            if hasattr(settings_class, "adapt_to_data"):
                workspace.get_settings(settings_class)
    return {
        key: encode_value(workspace.get_settings(settings_class), sections[key].schema.record)
        for key, settings_class in settings_classes.items()
        if workspace.has_settings(settings_class)
    }


def decode_settings(dataset: Dataset) -> SavedSettings | None:
    """Return the settings that were saved with `dataset`, or None if it has none.

    An invalid value is reset to its default and listed in `reset_names`. An unknown key within a section raises
    `UnknownSettingError`. Keys outside the sections are ignored; see `select_foreign_settings`.
    """
    if dataset.settings is None:
        return None
    sections = {}
    reset_names = []
    for key, stored in dataset.settings.items():
        if key in discover_sections():
            settings, section_reset_names = decode_section(key, stored)
            sections[type(settings)] = settings
            reset_names += section_reset_names
    return SavedSettings(sections, reset_names)


def decode_section(key: str, stored: Any) -> tuple[Any, list[str]]:
    """Return the settings of the section `key`, and the display names of the values that were reset."""
    section = discover_sections()[key]
    settings, reset_paths = decode_record(stored, section.schema.record, section.load_class())
    return settings, [" › ".join([section.schema.title, *_format_path(settings, path)]) for path in reset_paths]


def select_foreign_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the entries of `stored` that the dashboard does not define, such as those that a script saved."""
    known_keys = {*discover_sections(), AUTOMATIC_TOPIC_NAMES_KEY}
    return {key: value for key, value in stored.items() if key not in known_keys}


def _format_path(settings: Any, path: KeyPath) -> list[str]:
    """Return a label for each part of `path`. A settings class may override this with a `format_path` method."""
    labels: list[str] | None = settings.format_path(path) if hasattr(settings, "format_path") else None
    return labels or [
        str(part + 1) if isinstance(part, int) else part.removesuffix("_key").replace("_", " ").capitalize()
        for part in path
    ]
