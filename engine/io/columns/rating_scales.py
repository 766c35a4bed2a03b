"""Parsing of ratings written as numbers, stars or words, and inference of the negative threshold."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import FloatArray
from engine.formatting import quote_text
from engine.io.columns.factorization import factorize_strings
from engine.io.columns.numbers import parse_numbers
from engine.io.formats.arrow import match_pattern
from engine.io.formats.text_table import TextTable

_WORD_PATTERNS = {
    1: "like|liked|likes|love|up|upvote|thumbs up|positive|pos|good|yes|y|true|recommended|fresh|\\+|👍",
    0: "neutral|mixed",
    -1: "dislike|disliked|dislikes|hate|down|downvote|thumbs down|negative|neg|bad|no|n|false|not recommended|"
    "rotten|-|👎",
}
# The highest negative integer rating, by the maximum of the scale.
_THRESHOLDS = {5: 2, 7: 3, 10: 5, 20: 10, 100: 50}
_OUTLIER_FRACTION = 0.005


def parse_rating_values(table: TextTable, column: str) -> FloatArray:
    """Return the rating in each row of `column`, and skip the rows without a valid one."""
    codes, cells = factorize_strings(table.get_text(column))
    cells = pc.replace_substring_regex(pc.utf8_lower(cells), r"(\d) ?(stars?|(/|out of) ?\d+( stars)?)$", r"\1")
    star_counts = pc.count_substring_regex(cells, "[★⭐]").cast(pa.string())
    cells = pc.if_else(pc.match_substring_regex(cells, "^[★⭐]+☆*$"), star_counts, cells)
    values = parse_numbers(table, column, pa.chunked_array([cells.take(codes)]))

    word_values = np.full(len(cells), np.nan)
    for value, pattern in _WORD_PATTERNS.items():
        word_values[match_pattern(cells, f"^({pattern})$")] = value
    # Words count only if they are the majority: one "good" among stars is an invalid row, not one star.
    if np.isfinite(word_values[codes]).sum() > np.isfinite(values).sum():
        values = np.where(np.abs(values) == 1, values, word_values[codes])
        table.add_assumption("Read words such as “like” as 1, and words such as “dislike” as -1", code="rating_words")
    table.skip_rows(np.isnan(values), f"with no readable rating under {quote_text(column)}", code="invalid_rating")
    return values


def infer_negative_threshold(values: FloatArray) -> tuple[float, str]:
    """Return the highest rating in the lower half of the scale of `values`, and a description of that scale.

    The highest and lowest 0.5% of `values` are ignored.

    >>> infer_negative_threshold(np.array([3.0, 4, 5]))
    (2, 'a scale up to 5')
    """
    low = np.quantile(values, _OUTLIER_FRACTION, method="lower")
    high = np.quantile(values, 1 - _OUTLIER_FRACTION, method="higher")
    is_integer_scale = (values % 1 == 0).mean() > 1 - _OUTLIER_FRACTION
    if low < 0 and -low * 2 >= high:
        return -1 if is_integer_scale else 0, "a scale around zero"
    if high <= 1:
        return 0 if is_integer_scale else 0.5, "a scale from 0 to 1"
    for maximum, threshold in _THRESHOLDS.items():
        if high <= maximum:
            return threshold if is_integer_scale else maximum / 2, f"a scale up to {maximum}"
    return float(low / 2 + high / 2), f"a scale from {low:g} to {high:g}"
