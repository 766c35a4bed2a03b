"""Diagnostics that record what was skipped, merged or assumed while data was loaded."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from engine.errors import Message, flatten_message, format_message, get_parameter_names
from engine.formatting import format_list

type DiagnosticKind = Literal["skipped", "merged", "assumed", "matched"]


@dataclass(frozen=True)
class Diagnostic:
    """One entry of a `DiagnosticReport`. Branch on `kind`, `code`, `parameters` and `values`, never on the text.

    Attributes
    ----------
    kind : {"skipped", "merged", "assumed", "matched"}
        The category.
    message : tuple
        A sentence without its period, as literal text and parameter references.
    lines : tuple of int
        The affected line numbers, starting at 1.
    file, sheet : str
        The file name, and the sheet if the workbook has several.
    code : str
        A stable identifier of the cause. Project files store it.
    values : mapping
        The values that describe the cause. Project files store them by key.
    """

    kind: DiagnosticKind
    message: Message
    lines: tuple[int, ...] = ()
    file: str = ""
    _: KW_ONLY
    sheet: str = ""
    code: str = "unspecified"
    values: Mapping[str, bool | int | float | str | None] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        # Normalized, so that equality does not depend on nesting or on empty strings.
        object.__setattr__(self, "message", tuple(part for part in flatten_message(self.message) if part != ""))

    @property
    def text(self) -> str:
        """The message as text, without its location."""
        return format_message(self.message)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The parameters that the message suggests setting."""
        return get_parameter_names(self.message)

    @property
    def location(self) -> str:
        """The file name and the sheet, for display."""
        return f"{self.file} [{self.sheet}]" if self.sheet else self.file

    def build_sentence(self) -> Message:
        """Return the message with its location, its line numbers and a period."""
        prefix = f"{self.location}: " if self.location else ""
        noun = "lines" if len(self.lines) > 1 else "line"
        suffix = f" ({noun} {format_list(self.lines, max_count=5)})" if self.lines else ""
        return prefix, self.message, suffix, "."

    def __str__(self) -> str:
        """Return the complete sentence.

        >>> str(Diagnostic("skipped", "Skipped 2 rows with no target", (3, 5), "edges.csv"))
        'edges.csv: Skipped 2 rows with no target (lines 3 and 5).'
        """
        return format_message(self.build_sentence())


@dataclass(frozen=True)
class DiagnosticReport:
    """The diagnostics of a reader or a fit. It is iterable, and prints one diagnostic per line.

    Attributes
    ----------
    diagnostics : tuple of Diagnostic
        The entries, in the order in which they were recorded.
    """

    diagnostics: tuple[Diagnostic, ...] = ()

    def __iter__(self) -> Iterator[Diagnostic]:
        return iter(self.diagnostics)

    def __len__(self) -> int:
        return len(self.diagnostics)

    def __contains__(self, text: str) -> bool:
        return text in str(self)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))
