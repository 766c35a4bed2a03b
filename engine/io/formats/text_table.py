"""The table that every tabular format is parsed into: columns of text, with a line number for each row."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, IntArray
from engine.data.diagnostics import Diagnostic, DiagnosticKind
from engine.errors import Argument, InputError, Message
from engine.formatting import format_count, format_list, quote_text
from engine.io.formats.files import TableFile, TableInput
from engine.io.formats.header_aliases import normalize_column_name

_PREVIEW_ROW_COUNT = 5
_PREVIEW_SCAN_ROW_COUNT = 10_000


@dataclass
class TextTable:
    """A table and the state of reading it. Row indices never change: skipping a row clears it in `keep_mask`.

    Attributes
    ----------
    cells : pyarrow.Table
        String columns without nulls.
    line_numbers : ndarray of int
        The line on which each row starts, counted from 1.
    delimiter : str
        The delimiter of a text file or a sheet, or "" for a format with named fields.
    preamble : str
        The text above the first data row.
    sheet : str
        The sheet's name, if the workbook has several sheets.
    directed : bool
        Whether a workbook's settings declare the links directed.
    resolved_arguments : dict
        The value in effect for each of the reader's parameters.
    """

    cells: pa.Table
    line_numbers: IntArray
    _: KW_ONLY
    file_name: str = ""
    has_header: bool = True
    delimiter: str = ""
    preamble: str = ""
    sheet: str = ""
    directed: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)
    resolved_arguments: dict[str, object] = field(default_factory=dict)
    keep_mask: BoolArray = field(init=False)

    def __post_init__(self) -> None:
        self.keep_mask = np.ones(self.row_count, bool)

    @property
    def row_count(self) -> int:
        """The number of rows, including skipped ones."""
        return len(self.line_numbers)

    @property
    def column_names(self) -> list[str]:
        return list(self.cells.column_names)

    def format_column_names(self) -> str:
        return format_list([quote_text(name, 30) for name in self.column_names], max_count=12)

    def get_text(self, column: str) -> pa.ChunkedArray:
        """Return the cells of `column` without surrounding whitespace."""
        return pc.utf8_trim_whitespace(self.cells[column])

    def get_preview(self, row_count: int) -> pd.DataFrame:
        """Return the first `row_count` rows that are not skipped."""
        kept_rows = self.cells.slice(0, _PREVIEW_SCAN_ROW_COUNT).filter(self.keep_mask[:_PREVIEW_SCAN_ROW_COUNT])
        return kept_rows.slice(0, row_count).to_pandas()

    def attach_to(self, file: TableInput) -> None:
        """If `file` is a `TableFile`, set its preview and record resolved arguments in its `found` from now on."""
        if not isinstance(file, TableFile):
            return
        file.head = self.get_preview(_PREVIEW_ROW_COUNT)
        self.resolved_arguments = file.found
        if self.delimiter:
            self.resolved_arguments["header"] = self.has_header

    def create_scratch_copy(self) -> "TextTable":
        """Return a table with the same cells, whose skipped rows and diagnostics do not affect this one."""
        return TextTable(self.cells, self.line_numbers)

    def find_column(self, aliases: Iterable[str], exclude: Sequence[str | None] = ()) -> str | None:
        """Return the column whose normalized name comes first in `aliases`, or None."""
        columns = {normalize_column_name(name): name for name in reversed(self.column_names) if name not in exclude}
        return next((columns[alias] for alias in aliases if alias in columns), None)

    def resolve_column(self, name: str | None, parameter: str) -> str | None:
        """Return the column called `name`, ignoring case. `parameter` is the reader's parameter that supplied it."""
        if name is None or name in self.column_names:
            return name
        for column in self.column_names:
            if column.lower() == str(name).strip().lower():
                return column
        raise InputError(
            f"There is no column {quote_text(name)}. Set ",
            Argument(parameter),
            f" to one of {self.format_column_names()}.",
            code="unknown_column",
            values={"value": name, "choices": tuple(self.column_names)},
        )

    def add_diagnostic(self, kind: DiagnosticKind, message: Message, lines: Iterable[int] = (), *, code: str) -> None:
        """Append a diagnostic with this table's file name and sheet."""
        self.diagnostics.append(Diagnostic(kind, message, tuple(lines), self.file_name, sheet=self.sheet, code=code))

    def add_assumption(self, message: Message, row_mask: BoolArray | None = None, *, code: str) -> None:
        """Report an assumption about the whole table, or about the kept rows in `row_mask` if there are any."""
        if row_mask is None:
            self.add_diagnostic("assumed", message, code=code)
            return
        row_mask = row_mask & self.keep_mask
        if row_mask.any():
            self.add_diagnostic("assumed", message, self.line_numbers[row_mask].tolist(), code=code)

    def skip_rows(self, row_mask: BoolArray, reason: Message, *, code: str) -> None:
        """Skip and report the rows in `row_mask`. Raise `InputError` if no row remains."""
        row_mask = row_mask & self.keep_mask
        if not row_mask.any():
            return
        self.keep_mask &= ~row_mask
        message = f"Skipped {format_count(int(row_mask.sum()), 'row')} ", reason
        self.add_diagnostic("skipped", message, self.line_numbers[row_mask].tolist(), code=code)
        if self.keep_mask.any():
            return
        causes = [
            (replace(diagnostic, file="", sheet="").build_sentence(), " ")
            for diagnostic in self.diagnostics
            if diagnostic.lines
        ]
        raise InputError(
            "No row can be used. ",
            *causes,
            f"Correct them, or choose among the columns {self.format_column_names()}.",
            code="no_usable_rows",
        )


def make_column_names(header: Sequence[str]) -> list[str]:
    """Return a unique, nonempty name for each cell of `header`.

    >>> make_column_names(["a", "", "a"])
    ['a', 'column 2', 'a (3)']
    """
    names: dict[str, None] = {}  # an ordered set
    for column_number, cell in enumerate(header, 1):
        name = cell.strip() or f"column {column_number}"
        while name in names:
            name = f"{name} ({column_number})"
        names[name] = None
    return list(names)
