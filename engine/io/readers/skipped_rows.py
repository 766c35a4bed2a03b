"""Retrieval of the rows that a reader skipped."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.data.diagnostics import Diagnostic
from engine.io.formats.files import FileContent, InputFile, TableFile, as_table_file, get_file_name, load_content
from engine.io.formats.limits import MAX_CELLS
from engine.io.formats.signatures import FileFormat
from engine.io.formats.tables import parse_table

_MAX_ROW_BYTES = 10_000


def skipped_rows(file: InputFile, report: Iterable[Diagnostic]) -> pd.DataFrame:
    """Return the rows of a file that a reader skipped.

    Parameters
    ----------
    file : path, binary file object or TableFile
        The file that was read.
    report : iterable of Diagnostic
        The `report` of the reader's result. Diagnostics of other files are ignored.

    Returns
    -------
    DataFrame
        The columns "Line" and "Reason", "Sheet" for a workbook with several sheets, and the content: "As written"
        for a text file, the original columns for a workbook or Parquet, and nothing for a JSON document.

    Examples
    --------
    >>> import io, engine
    >>> file = io.BytesIO(b"source,target\\nana,ben\\ncai,\\n")
    >>> skipped_rows(file, engine.read_network(file).report)[["Line", "As written"]].to_numpy().tolist()
    [[3, 'cai,']]
    """
    diagnostics = select_skip_diagnostics(file, report)
    frames = [pd.DataFrame({"Line": np.zeros(0, int), "Reason": ""})]
    for sheet in dict.fromkeys(diagnostic.sheet for diagnostic in diagnostics):
        reasons = sorted(
            (line, diagnostic.text)
            for diagnostic in diagnostics
            if diagnostic.sheet == sheet
            for line in diagnostic.lines
        )
        frame = pd.DataFrame(reasons, columns=["Line", "Reason"])
        if sheet:
            frame = frame.assign(Sheet=sheet)
        rows = _read_rows(replace(as_table_file(file), sheet=sheet or None), frame["Line"].tolist())
        frames.append(frame.join(rows.rename(columns={name: f"{name} (yours)" for name in frame.columns})))
    return pd.concat(frames, ignore_index=True)


def select_skip_diagnostics(file: InputFile, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return the `diagnostics` that report skipped lines of `file`."""
    file_name = get_file_name(file)
    return [
        diagnostic
        for diagnostic in diagnostics
        if diagnostic.file == file_name and diagnostic.kind == "skipped" and diagnostic.lines
    ]


def _read_rows(file: TableFile, lines: list[int]) -> pd.DataFrame:
    """Return the content of the row that starts on each of `lines`."""
    content = load_content(file, MAX_CELLS)
    if content.format is FileFormat.JSON:
        return pd.DataFrame()  # its line numbers are positions in a list
    if content.format not in (FileFormat.EXCEL, FileFormat.PARQUET):
        return pd.DataFrame({"As written": _extract_raw_rows(content, file, lines)})
    table = parse_table(content, file, MAX_CELLS)
    row_mask = np.isin(table.line_numbers, lines)
    cells: pd.DataFrame = table.cells.filter(row_mask).to_pandas().set_axis(table.line_numbers[row_mask])
    return cells.reindex(lines).reset_index(drop=True)


def _extract_raw_rows(content: FileContent, file: TableFile, lines: list[int]) -> list[str]:
    """Return the unparsed text of each row, because a skipped row may not fit the columns."""
    # Line i spans the bytes after offset i - 1 and before offset i.
    newline_offsets = np.concatenate([[-1], np.flatnonzero(np.frombuffer(content.data, np.uint8) == ord("\n"))])
    first_lines = np.array(lines)
    last_lines = first_lines
    if content.format is FileFormat.DELIMITED:  # a quoted cell can span several lines
        row_starts = np.append(parse_table(content, file, MAX_CELLS).line_numbers, len(newline_offsets))
        next_row_starts = row_starts[np.searchsorted(row_starts, first_lines, "right")]
        last_lines = np.where(first_lines < row_starts[0], first_lines, next_row_starts - 1)
    starts = (newline_offsets[first_lines - 1] + 1).tolist()
    ends = newline_offsets[last_lines].tolist()
    return [
        content.data[start:end][:_MAX_ROW_BYTES].decode(errors="ignore")
        for start, end in zip(starts, ends, strict=True)
    ]
