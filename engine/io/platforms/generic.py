"""The adapter for any table of posts whose columns can be identified by name."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import FloatArray
from engine.data.time_scale import TimeScale
from engine.errors import InputError
from engine.formatting import quote_text
from engine.io.columns.ids import parse_ids, parse_optional_ids
from engine.io.columns.selection import OptionalColumn
from engine.io.formats.arrow import ArrowArray, match_pattern
from engine.io.formats.text_table import TextTable
from engine.io.platforms.generic_columns import select_post_columns
from engine.io.platforms.post_rows import ZERO_IDS, PostRows
from engine.io.times import parse_time_column, parse_times

_ROUNDED_POST_ID_PATTERN = r"^\d[.,]\d+[Ee]\+\d\d$"


def parse_post_rows(
    table: TextTable, column_arguments: Mapping[str, OptionalColumn], follower_ids: pa.Array, dayfirst: bool | None
) -> tuple[PostRows, TimeScale]:
    """Parse `table` as posts, and skip the rows without a user or a time.

    `column_arguments` has the column arguments of `read_reposts`. `follower_ids` helps to select the user column.
    """
    columns = select_post_columns(table, column_arguments, follower_ids)
    user_codes, user_ids = parse_ids(table, columns["user"])
    times, time_scale = parse_time_column(table, columns["time"], dayfirst)
    from_users = _parse_id_column(table, columns.get("from_user"), user_ids)
    post_ids = _parse_id_column(table, columns.get("post"), ZERO_IDS)
    parent_ids = _parse_parent_ids(table, columns.get("parent"))
    parent_times = _parse_parent_times(table, columns.get("parent_time"), time_scale, dayfirst)
    if any(match_pattern(ids, _ROUNDED_POST_ID_PATTERN).any() for ids in (post_ids, parent_ids)):
        table.add_assumption(
            "Ignored the post ids: they look like 1.23E+18, so a spreadsheet has rounded different ones into one. "
            "Export again with those columns as text",
            code="rounded_post_ids",
        )
        post_ids = parent_ids = _create_empty_column(table)
    rows = PostRows(
        user=user_ids.take(user_codes[:, 0]),
        time=times / time_scale.ticks_per_second,
        from_user=from_users,
        post=post_ids,
        parent=parent_ids,
        text=_get_text_column(table, columns.get("text")),
        urls=_get_text_column(table, columns.get("urls")),
        parent_text=_get_text_column(table, columns.get("parent_text")),
        parent_time=parent_times,
    )
    return rows, TimeScale(time_scale.kind)


def _create_empty_column(table: TextTable) -> pa.Array:
    return pa.repeat("", table.row_count)


def _get_text_column(table: TextTable, column: str | None) -> ArrowArray:
    return _create_empty_column(table) if column is None else table.get_text(column)


def _parse_id_column(table: TextTable, column: str | None, known_ids: pa.Array) -> ArrowArray:
    return _create_empty_column(table) if column is None else parse_optional_ids(table, column, known_ids)


def _parse_parent_ids(table: TextTable, column: str | None) -> ArrowArray:
    parent_ids = _parse_id_column(table, column, ZERO_IDS)
    if column == "referenced_tweets.id" and "referenced_tweets.type" in table.column_names:
        # The X API uses the same field for replies and quotes.
        return pc.if_else(pc.equal(table.get_text("referenced_tweets.type"), "retweeted"), parent_ids, "")
    return parent_ids


def _parse_parent_times(
    table: TextTable, column: str | None, time_scale: TimeScale, dayfirst: bool | None
) -> FloatArray:
    """Return the time of each reposted post, or NaN. An invalid value does not cause its row to be skipped."""
    missing_times = np.full(table.row_count, np.nan)
    if column is None:
        return missing_times
    try:
        times, parent_scale = parse_times(table.create_scratch_copy(), column, table.get_text(column), dayfirst)
    except InputError:
        message = f"Ignored {quote_text(column)}, whose times are invalid or ambiguous"
        table.add_assumption(message, code="parent_times_ignored")
        return missing_times
    return times / parent_scale.ticks_per_second if parent_scale.kind == time_scale.kind else missing_times
