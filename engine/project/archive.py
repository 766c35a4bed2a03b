"""The container format of a project: a zip of JSON and NumPy arrays in named parts, with no executable content."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import IO, Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from engine.errors import InputError
from engine.progress import Progress, report_progress
from engine.project import schema

MAX_UNPACKED_BYTES = 4_000_000_000

type Arrays = dict[str, NDArray[Any]]


class ArchivePart(NamedTuple):
    """JSON values and arrays, by stored key."""

    values: dict[str, Any]
    arrays: Arrays

    @classmethod
    def from_records(cls, values: schema.Record, arrays: schema.Record | None = None) -> "ArchivePart":
        return cls(values.to_mapping(), {} if arrays is None else arrays.to_mapping())

    def to_records[V, A](self, values_class: type[V], arrays_class: type[A]) -> tuple[V, A]:
        """Raise `msgspec.ValidationError` for a key that is unknown, missing or of the wrong type."""
        return msgspec.convert(self.values, values_class), msgspec.convert(self.arrays, arrays_class)

    def merge(self, other: "ArchivePart") -> "ArchivePart":
        return ArchivePart(self.values | other.values, self.arrays | other.arrays)


def write_archive(stream: IO[bytes], parts: Mapping[str, ArchivePart], progress: Progress) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(schema.MANIFEST_FILE, _encode_manifest(parts))
        for index, (name, part) in enumerate(parts.items()):
            for key, array in part.arrays.items():
                report_progress(progress, index / len(parts))
                with archive.open(schema.ARRAY_FILE.format(part=name, key=key), "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        if _get_unpacked_size(archive) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The project exceeds the limit of {MAX_UNPACKED_BYTES / 1e9:.0f} GB. Save less data.",
                code="project_too_large",
            )


def simulate_round_trip(parts: Mapping[str, ArchivePart]) -> dict[str, ArchivePart]:
    """Return what `read_archive` would return for an archive of `parts`, without writing or copying the arrays."""
    entries = _decode_manifest(_encode_manifest(parts))
    # Views, because decoders make a part's arrays read-only.
    return {
        name: ArchivePart(entries[name].values, {key: array.view() for key, array in part.arrays.items()})
        for name, part in parts.items()
    }


def _encode_manifest(parts: Mapping[str, ArchivePart]) -> str:
    entries = {name: schema.PartEntry(part.values, list(part.arrays)).to_mapping() for name, part in parts.items()}
    return json.dumps(
        schema.Manifest(schema.FORMAT_NAME, schema.FORMAT_VERSION, entries).to_mapping(), default=_to_json_scalar
    )


def _decode_manifest(text: str | bytes) -> dict[str, schema.PartEntry]:
    document = json.loads(text)  # msgspec's parser rejects Infinity, which settings may hold
    header = msgspec.convert(document, schema.ManifestHeader)
    if header.format_name != schema.FORMAT_NAME:
        raise InputError(
            "This archive is not a Headwater project. Load data files on the Network page.", code="not_a_project"
        )
    if header.version > schema.FORMAT_VERSION:
        raise InputError(
            "A newer version of Headwater saved this project. Upgrade Headwater to open it.", code="unsupported_version"
        )
    entries = msgspec.convert(msgspec.convert(document, schema.Manifest).parts, dict[str, schema.PartEntry])
    for name in entries:
        if name not in schema.FIXED_PARTS and not name.startswith(schema.PART_PREFIXES):
            raise InputError(
                f"The project has the unknown part {name!r}. Upgrade Headwater to open it.", code="unsupported_version"
            )
    return entries


def _to_json_scalar(value: object) -> object:
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        return value.item()
    raise InputError(
        f"A project can store text, numbers, lists and dicts; got {type(value).__name__}.",
        code="invalid_project_contents",
    )


def _get_unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(member.file_size for member in archive.infolist())


def read_archive(stream: IO[bytes], progress: Progress) -> dict[str, ArchivePart]:
    if not zipfile.is_zipfile(stream):
        raise InputError(
            "This is not a Headwater project, or it is truncated. Choose a complete .headwater file.",
            code="not_a_project",
        )
    with zipfile.ZipFile(stream) as archive:
        if _get_unpacked_size(archive) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The file exceeds the limit of {MAX_UNPACKED_BYTES / 1e9:.0f} GB when unpacked.",
                code="project_too_large",
            )
        has_manifest = schema.MANIFEST_FILE in archive.namelist()
        entries = _decode_manifest(archive.read(schema.MANIFEST_FILE) if has_manifest else "{}")
        parts = {}
        for index, (name, entry) in enumerate(entries.items()):
            report_progress(progress, index / len(entries))
            parts[name] = ArchivePart(entry.values, {key: _read_array(archive, name, key) for key in entry.array_keys})
        return parts


def _read_array(archive: zipfile.ZipFile, part_name: str, key: str) -> NDArray[Any]:
    # zipfile verifies a member's checksum only when the member is read to its end.
    content = archive.read(schema.ARRAY_FILE.format(part=part_name, key=key))
    array: NDArray[Any] = np.load(io.BytesIO(content), allow_pickle=False)
    return array
