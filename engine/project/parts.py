"""Conversion between the engine's data and the parts of a project. A decoder raises ValueError for invalid data."""

import math
import sys
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.analysis.inference.history import InferenceHistory
from engine.arrays import FloatArray, IntArray, freeze_arrays
from engine.data.cascade import UNKNOWN
from engine.data.cascades import Cascades
from engine.data.diagnostics import DiagnosticReport
from engine.data.link_history import LinkHistory, RepostHistory
from engine.data.links import Links
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.data.reposts import RepostLog
from engine.data.time_scale import TimeScale
from engine.graph.layout import Layout
from engine.project import schema
from engine.project.archive import ArchivePart, Arrays
from engine.project.diagnostics import decode_diagnostics, encode_diagnostics
from engine.topics.topics import Topics


def encode_network(network: Network) -> ArchivePart:
    columns, column_arrays = _encode_table(network.nodes)
    values = schema.NetworkValues(
        ids=network.ids, directed=network.directed, diagnostics=encode_diagnostics(network.diagnostics), columns=columns
    )
    arrays = schema.NetworkArrays(tails=network.links.tails, heads=network.links.heads, weights=network.links.weights)
    history = network.link_history
    if isinstance(history, InferenceHistory):
        values.inference, inference_arrays = _encode_inference(history)
        column_arrays |= inference_arrays.to_mapping()
    part = ArchivePart.from_records(values, arrays).merge(ArchivePart({}, column_arrays))
    return part.merge(_encode_link_history(history)) if isinstance(history, RepostHistory) else part


def decode_network(part: ArchivePart) -> Network:
    values, history_values = schema.split_mapping(part.values, schema.NetworkValues)
    arrays, other_arrays = schema.split_mapping(part.arrays, schema.NetworkArrays)
    node_count = len(values.ids)
    if len(set(values.ids)) < node_count:
        raise ValueError("ids has duplicates")
    weights = _validate_floats("weights", arrays.weights, None)
    links = Links(
        tails=_validate_indices("tails", arrays.tails, len(weights), node_count),
        heads=_validate_indices("heads", arrays.heads, len(weights), node_count),
        weights=weights,
    )
    nodes, history_arrays = _decode_table(values.columns, other_arrays, node_count)
    history: LinkHistory | None = None
    if values.inference is not msgspec.UNSET:
        msgspec.convert(history_values, schema.Empty)
        _, inference_arrays = ArchivePart({}, history_arrays).to_records(schema.Empty, schema.InferenceArrays)
        history = _decode_inference(values.inference, inference_arrays, node_count)
    elif history_values or history_arrays:
        history = _decode_link_history(ArchivePart(history_values, history_arrays), node_count)
    network = Network.from_links(values.ids, links, directed=values.directed, nodes=nodes)
    return replace(network, diagnostics=decode_diagnostics(values.diagnostics), link_history=history)


def encode_ratings(ratings: Ratings) -> ArchivePart:
    values = schema.RatingsValues(
        user_ids=ratings.user_ids,
        item_ids=ratings.item_ids,
        negative_threshold=ratings.negative_up_to,
        categories=ratings.categories,
        clock=_encode_time_scale(ratings.clock),
        diagnostics=encode_diagnostics(tuple(ratings.report)),
    )
    arrays = schema.RatingsArrays(users=ratings.users, items=ratings.items, values=ratings.values, times=ratings.times)
    return ArchivePart.from_records(values, arrays)


def decode_ratings(part: ArchivePart) -> Ratings:
    values, arrays = part.to_records(schema.RatingsValues, schema.RatingsArrays)
    times = _validate_floats("times", arrays.times, None)
    if (np.diff(times) < 0).any():
        raise ValueError("times is not sorted")
    if len(values.categories or values.item_ids) != len(values.item_ids):
        raise ValueError("categories and item_ids differ in length")
    return Ratings(
        user_ids=values.user_ids,
        item_ids=values.item_ids,
        users=_validate_indices("users", arrays.users, len(times), len(values.user_ids)),
        items=_validate_indices("items", arrays.items, len(times), len(values.item_ids)),
        values=_validate_floats("values", arrays.values, len(times)),
        times=times,
        negative_up_to=values.negative_threshold,
        clock=_decode_time_scale(values.clock),
        categories=values.categories,
        report=DiagnosticReport(decode_diagnostics(values.diagnostics)),
    )


def encode_cascades(cascades: Cascades) -> ArchivePart:
    values = schema.CascadesValues(
        names=cascades.names,
        node_ids=cascades.node_ids,
        clock=_encode_time_scale(cascades.clock),
        diagnostics=encode_diagnostics(tuple(cascades.report)),
    )
    arrays = schema.CascadesArrays(
        indptr=cascades.indptr, nodes=cascades.nodes, times=cascades.times, parents=cascades.parents
    )
    return ArchivePart.from_records(values, arrays)


