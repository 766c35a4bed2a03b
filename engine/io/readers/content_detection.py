"""Detection of what a file contains, from its format, column names and first rows."""

import re
from typing import Literal

import pyarrow.compute as pc

from engine.errors import InputError
from engine.io.columns.endpoints import has_rating_columns
from engine.io.formats.arrow import to_mask
from engine.io.formats.files import InputFile, load_content
from engine.io.formats.graphs.registry import GRAPH_PARSERS, parse_graph
from engine.io.formats.header_aliases import (
    DIRECTED_ENDPOINT_ALIASES,
    ITEM_ALIASES,
    NEUTRAL_ENDPOINT_ALIASES,
    NODE_ALIASES,
    TEXT_ALIASES,
    TIME_ALIASES,
    USER_ALIASES,
    normalize_column_name,
)
from engine.io.formats.limits import MAX_LINKS
from engine.io.formats.signatures import FileFormat
from engine.io.formats.tables import read_table_head
from engine.io.formats.text_table import TextTable
from engine.io.formats.workbooks import Workbook
from engine.io.readers.networks import EDGE_SHEET_ALIASES

type ContentKind = Literal["links", "nodes", "ratings", "cascades", "log"]

_REPOST_COLUMN_PATTERN = re.compile(
    r"(retweet|repost|reblog|parent|original|sharedfrom|forwarded|referenced|fromwhom)(?!.*count|s$)"
)
_TIME_COLUMN_PATTERN = re.compile(r"created|time|date|posted|when")
_SAMPLE_ROW_COUNT = 200


def detect_content_kind(file: InputFile) -> ContentKind | None:
    """Return what `file` contains, or None if that is unclear or the file is unreadable. Never raise `InputError`."""
    try:
        if _is_network_file(file):
            return "links"
        return _classify_table(read_table_head(file, _SAMPLE_ROW_COUNT))
    except InputError:
        return None


def _is_network_file(file: InputFile) -> bool:
    """Return whether `file` is a graph file, or a workbook with a sheet of links."""
    content = load_content(file, MAX_LINKS, head_only=True)
    if content.format is FileFormat.JSON:
        return parse_graph(load_content(file, MAX_LINKS)) is not None
    if content.format is FileFormat.EXCEL:
        return Workbook(content.data).find_sheet(EDGE_SHEET_ALIASES) is not None
    return content.format in GRAPH_PARSERS


def _classify_table(table: TextTable) -> ContentKind | None:
    if has_rating_columns(table):
        return "ratings"
    if table.find_column(["cascade"]):
        return "cascades"
    names = {normalize_column_name(name) for name in table.column_names}
    text_column = table.find_column(["fulltext", *TEXT_ALIASES])
    has_time = bool(table.find_column(TIME_ALIASES)) or any(map(_TIME_COLUMN_PATTERN.search, names))
    if any(map(names.issuperset, NEUTRAL_ENDPOINT_ALIASES)):
        return "links"
    if has_time and _has_repost_markers(table, names, text_column):
        return "log"
    if any(map(names.issuperset, DIRECTED_ENDPOINT_ALIASES)) and not (text_column and "user" in names):
        return "links"
    starts_with_id = normalize_column_name(table.column_names[0]) in ("id", "node")
    if table.find_column(NODE_ALIASES) and (text_column or starts_with_id):
        return "nodes"
    has_cascade = table.find_column(["story", "url", "hashtag", *ITEM_ALIASES])
    if (has_time or "year" in names) and table.find_column(USER_ALIASES) and has_cascade:
        return "cascades"
    return None


def _has_repost_markers(table: TextTable, names: set[str], text_column: str | None) -> bool:
    if any(map(_REPOST_COLUMN_PATTERN.match, names)) or names >= {"user", "from"}:
        return True
    return text_column is not None and bool(to_mask(pc.starts_with(table.get_text(text_column), "RT @")).any())
