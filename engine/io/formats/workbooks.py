"""Conversion of Excel sheets to CSV, so that they share title and header detection with delimited text."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

import numpy as np

from engine.errors import InputError
from engine.formatting import format_list, quote_text
from engine.io.formats.archives import open_zip
from engine.io.formats.limits import check_byte_count, check_document_byte_count, check_line_count, check_table_shape

# Replaces a line break inside a cell, so that CSV line numbers equal the sheet's row numbers.
LINE_BREAK_PLACEHOLDER = "\uffff"
_MAX_SHEET_ROWS = 1_048_576  # Excel's limit
_PROBE_ROW_COUNT = 100


class Workbook:
    """A read-only .xlsx or .xlsm workbook. `sheet_names` lists its visible sheets."""

    def __init__(self, data: bytes) -> None:
        import openpyxl  # deferred: slow to import. It rejects XML entities through defusedxml.

        check_document_byte_count(sum(member.file_size for member in open_zip(io.BytesIO(data)).infolist()))
        with _convert_openpyxl_errors():
            self._workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            self.sheet_names = [sheet.title for sheet in self._workbook.worksheets if sheet.sheet_state == "visible"]

    def find_sheet(self, aliases: Sequence[str]) -> str | None:
        """Return the first sheet whose lowercase name is in `aliases`, or None."""
        return next((sheet for sheet in self.sheet_names if sheet.strip().lower() in aliases), None)

    def select_sheet(self, requested_sheet: str | None, aliases: Sequence[str]) -> str:
        """Return `requested_sheet`, or else a sheet named in `aliases`, or else the first nonempty sheet."""
        if requested_sheet is not None and requested_sheet not in self.sheet_names:
            choices = format_list([quote_text(sheet) for sheet in self.sheet_names])
            raise InputError(
                f"There is no sheet {quote_text(requested_sheet)}, only {choices}.",
                code="unknown_sheet",
                parameters=["sheet"],
            )
        nonempty_sheets = (sheet for sheet in self.sheet_names if self.to_csv(sheet, _PROBE_ROW_COUNT).strip())
        sheet = requested_sheet or self.find_sheet(aliases) or next(nonempty_sheets, None)
        if sheet is None:
            raise InputError("The workbook is empty. Check that it was saved with its data.", code="empty_file")
        return sheet

    def to_csv(self, sheet: str, head_row_count: int | None = None) -> bytes:
        """Return `sheet`, or its first `head_row_count` rows, as fully quoted CSV with one line per row."""
        rows = []
        column_count = 0
        character_count = 0
        with _convert_openpyxl_errors():
            worksheet = self._workbook[sheet]
            worksheet.reset_dimensions()  # some programs store incorrect dimensions
            for values in islice(worksheet.iter_rows(values_only=True), head_row_count):
                row = [_format_cell(value) for value in values]
                while row and not row[-1]:
                    row.pop()
                rows.append(row)
                column_count = max(column_count, len(row))
                character_count += sum(map(len, row))
                check_line_count(len(rows), _MAX_SHEET_ROWS)
                check_table_shape(len(rows), column_count)
                check_byte_count(character_count)
        buffer = io.StringIO()
        writer = csv.writer(buffer, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows(row + [""] * (column_count - len(row)) if row else row for row in rows)
        return buffer.getvalue().encode()

    def has_data_rows(self, sheet: str) -> bool:
        """Return whether `sheet` has content below its header, which spans two rows in NodeXL's template."""
        text = re.sub(rb'\A.*"Visual Properties".*', b"", self.to_csv(sheet, _PROBE_ROW_COUNT))
        _, _, body = text.strip().partition(b"\n")
        return bool(body.strip(b'\n",'))

    def is_directed(self) -> bool:
        """Return whether NodeXL's settings sheet declares the graph directed."""
        if "Misc" not in self._workbook.sheetnames:
            return False
        return b'"Graph Directedness","Directed"' in self.to_csv("Misc", _PROBE_ROW_COUNT)


@contextmanager
def _convert_openpyxl_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # the warnings concern styles and extensions, which are unused
            yield
    except InputError:
        raise
    except Exception:  # openpyxl has no exception class for a damaged workbook
        raise InputError(
            "The file is not an Excel workbook, or is damaged. Save it again as .xlsx or CSV.", code="invalid_workbook"
        ) from None


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return re.sub(r"(?:_x000D_|\r)\n?|\n", LINE_BREAK_PLACEHOLDER, value)
    if isinstance(value, int | float) and abs(value) >= 2**53:
        # Excel has rounded the number. Scientific notation lets the id parser report that.
        return np.format_float_scientific(float(value), trim="0").upper()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
