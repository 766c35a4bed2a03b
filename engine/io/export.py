"""CSV export that is safe to open in a spreadsheet."""

import csv
import re

import pandas as pd

# Leading apostrophes are part of the pattern: such text gains one more, so a reader can always remove exactly one.
FORMULA_PREFIX_PATTERN = r"'*\s*[-=+@\t\r＝＋－＠]"
_ESCAPE_REQUIRED_PATTERN = re.compile(rf"(?!-[0-9]+(\.[0-9]+)?\Z){FORMULA_PREFIX_PATTERN}")


def to_csv(frame: pd.DataFrame) -> bytes:
    """Serialize a table as CSV in which no text is evaluated as a spreadsheet formula.

    Text that starts like a formula gets a leading apostrophe. All text is quoted, because a spreadsheet that splits
    at semicolons would otherwise find a formula in ``a;=1``.

    Parameters
    ----------
    frame : DataFrame
        The table. Its index is written only if it has a name.

    Returns
    -------
    bytes
        UTF-8 with the byte-order mark that Excel requires.

    Examples
    --------
    >>> to_csv(pd.DataFrame({"node": ["=1+1"], "score": [-2]})).decode("utf-8-sig").split()
    ['"node","score"', '"\\'=1+1",-2']
    """
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    escaped = pd.DataFrame({index: _escape_column(values).array for index, (_, values) in enumerate(frame.items())})
    escaped.columns = pd.Index([_escape_formula(str(name)) for name in frame.columns])
    return escaped.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\r\n").encode("utf-8-sig")


def _escape_column(values: pd.Series) -> pd.Series:
    if values.dtype.kind in "iufbM":
        return values
    return values.astype(object).map(_escape_formula, na_action="ignore")


def _escape_formula(value: object) -> object:
    if isinstance(value, float):
        return value
    text = str(value)
    return f"'{text}" if _ESCAPE_REQUIRED_PATTERN.match(text) else text
