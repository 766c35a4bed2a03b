"""The report's options, as they are saved in a project."""

import secrets
from dataclasses import dataclass, field

from ui.state.workspace import Workspace


@dataclass
class ExportSettings:
    report_pages: list[str] | None = None  # page keys; None selects the pages that were opened
    use_pseudonyms: bool = False
    include_text: bool = False
    # Determines the pseudonyms. It is secret, so it is saved in a project but never written to an export or a link.
    pseudonym_key: str = field(default_factory=secrets.token_hex)


@dataclass
class _PreviousExport:
    settings: ExportSettings | None = None


def get_export_settings(workspace: Workspace) -> ExportSettings:
    """Return the workspace's export settings. Loading data that has none of its own leaves pseudonyms on."""
    previous = workspace.get_state(_PreviousExport)
    is_new = not workspace.has_settings(ExportSettings)
    settings = workspace.get_settings(ExportSettings)
    if is_new and previous.settings is not None:
        settings.use_pseudonyms = previous.settings.use_pseudonyms
    previous.settings = settings
    return settings