def decode_cascades(part: ArchivePart) -> Cascades:
    values, arrays = part.to_records(schema.CascadesValues, schema.CascadesArrays)
    times = _validate_floats("times", arrays.times, None)
    return Cascades(
        names=values.names,
        node_ids=values.node_ids,
        indptr=_validate_indptr(arrays.indptr, len(values.names), len(times)),
        nodes=_validate_indices("nodes", arrays.nodes, len(times), len(values.node_ids)),
        times=times,
        parents=_validate_indices("parents", arrays.parents, len(times), len(values.node_ids), low=UNKNOWN),
        clock=_decode_time_scale(values.clock),
        report=DiagnosticReport(decode_diagnostics(values.diagnostics)),
    )


def encode_log(log: RepostLog) -> ArchivePart:
    """Encode the posts and flags of `log`. Its network and cascades are separate parts."""
    columns, column_arrays = _encode_table(log.posts)
    values = schema.LogValues(
        columns=columns,
        row_count=len(log.posts),
        credits_original=log.credits_original,
        uses_follower_network=log.uses_follower_network,
    )
    return ArchivePart(values.to_mapping(), column_arrays)


def decode_log(part: ArchivePart, network: Network, cascades: Cascades) -> RepostLog:
    values = msgspec.convert(part.values, schema.LogValues)
    posts, other_arrays = _decode_table(values.columns, part.arrays, values.row_count)
    msgspec.convert(other_arrays, schema.Empty)
    return RepostLog(
        network,
        cascades,
        posts,
        credits_original=values.credits_original,
        uses_follower_network=values.uses_follower_network,
    )


def encode_topics(topics: Topics) -> ArchivePart:
    values = schema.TopicsValues(
        names=topics.names,
        origin=topics.origin,
        vocabulary=topics.vocabulary,
        neighbor_imputed_count=topics.neighbor_imputed_count,
        mean_imputed_count=topics.mean_imputed_count,
        column=topics.column,
    )
    arrays = schema.TopicsArrays(
        interests=topics.interests, word_weights=topics.word_weights, word_counts=topics.word_counts
    )
    return ArchivePart.from_records(values, arrays)


def decode_topics(part: ArchivePart, network: Network) -> Topics:
    values, arrays = part.to_records(schema.TopicsValues, schema.TopicsArrays)
    topic_count = len(values.names)
    return Topics(
        fingerprint=network.fingerprint,
        interests=_validate_floats("interests", arrays.interests, network.n_nodes, topic_count),
        names=values.names,
        origin=values.origin,
        vocabulary=values.vocabulary,
        word_weights=_validate_floats("word_weights", arrays.word_weights, topic_count, len(values.vocabulary)),
        word_counts=_validate_indices("word_counts", arrays.word_counts, network.n_nodes, 2**62),
        neighbor_imputed_count=values.neighbor_imputed_count,
        mean_imputed_count=values.mean_imputed_count,
        column=values.column,  # type: ignore[arg-type]  # a node table may have integer column names
    )


def encode_layout(layout: Layout) -> ArchivePart:
    return ArchivePart({}, schema.LayoutArrays(positions=layout.positions).to_mapping())


def decode_layout(part: ArchivePart, network: Network) -> Layout:
    _, arrays = part.to_records(schema.Empty, schema.LayoutArrays)
    return Layout(network.fingerprint, _validate_floats("positions", arrays.positions, network.n_nodes, 2))


def _encode_time_scale(clock: TimeScale) -> schema.TimeScaleValues:
    return schema.TimeScaleValues(clock.kind, clock.ticks_per_second, is_years=clock.is_years or msgspec.UNSET)


def _decode_time_scale(values: schema.TimeScaleValues) -> TimeScale:
    return TimeScale(kind=values.kind, ticks_per_second=values.ticks_per_second, is_years=values.is_years is True)


def _encode_table(table: pd.DataFrame) -> tuple[list[schema.ColumnValues], Arrays]:
    columns = []
    arrays = {}
    for index, (name, cells) in enumerate(table.items()):
        column = schema.ColumnValues(name=name, dtype=str(cells.dtype))
        if isinstance(cells.dtype, np.dtype) and cells.dtype != object:
            arrays[f"{schema.COLUMN_ARRAY_PREFIX}{index}"] = cells.to_numpy()
        else:
            column.cells = cells.astype(object).where(cells.notna(), None).tolist()
        columns.append(column)
    return columns, arrays


def _decode_table(columns: list[schema.ColumnValues], arrays: Arrays, row_count: int) -> tuple[pd.DataFrame, Arrays]:
    """Return the table, and the entries of `arrays` that are not its columns."""
    table = pd.DataFrame(index=pd.RangeIndex(row_count))
    remaining = dict(arrays)
    for index, column in enumerate(columns):
        cells = remaining.pop(f"{schema.COLUMN_ARRAY_PREFIX}{index}") if column.cells is msgspec.UNSET else column.cells
        name = tuple(column.name) if isinstance(column.name, list) else column.name  # JSON has no tuples
        table[name] = pd.Series(cells, index=table.index, dtype=column.dtype)
    return table, remaining


