"""Parsing of arguments that identify nodes. A pandas object may hold the ids in its index or in its values."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import IntArray
from engine.data.network import Network, to_id_list
from engine.errors import InputError, ParameterName
from engine.formatting import quote_text


def parse_node_ids(name: str, nodes: object) -> list[object]:
    """Return the ids in the argument `name`, which is one id or an iterable of ids.

    A Series gives its values. A Series of numbers by id, such as `scores.nlargest(3)`, is rejected.

    >>> parse_node_ids("blocked", pd.DataFrame({"node": [7, 3]})["node"]), parse_node_ids("blocked", "ana")
    ([7, 3], ['ana'])
    """
    if isinstance(nodes, pd.DataFrame):
        raise InputError(
            ParameterName(name),
            " must be node ids; got a DataFrame. Pass the column that holds the ids.",
            code="ambiguous_node_argument",
        )
    if isinstance(nodes, pd.Series) and _is_numeric(nodes) and not _is_column(nodes):
        raise InputError(
            ParameterName(name),
            " is a Series of numbers whose index could also hold the node ids. "
            "Pass series.index for the index, or series.tolist() for the values.",
            code="ambiguous_node_argument",
        )
    return to_id_list(nodes)


def parse_sources(sources: object) -> dict[str, int]:
    """Return each source's opinion by id, from ids (all +1) or from a mapping or Series of opinions by id.

    A Series of text, and a DataFrame column of numbers, hold ids. A Series that could be either is rejected.

    >>> parse_sources(pd.Series({"ana": 1, "ben": -1})), parse_sources(pd.Series(["ana", "ben"]))
    ({'ana': 1, 'ben': -1}, {'ana': 1, 'ben': 1})
    """
    if isinstance(sources, Mapping) or (isinstance(sources, pd.Series) and _holds_opinions(sources)):
        pairs = list(sources.items())
    else:
        pairs = [(node, 1) for node in parse_node_ids("sources", sources)]
    opinions: dict[str, int] = {}
    for node, opinion in pairs:
        if not (isinstance(opinion, Real | np.bool_) and opinion in (1, -1)):
            raise InputError(
                ParameterName("sources"),
                f" has the opinion {opinion!r} for {quote_text(node)}; an opinion must be +1 or -1.",
                code="invalid_opinion",
            )
        sign = 1 if opinion == 1 else -1
        if opinions.setdefault(str(node), sign) != sign:
            raise InputError(
                ParameterName("sources"),
                f" gives {quote_text(node)} both opinions, +1 and -1. Keep one.",
                code="conflicting_opinions",
            )
    return opinions


def align_node_rows(network: Network, index: "pd.Index[Any]", name: str) -> IntArray:
    """Return the row of `index` for each node: by id, or in the order of `network.ids` if it is the default index."""
    labels = pd.Index([str(label) for label in index], dtype=object)
    if labels.has_duplicates:
        raise InputError(
            ParameterName(name),
            f" has several rows for the node {quote_text(labels[labels.duplicated()][0])}. Keep one.",
            code="duplicate_node_value",
        )
    rows = labels.get_indexer(network.index)
    if _is_default_index(index):
        if (rows >= 0).all() and (rows != np.arange(network.n_nodes)).any():
            raise InputError(
                ParameterName(name),
                " has the index 0, 1, 2, ..., which could be node ids or row numbers. "
                "Pass .rename_axis('node') if they are ids, or .to_numpy() if the rows follow network.ids.",
                code="ambiguous_node_argument",
            )
        return np.arange(len(index))
    if (rows < 0).any():
        raise InputError(
            ParameterName(name),
            f" has no value for the node {quote_text(network.ids[int(rows.argmin())])}. "
            "Index it by node id, or pass .to_numpy() if the rows follow network.ids.",
            code="missing_node_value",
        )
    return rows


def _holds_opinions(series: "pd.Series[Any]") -> bool:
    if not (len(series) and series.isin([1, -1, "1", "+1", "-1"]).all()):
        return _is_numeric(series) and not _is_column(series)
    if not _is_column(series) or (series.name is None and series.isin([-1]).any()):
        return True
    if not _is_numeric(series):
        return False
    raise InputError(
        ParameterName("sources"),
        " is a Series whose values could be node ids or opinions. "
        "Pass series.tolist() for ids, or series.to_dict() for opinions by id.",
        code="ambiguous_node_argument",
    )


def _is_numeric(series: "pd.Series[Any]") -> bool:
    return any(isinstance(value, Real | np.bool_) for value in series.dropna())


def _is_column(series: "pd.Series[Any]") -> bool:
    """Return whether the index holds row numbers: the default index, or what filtering leaves of it."""
    index = series.index
    return _is_default_index(index) or (series.name is not None and index.name is None and index.dtype.kind in "iu")


def _is_default_index(index: "pd.Index[Any]") -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))
