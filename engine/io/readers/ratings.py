"""Reading of ratings tables."""

import math
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from engine.arrays import FloatArray, IntArray, freeze_arrays
from engine.data.diagnostics import Diagnostic, DiagnosticReport
from engine.data.ratings import NEGATIVE_THRESHOLD_GIVEN, NEGATIVE_THRESHOLD_INFERRED, Ratings
from engine.errors import InputError, ParameterName
from engine.formatting import format_count, quote_text
from engine.io.columns.factorization import factorize_strings, renumber_by_first_occurrence
from engine.io.columns.ids import parse_ids
from engine.io.columns.rating_scales import infer_negative_threshold, parse_rating_values
from engine.io.columns.selection import select_required_columns
from engine.io.formats.arrow import to_mask
from engine.io.formats.files import TableInput, attribute_errors_to
from engine.io.formats.header_aliases import CATEGORY_ALIASES, ITEM_ALIASES, RATING_ALIASES, TIME_ALIASES, USER_ALIASES
from engine.io.formats.tables import read_table
from engine.io.formats.text_table import TextTable
from engine.io.times import parse_time_column
from engine.progress import Progress, report_progress

MAX_RATINGS = 20_000_000
_COLUMN_ALIASES = {"user": USER_ALIASES, "item": ITEM_ALIASES, "rating": RATING_ALIASES, "time": TIME_ALIASES}


def read_ratings(
    file: TableInput | Ratings,
    *,
    negative_up_to: float | None = None,
    user: str | None = None,
    item: str | None = None,
    rating: str | None = None,
    time: str | None = None,
    dayfirst: bool | None = None,
    progress: Progress = None,
) -> Ratings:
    """Read a table of ratings. Only a user's earliest rating of an item is kept.

    Parameters
    ----------
    file : path, binary file object, TableFile, DataFrame or Ratings
        The table. A `Ratings` is returned unchanged, unless `negative_up_to` differs from its own.
    negative_up_to : float, optional
        The highest rating that is negative. By default, the lower half of the inferred scale is negative.
    user, item, rating, time : str, optional
        The column names. Detected by default.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February. Inferred by default.
    progress : callable, optional
        Called with the completed fraction.

    Returns
    -------
    Ratings
        The ratings in order of time. Its `report` lists what was skipped, merged or assumed.

    Raises
    ------
    InputError
        If the file cannot be read. The subclass `AmbiguousDates` means that `dayfirst` is required.

    Examples
    --------
    >>> read_ratings(pd.DataFrame({"user": ["ana", "ben"], "item": "kettle", "rating": [5, 1], "time": [1, 2]}))
    <Ratings: 2 ratings, negative up to 2>
    """
    _validate_threshold(negative_up_to)
    if isinstance(file, Ratings):
        return _replace_threshold(file, negative_up_to)
    report_progress(progress, 0)
    arguments = {"user": user, "item": item, "rating": rating, "time": time}
    with attribute_errors_to(file):
        table = read_table(file, MAX_RATINGS, expected_columns=arguments.values(), sheet_aliases=["ratings"])
        report_progress(progress, 0.3)
        user, item, rating, time = select_required_columns(table, arguments, _COLUMN_ALIASES, "ratings")
        user_codes, user_ids = parse_ids(table, user)
        item_codes, item_ids = parse_ids(table, item)
        report_progress(progress, 0.5)
        values = parse_rating_values(table, rating)
        times, time_scale = parse_time_column(table, time, dayfirst)
    report_progress(progress, 0.8)

    pair_codes = user_codes[:, 0].astype(np.int64) * len(item_ids) + item_codes[:, 0]
    rows = _select_earliest_rows(table, pair_codes, times)
    users, user_ids = renumber_by_first_occurrence(user_codes[rows, 0], user_ids)
    items, item_ids = renumber_by_first_occurrence(item_codes[rows, 0], item_ids)
    values = values[rows]
    times = times[rows]
    freeze_arrays(users, items, values, times)

    scale_description = ""
    if negative_up_to is None:
        negative_up_to, scale_description = infer_negative_threshold(values)
    table.resolved_arguments["negative_up_to"] = negative_up_to
    category_column = table.find_column(CATEGORY_ALIASES, exclude=(user, item, rating, time))
    categories = None if category_column is None else _parse_categories(table, category_column, rows, items)
    threshold_diagnostic = _build_threshold_diagnostic(values, negative_up_to, scale_description)
    report_progress(progress, 1)
    return Ratings(
        user_ids=tuple(user_ids.to_pylist()),
        item_ids=tuple(item_ids.to_pylist()),
        users=users,
        items=items,
        values=values,
        times=times,
        negative_up_to=float(negative_up_to),
        clock=time_scale,
        categories=categories,
        report=DiagnosticReport((threshold_diagnostic, *table.diagnostics)),
    )