def _encode_link_history(history: RepostHistory) -> ArchivePart:
    values = schema.LinkHistoryValues(
        clock=_encode_time_scale(history.clock),
        weighted=history.weighted,
        cutoff_time=None if history.cutoff_time == math.inf else history.cutoff_time,
    )
    arrays = schema.LinkHistoryArrays(
        tails=history.tails,
        heads=history.heads,
        times=history.times,
        cascade_indptr=history.cascade_indptr,
        cascade_nodes=history.cascade_nodes,
        cascade_start_times=history.cascade_start_times,
    )
    return ArchivePart.from_records(values, arrays)


def _decode_link_history(part: ArchivePart, node_count: int) -> RepostHistory:
    values, arrays = part.to_records(schema.LinkHistoryValues, schema.LinkHistoryArrays)
    times = _validate_floats("times", arrays.times, None)
    start_times = _validate_floats("cascade_start_times", arrays.cascade_start_times, None)
    cascade_nodes = _validate_indices("cascade_nodes", arrays.cascade_nodes, None, node_count)
    return RepostHistory(
        tails=_validate_indices("tails", arrays.tails, len(times), node_count),
        heads=_validate_indices("heads", arrays.heads, len(times), node_count),
        times=times,
        cascade_indptr=_validate_indptr(arrays.cascade_indptr, len(start_times), len(cascade_nodes)),
        cascade_nodes=cascade_nodes,
        cascade_start_times=start_times,
        clock=_decode_time_scale(values.clock),
        weighted=values.weighted,
        cutoff_time=math.inf if values.cutoff_time is None else values.cutoff_time,
    )


def _encode_inference(history: InferenceHistory) -> tuple[schema.InferenceValues, schema.InferenceArrays]:
    values = schema.InferenceValues(
        clock=_encode_time_scale(history.clock),
        weighted=history.weighted,
        cutoff_time=None if history.cutoff_time == math.inf else max(history.cutoff_time, -sys.float_info.max),
        link_count=history.link_count,
        seed=history.seed,
        is_reversed=history.is_reversed,
    )
    arrays = schema.InferenceArrays(
        cascade_indptr=history.cascade_indptr,
        cascade_nodes=history.cascade_nodes,
        adoption_times=history.adoption_times,
        parents=history.parents,
    )
    return values, arrays


def _decode_inference(
    values: schema.InferenceValues, arrays: schema.InferenceArrays, node_count: int
) -> InferenceHistory:
    times = _validate_floats("adoption_times", arrays.adoption_times, None)
    indptr = _validate_indptr(arrays.cascade_indptr, arrays.cascade_indptr.size - 1, len(times))
    if (np.delete(np.diff(times), indptr[1:-1] - 1) < 0).any():
        raise ValueError("adoption_times is not sorted within each cascade")
    return InferenceHistory(
        cascade_indptr=indptr,
        cascade_nodes=_validate_indices("cascade_nodes", arrays.cascade_nodes, len(times), node_count),
        cascade_start_times=times[indptr[:-1]],
        adoption_times=times,
        parents=_validate_indices("parents", arrays.parents, len(times), node_count, low=UNKNOWN),
        clock=_decode_time_scale(values.clock),
        weighted=values.weighted,
        cutoff_time=math.inf if values.cutoff_time is None else values.cutoff_time,
        link_count=values.link_count,
        seed=values.seed,
        is_reversed=values.is_reversed,
    )


def _validate_floats(name: str, array: NDArray[Any], *shape: int | None) -> FloatArray:
    """Return a read-only float64 copy of `array`, which must be finite. None in `shape` matches any length."""
    _validate_shape(name, array, shape)
    result = array.astype(np.float64, casting="safe")
    if not np.isfinite(result).all():
        raise ValueError(f"{name} is not finite")
    freeze_arrays(result)
    return result


def _validate_indices(name: str, array: NDArray[Any], length: int | None, stop: int, low: int = 0) -> IntArray:
    """Return `array` as read-only. It must hold integers in `range(low, stop)`, because kernels check no bounds."""
    _validate_shape(name, array, (length,))
    if array.dtype.kind != "i" or ((array < low) | (array >= stop)).any():
        raise ValueError(f"{name} is out of range")
    freeze_arrays(array)
    return array


def _validate_indptr(array: NDArray[Any], cascade_count: int, row_count: int) -> IntArray:
    indptr = _validate_indices("indptr", array, cascade_count + 1, row_count + 1)
    if (np.diff(indptr) <= 0).any() or (indptr[0], indptr[-1]) != (0, row_count):
        raise ValueError("indptr does not partition the rows into non-empty cascades")
    return indptr


def _validate_shape(name: str, array: NDArray[Any], shape: tuple[int | None, ...]) -> None:
    if any(expected not in (None, length) for expected, length in zip(shape, array.shape, strict=True)):
        raise ValueError(f"{name} has the shape {array.shape}; expected {shape}")
