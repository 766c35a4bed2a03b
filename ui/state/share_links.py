"""The payload of a share link: a sample's title and the settings, and never uploaded data."""

import base64
import json
import zlib
from dataclasses import replace
from typing import Any

from engine.errors import InputError
from engine.formatting import quote_text
from ui.state.samples import list_sample_titles, load_sample, open_dataset
from ui.state.settings_codec import UnknownSettingError
from ui.state.settings_schema import LINK_VERSION, LINK_VERSION_KEY
from ui.state.stored_settings import discover_sections, encode_settings, select_foreign_settings
from ui.state.workspace import Workspace

_MAX_JSON_BYTES = 100_000
_MAX_PAYLOAD_LENGTH = 7_000  # servers and mail clients truncate longer URLs


def encode_link_payload(workspace: Workspace) -> str:
    """Return the payload for `workspace`, whose dataset must be a sample."""
    assert workspace.dataset.sample is not None
    settings = {LINK_VERSION_KEY: LINK_VERSION, **_select_public_sections(encode_settings(workspace))}
    json_bytes = json.dumps([workspace.dataset.sample.title, settings], separators=(",", ":")).encode()
    payload = base64.urlsafe_b64encode(zlib.compress(json_bytes, 9)).decode().rstrip("=")
    if len(payload) > _MAX_PAYLOAD_LENGTH or len(json_bytes) > _MAX_JSON_BYTES:
        raise InputError(
            "These settings are too long for a link. Shorten the lists of nodes, or send the project file.",
            code="link_too_long",
        )
    return payload


def open_link_payload(workspace: Workspace, payload: str) -> None:
    """Set `workspace.pending_load` to the link's sample and settings. Nothing changes until the user confirms."""
    title, settings = _decode_payload(payload)
    if settings.pop(LINK_VERSION_KEY, 1) not in range(1, LINK_VERSION + 1):
        raise InputError(
            "A newer version of Headwater made this link. Upgrade Headwater to open it.", code="unsupported_version"
        )
    if title not in list_sample_titles():
        raise InputError(
            f"This link is for the sample {quote_text(title)}, which this dashboard does not have.",
            code="unknown_sample",
        )
    # Only the dashboard writes links, so an unknown section is from a newer version and not from a script.
    if foreign_settings := select_foreign_settings(settings):
        raise UnknownSettingError.from_key(next(iter(foreign_settings)))
    open_dataset(workspace, replace(load_sample(title), settings=_select_public_sections(settings)), confirm=True)


def _decode_payload(payload: str) -> tuple[Any, dict[str, Any]]:
    try:
        # zlib's checksum detects a changed character, and `eof` a truncation.
        decompressor = zlib.decompressobj()
        json_bytes = decompressor.decompress(base64.urlsafe_b64decode(payload + "=="), _MAX_JSON_BYTES)
        title, settings = json.loads(json_bytes)
        is_valid = decompressor.eof and isinstance(settings, dict)
    except (ValueError, TypeError, RecursionError, zlib.error):
        is_valid = False
    if not is_valid:
        raise InputError(
            "This link was truncated or altered. Ask for it again, and copy the whole of it.", code="damaged_link"
        )
    return title, settings


def _select_public_sections(settings: dict[str, Any]) -> dict[str, Any]:
    private_keys = {key for key, section in discover_sections().items() if section.schema.is_private}
    return {key: stored for key, stored in settings.items() if key not in private_keys}
