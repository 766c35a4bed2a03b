"""Reading of observed cascades from a table of adoptions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.cascade import UNKNOWN
from engine.data.cascades import Cascades, mark_earliest_as_sources
from engine.data.diagnostics import DiagnosticReport
from engine.formatting import format_count
from engine.io.columns.factorization import renumber_by_first_occurrence
from engine.io.columns.ids import parse_ids, parse_optional_ids
from engine.io.columns.selection import OptionalColumn, select_required_columns
from engine.io.formats.arrow import to_mask
from engine.io.formats.files import TableInput, attribute_errors_to
from engine.io.formats.header_aliases import ITEM_ALIASES, TIME_ALIASES, USER_ALIASES
from engine.io.formats.tables import read_table
from engine.io.formats.text_table import TextTable
from engine.io.times import parse_time_column
from engine.progress import Progress, report_progress

MAX_ADOPTIONS = 20_000_000
_CASCADE_ALIASES = ("cascade", "story", "meme", "rumour", "rumor", "url", "hashtag", "thread", "message", "topic")
_COLUMN_ALIASES = {
    "cascade": (*_CASCADE_ALIASES, *ITEM_ALIASES),
    "node": ("node", "adopter", "account", "voter", *USER_ALIASES),
    "time": (*TIME_ALIASES, "adoptedat", "when", "t", "year"),
}
_PARENT_ALIASES = ("parent", "reachedby", "infectedby", "infector")


def read_cascades(
    file: TableInput,
    *,
    cascade: str | None = None,
    node: str | None = None,
    time: str | None = None,
    parent: OptionalColumn = None,
    dayfirst: bool | None = None,
    progress: Progress = None,
) -> Cascades:
    """Read observed cascades from a table with one row per adoption.

    Only a node's earliest adoption in a cascade is kept. The earliest nodes of a cascade are its sources.

    Parameters
    ----------
    file : path, binary file object, TableFile or DataFrame
        The table.
    cascade, node, time : str, optional
        The column names. Detected by default.
    parent : str or False, optional
        The column with the node that caused each adoption. Detected by default; False ignores it.
    dayfirst : bool, optional
        Whether 01/02/2024 is 1 February. Inferred by default.
    progress : callable, optional
        Called with the completed fraction.

    Returns
    -------
    Cascades
        The cascades. Its `report` lists what was skipped, merged or assumed.

    Raises
    ------
    InputError
        If the file cannot be read. The subclass `AmbiguousDates` means that `dayfirst` is required.

    Examples
    --------
    >>> read_cascades(pd.DataFrame({"cascade": "rumor", "node": ["ana", "ben"], "time": [1, 2]}))
    <Cascades: 1 cascade, 2 adoptions>
    """
    report_progress(progress, 0)
    arguments = {"cascade": cascade, "node": node, "time": time}
    with attribute_errors_to(file):
        table = read_table(file, MAX_ADOPTIONS, expected_columns=(*arguments.values(), parent))
        report_progress(progress, 0.4)
        cascade, node, time = select_required_columns(table, arguments, _COLUMN_ALIASES, "cascades")
        if parent is not False:
            parent = table.resolve_column(parent, "parent")
            parent = parent or table.find_column(_PARENT_ALIASES, exclude=(cascade, node, time))
        table.resolved_arguments["parent"] = parent
        cascade_codes, names = parse_ids(table, cascade)
        node_codes, node_ids = parse_ids(table, node)
        times, time_scale = parse_time_column(table, time, dayfirst)
    report_progress(progress, 0.7)

    cascade_indices, names = renumber_by_first_occurrence(cascade_codes[table.keep_mask, 0], names)
    nodes, node_ids = renumber_by_first_occurrence(node_codes[table.keep_mask, 0], node_ids)
    times = times[table.keep_mask]
    _report_duplicate_adoptions(table, cascade_indices.astype(np.int64) * len(node_ids) + nodes, times)

    parents = mark_earliest_as_sources(cascade_indices, times)
    given_parent_count = 0
    if parent:
        has_parent, given_parents = _parse_parents(table, parent, node_ids, nodes)
        parents = np.where(has_parent, given_parents, parents)
        given_parent_count = int(has_parent.sum())
    else:
        message = "The table names no parents, so the route is unknown. The first node seen is taken as the source"
        table.add_assumption(message, code="parents_unknown")
    cascades = Cascades.from_rows(
        names.to_pylist(), node_ids.to_pylist(), cascade_indices, nodes, times, parents, time_scale
    )
    if dropped_count := given_parent_count - int((cascades.parents >= 0).sum()):
        count = format_count(dropped_count, "parent")
        message = f"Left out {count} with no earlier row in the cascade, or in a repeated row"
        table.add_assumption(message, code="parents_dropped")
    report_progress(progress, 1)
    return replace(cascades, report=DiagnosticReport(tuple(table.diagnostics)))


def _parse_parents(table: TextTable, column: str, node_ids: pa.Array, nodes: IntArray) -> tuple[BoolArray, IntArray]:
    """Return whether each kept row names a parent other than itself, and that parent's index or `UNKNOWN`."""
    parent_ids = parse_optional_ids(table, column, node_ids).filter(table.keep_mask)
    has_parent = to_mask(pc.and_(pc.not_equal(parent_ids, ""), pc.not_equal(parent_ids, node_ids.take(nodes))))
    return has_parent, pc.index_in(parent_ids, node_ids).fill_null(UNKNOWN).to_numpy()


def _report_duplicate_adoptions(table: TextTable, pair_codes: IntArray, times: FloatArray) -> None:
    """Report the kept rows that repeat an earlier cascade-node pair. `Cascades.from_rows` drops them."""
    order = np.argsort(times, kind="stable")
    is_duplicate = pd.Index(pair_codes[order]).duplicated()
    lines = np.sort(table.line_numbers[table.keep_mask][order][is_duplicate]).tolist()
    if lines:
        message = f"Left out {format_count(len(lines), 'repeated row')}: a node's first time in a cascade counts"
        table.add_diagnostic("merged", message, lines, code="duplicate_adoptions")
