"""Selection of an edge table's source and target columns, and inference of the links' direction."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, IntArray
from engine.errors import Argument, InputError, join_arguments
from engine.formatting import quote_text
from engine.io.formats.arrow import to_mask
from engine.io.formats.delimited import HEADER_NOT_DETECTED
from engine.io.formats.header_aliases import (
    DIRECTED_ENDPOINT_ALIASES,
    ITEM_ALIASES,
    NEUTRAL_ENDPOINT_ALIASES,
    NODE_ALIASES,
    RATING_ALIASES,
    TEXT_ALIASES,
    TIME_ALIASES,
    USER_ALIASES,
    WEIGHT_ALIASES,
    normalize_column_name,
)
from engine.io.formats.text_table import TextTable

_ROW_NUMBER_ALIASES = ("column1", "unnamed0", "", "id")
_ARROW_SYMBOLS = {"->", "--", "=>", "<-", "<->", "→", "-"}
_SAMPLE_ROW_COUNT = 200
_MIN_PROSE_SPACE_COUNT = 6
_MIN_LINKS_FOR_HEADER_INFERENCE = 10
_MAX_ISOLATED_LINK_FRACTION = 0.02


class LinkDirection(NamedTuple):
    """How the rows of an edge table become links."""

    endpoint_columns: tuple[str, str]  # the influencer first
    directed: bool
    mutual_mask: BoolArray | None = None  # the undirected rows of a directed table


def select_endpoint_columns(table: TextTable, source: str | None, target: str | None) -> tuple[str, str]:
    """Return the source and target columns: those given, or a conventional pair, or else the first two."""
    if len(table.column_names) < 2:
        raise InputError(
            "The table has one column, and a link needs two. Separate the endpoints with a comma, a semicolon or a "
            "tab.",
            code="single_column",
        )
    if source and target:
        if source == target:
            raise InputError(
                f"The source and the target are both {quote_text(source)}. Choose two different columns.",
                code="duplicate_columns",
                parameters=("source", "target"),
            )
        return source, target

    requested_column = source or target
    for tail_alias, head_alias in NEUTRAL_ENDPOINT_ALIASES + DIRECTED_ENDPOINT_ALIASES:
        tail = table.find_column([tail_alias])
        head = table.find_column([head_alias])
        if tail and head and requested_column in (None, tail, head):
            return (head, tail) if source == head or target == tail else (tail, head)

    names = table.column_names
    if table.has_header and len(names) > 2 and normalize_column_name(names[0]) in _ROW_NUMBER_ALIASES:
        names = names[1:]
    unused_columns = (name for name in names if name != requested_column)
    source = source or next(unused_columns)
    target = target or next(unused_columns)
    table.resolved_arguments.update(source=source, target=target)
    if not requested_column:
        _check_is_edge_table(table, source, target)
    message = f"Took {quote_text(source)} and {quote_text(target)} as the endpoints of each link"
    table.add_assumption(message, code="endpoints_by_position")
    return source, target


def infer_direction(table: TextTable, endpoint_columns: tuple[str, str], directed: bool | None) -> LinkDirection:
    """Infer the direction from the column names, `directed`, workbook settings, a type column or the preamble."""
    undirected_result = LinkDirection(endpoint_columns, directed=False)
    directed_result = LinkDirection(endpoint_columns, directed=True)
    if directed is not None and not directed:
        return undirected_result
    for tail, head in (endpoint_columns, endpoint_columns[::-1]):
        if (normalize_column_name(tail), normalize_column_name(head)) in DIRECTED_ENDPOINT_ALIASES:
            _report_direction(table, (tail, head), evidence="the column names")
            return LinkDirection((tail, head), directed=True)
    if directed:
        return directed_result
    if table.directed:
        _report_direction(table, endpoint_columns, evidence="the workbook's settings")
        return directed_result
    if type_column := table.find_column(["type", "direction", "edgetype"], exclude=endpoint_columns):
        link_types = pc.utf8_lower(table.get_text(type_column))
        mutual_mask = to_mask(pc.is_in(link_types, pa.array(["undirected", "mutual"])))
        if to_mask(pc.equal(link_types, "directed"))[table.keep_mask].any():
            _report_direction(table, endpoint_columns, evidence=f"the column {quote_text(type_column)}")
            message = "Read each undirected row among them as a link each way"
            table.add_assumption(message, mutual_mask, code="mixed_directions")
            return LinkDirection(endpoint_columns, directed=True, mutual_mask=mutual_mask)
        if mutual_mask.any():
            return undirected_result
    # SNAP and KONECT declare the direction in a comment.
    if re.search(r"(?im)^[#%] (undirected graph|sym)\b", table.preamble):
        return undirected_result
    if re.search(r"(?im)^[#%] (directed graph|asym)\b", table.preamble):
        _report_direction(table, endpoint_columns, evidence="the opening comment")
        return directed_result
    message = "Nothing in the table gives the links a direction. If they have one, set "
    table.add_assumption((message, Argument("directed", True)), code="direction_not_detected")
    return undirected_result


def skip_unrecognized_header(table: TextTable, codes: IntArray) -> None:
    """Skip an ambiguous first row if neither of its ids occurs again, and almost no other link is so isolated."""
    diagnostic = next((entry for entry in table.diagnostics if entry.code == HEADER_NOT_DETECTED), None)
    if diagnostic is None:
        return
    is_isolated = (np.bincount(codes.ravel())[codes] == 1).all(axis=1) & table.keep_mask
    link_count = table.keep_mask.sum()
    if (
        is_isolated[0]
        and link_count >= _MIN_LINKS_FOR_HEADER_INFERENCE
        and is_isolated[1:].sum() < link_count * _MAX_ISOLATED_LINK_FRACTION
    ):
        table.diagnostics.remove(diagnostic)
        reason = "that looks like a header, as no other link has its ids. If it is a link, set "
        table.skip_rows(np.arange(table.row_count) == 0, (reason, Argument("header", False)), code="header_inferred")
        table.resolved_arguments["header"] = True


def has_rating_columns(table: TextTable) -> bool:
    """Return whether `table` has a user, an item and a rating column."""
    return all(table.find_column(aliases) for aliases in (USER_ALIASES, ITEM_ALIASES, RATING_ALIASES))


def _report_direction(table: TextTable, endpoint_columns: tuple[str, str], evidence: str) -> None:
    tail, head = map(quote_text, endpoint_columns)
    table.add_assumption(f"Based on {evidence}, influence runs from {tail} to {head}", code="direction_inferred")


def _check_is_edge_table(table: TextTable, source: str, target: str) -> None:
    """Raise `InputError` if `table` appears to contain something other than links."""
    columns = table.format_column_names()
    if has_rating_columns(table):
        raise _build_content_error("ratings", f"This looks like a ratings file, with {columns}. Load it as ratings.")
    if table.find_column(["cascade"]) and table.find_column(TIME_ALIASES):
        raise _build_content_error("cascades", f"This looks like a list of cascades, with {columns}.")
    if table.find_column(WEIGHT_ALIASES) in (source, target):
        cause = f"A link needs two endpoints, and the columns are {columns}. Add the missing one."
        raise _build_content_error("one_endpoint", cause)
    sample = table.cells.slice(0, _SAMPLE_ROW_COUNT)
    if set(sample[target].to_pylist()) <= _ARROW_SYMBOLS:
        raise InputError(
            "Links are written with arrows or dashes. Put a comma between the two endpoints instead.",
            code="arrow_notation",
        )
    if _resembles_node_table(table, sample, source, target):
        cause = (
            f"This looks like a node table, with {columns}. Load it as the node table, beside an edge table with a "
            "row for each link."
        )
        raise _build_content_error("nodes", cause)


def _resembles_node_table(table: TextTable, sample: pa.Table, source: str, target: str) -> bool:
    first_name, second_name = map(normalize_column_name, table.column_names[:2])
    if first_name in NODE_ALIASES and (second_name in ("name", "label") or table.find_column(TEXT_ALIASES)):
        return True
    if np.median(pc.count_substring(sample[target], " ").to_numpy()) >= _MIN_PROSE_SPACE_COUNT:
        return True
    has_unique_ids = first_name in ("id", "name", "label") and len(sample.column(0).unique()) == len(sample)
    return has_unique_ids and set(sample[source].to_pylist()).isdisjoint(sample[target].to_pylist())


def _build_content_error(content: str, cause: str) -> InputError:
    return InputError(
        f"{cause} If it does list links, set ",
        join_arguments(["source", "target"]),
        ".",
        code="not_an_edge_table",
        values={"content": content},
    )