def _validate_threshold(negative_up_to: object) -> None:
    if negative_up_to is not None and not (isinstance(negative_up_to, Real) and math.isfinite(negative_up_to)):
        raise InputError(
            ParameterName("negative_up_to"),
            f" must be a finite number, such as 2 for five stars; got {quote_text(negative_up_to)}.",
            code="not_a_number",
            values={"value": negative_up_to},
        )


def _replace_threshold(ratings: Ratings, threshold: float | None) -> Ratings:
    if threshold is None or threshold == ratings.negative_up_to:
        return ratings
    threshold_codes = NEGATIVE_THRESHOLD_GIVEN, NEGATIVE_THRESHOLD_INFERRED
    other_diagnostics = [diagnostic for diagnostic in ratings.report if diagnostic.code not in threshold_codes]
    report = DiagnosticReport((_build_threshold_diagnostic(ratings.values, threshold), *other_diagnostics))
    return replace(ratings, negative_up_to=threshold, report=report)


def _select_earliest_rows(table: TextTable, pair_codes: IntArray, times: FloatArray) -> IntArray:
    """Return the earliest kept row of each user-item pair, sorted by time and then by file order."""
    rows = np.flatnonzero(table.keep_mask)
    rows = rows[np.argsort(times[rows], kind="stable")]
    is_duplicate = pd.Series(pair_codes[rows]).duplicated().to_numpy()
    if is_duplicate.any():
        count = format_count(int(is_duplicate.sum()), "repeated rating")
        message = f"Left out {count}: a user's first rating of an item counts"
        lines = np.sort(table.line_numbers[rows[is_duplicate]]).tolist()
        table.add_diagnostic("merged", message, lines, code="duplicate_ratings")
    return rows[~is_duplicate]


def _parse_categories(table: TextTable, column: str, rows: IntArray, items: IntArray) -> tuple[str, ...]:
    """Return the first nonempty category of each item, or "". `items` has the item index of each of `rows`."""
    codes, categories = factorize_strings(table.get_text(column))
    item_categories = np.full(int(items.max()) + 1, len(categories))  # this code selects the appended ""
    has_category = to_mask(pc.not_equal(categories, ""))[codes[rows]]
    rows = rows[has_category]
    items = items[has_category]
    is_first = ~pd.Index(items).duplicated()
    item_categories[items[is_first]] = codes[rows[is_first]]

    is_conflicting = np.zeros(table.row_count, bool)
    is_conflicting[rows] = codes[rows] != item_categories[items]
    message = "Kept the first category of each item that has several"
    table.add_assumption(message, is_conflicting, code="conflicting_categories")
    return tuple(np.array([*categories.to_pylist(), ""], object)[item_categories].tolist())


def _build_threshold_diagnostic(values: FloatArray, threshold: float, scale_description: str = "") -> Diagnostic:
    """Describe `threshold`. `scale_description` is empty if the caller gave the threshold."""
    reason = f", as the lower half of what looks like {scale_description}" if scale_description else ""
    negative_count = int((values <= threshold).sum())
    return Diagnostic(
        "assumed",
        f"Ratings up to {threshold:g} count as negative{reason} ({negative_count:,} of {len(values):,})",
        code=NEGATIVE_THRESHOLD_INFERRED if scale_description else NEGATIVE_THRESHOLD_GIVEN,
        values={"threshold": float(threshold)},
    )
