"""The schema that every platform adapter produces."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from engine.arrays import FloatArray
from engine.io.formats.arrow import ArrowArray
from engine.io.formats.text_table import TextTable

# Each is either a real post id or a marker for "no parent". Only all the files of a log together can decide.
ZERO_IDS = pa.array(["0", "0.0"])


@dataclass(frozen=True, kw_only=True)
class PostRows:
    """The posts of one file, with one value per table row. A missing string is "", and a missing time is NaN.

    Attributes
    ----------
    user : array of str
        The account that posted.
    time : ndarray of float
        The time of the post. Dates are in Unix seconds, so that files with different units can be concatenated.
    from_user : array of str
        The account that a repost credits.
    post, parent : array of str
        The id of the post, and of the post that it reposts.
    text, urls : array of str
        The content of the post, and its expanded URLs.
    parent_text, parent_time : array
        The content and time of the reposted post, if the row embeds them.
    """

    user: ArrowArray
    time: FloatArray
    from_user: ArrowArray
    post: ArrowArray
    parent: ArrowArray
    text: ArrowArray
    urls: ArrowArray
    parent_text: ArrowArray
    parent_time: FloatArray

    def to_frame(self, table: TextTable) -> pd.DataFrame:
        """Return the rows that `table` keeps, with the columns `line`, `file` and `sheet` added."""
        rows = pa.table(vars(self) | {"line": table.line_numbers}).filter(table.keep_mask)
        return rows.to_pandas().assign(file=table.file_name, sheet=table.sheet)
