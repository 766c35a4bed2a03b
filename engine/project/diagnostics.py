"""The stored form of diagnostics, and the migration of those that were stored without a code."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

import msgspec

from engine.data.diagnostics import Diagnostic
from engine.errors import Argument, MessagePart, ParameterName, flatten_message

type _Scalar = bool | int | float | str | None


class _StoredName(msgspec.Struct, tag="parameter", tag_field="type", forbid_unknown_fields=True):
    name: str = msgspec.field(name="name")
    label: str = msgspec.field(name="label")


class _StoredArgument(msgspec.Struct, tag="argument", tag_field="type", forbid_unknown_fields=True):
    name: str = msgspec.field(name="name")
    value: _Scalar = msgspec.field(name="value")


class _StoredDiagnostic(msgspec.Struct, forbid_unknown_fields=True):
    """`text` and `location` are display strings. The keys from `code` on are absent from the first format 1 files."""

    kind: Literal["skipped", "merged", "assumed", "matched"] = msgspec.field(name="kind")
    text: str = msgspec.field(name="text")
    lines: list[int] = msgspec.field(name="lines", default_factory=list)
    location: str = msgspec.field(name="file", default="")
    code: str | None = msgspec.field(name="code", default=None)
    values: dict[str, _Scalar] = msgspec.field(name="values", default_factory=dict)
    message: list[str | _StoredName | _StoredArgument] = msgspec.field(name="message", default_factory=list)
    file: str = msgspec.field(name="file_name", default="")
    sheet: str = msgspec.field(name="sheet", default="")


def encode_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[dict[str, Any]]:
    """Return `diagnostics` as JSON values."""
    return [msgspec.to_builtins(_encode_diagnostic(diagnostic)) for diagnostic in diagnostics]


def decode_diagnostics(stored: object) -> tuple[Diagnostic, ...]:
    """Return the diagnostics in the JSON value `stored`. Raise `msgspec.ValidationError` if it is malformed."""
    return tuple(map(_decode_diagnostic, msgspec.convert(stored, list[_StoredDiagnostic])))


def _encode_diagnostic(diagnostic: Diagnostic) -> _StoredDiagnostic:
    return _StoredDiagnostic(
        kind=diagnostic.kind,
        text=diagnostic.text,
        lines=list(diagnostic.lines),
        location=diagnostic.location,
        code=diagnostic.code,
        values=dict(diagnostic.values),
        message=[_encode_part(part) for part in flatten_message(diagnostic.message)],
        file=diagnostic.file,
        sheet=diagnostic.sheet,
    )


def _decode_diagnostic(stored: _StoredDiagnostic) -> Diagnostic:
    if stored.code is None:
        return _migrate_diagnostic(stored)
    return Diagnostic(
        stored.kind,
        tuple(map(_decode_part, stored.message)),
        lines=tuple(stored.lines),
        file=stored.file,
        sheet=stored.sheet,
        code=stored.code,
        values=stored.values,
    )


def _encode_part(part: MessagePart) -> str | _StoredName | _StoredArgument:
    if isinstance(part, ParameterName):
        return _StoredName(part.name, part.label)
    return _StoredArgument(part.name, part.value) if isinstance(part, Argument) else part


def _decode_part(part: str | _StoredName | _StoredArgument) -> MessagePart:
    if isinstance(part, _StoredName):
        return ParameterName(part.name, part.label)
    return Argument(part.name, part.value) if isinstance(part, _StoredArgument) else part


# Frozen: these match the sentences in saved files, and must not follow a rewording of the readers' messages.
_LEGACY_LOCATION = re.compile(r"(?P<file>.*\.\w+) \[(?P<sheet>[^\[\]]+)\]")
_LEGACY_THRESHOLD = re.compile(
    r"Ratings up to (?P<threshold>-?\d+(\.\d+)?(e[-+]\d+)?) count as negative(?P<inferred>, as )?"
)
# The code, the text before the argument, the argument, and the text after it.
_LEGACY_ARGUMENTS = (
    ("header_not_detected", "Read the first row as data, .* set ", Argument("header", True), ""),
    ("header_inferred", "Skipped 1 row that reads as a header, .* set ", Argument("header", False), ""),
    ("direction_not_detected", "Nothing in the table gives the links .* set ", Argument("directed", True), ""),
    ("weight_column_unused", r"Gave all links the same weight\. Set ", Argument("weight"), " to use .*"),
    ("ids_matched", "Matched .* To match them, set ", Argument("loose_ids", True), ""),
)


def _migrate_diagnostic(stored: _StoredDiagnostic) -> Diagnostic:
    """Recover the code and the fields of a diagnostic that was stored only as a sentence."""
    diagnostic = Diagnostic(stored.kind, stored.text, tuple(stored.lines), stored.location)
    if match := _LEGACY_LOCATION.fullmatch(stored.location):
        diagnostic = replace(diagnostic, file=match["file"], sheet=match["sheet"])
    if match := _LEGACY_THRESHOLD.match(stored.text):
        code = "negative_threshold_inferred" if match["inferred"] else "negative_threshold_given"
        return replace(diagnostic, code=code, values={"threshold": float(match["threshold"])})
    for code, prefix, argument, suffix in _LEGACY_ARGUMENTS:
        if match := re.fullmatch(f"({prefix}){argument}({suffix})", stored.text, re.DOTALL):
            return replace(diagnostic, code=code, message=(match[1], argument, match[2]))
    return replace(diagnostic, code="ids_matched") if stored.kind == "matched" else diagnostic
