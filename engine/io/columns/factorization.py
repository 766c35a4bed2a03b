"""Factorization of string columns into integer codes and unique values."""

import numpy as np
import pyarrow as pa

from engine.arrays import IntArray

_PARTITION_THRESHOLD = 2_000_000  # cells
_PARTITION_COUNT = 32
_BATCH_SIZE = 100_000


def factorize_strings(text: pa.ChunkedArray) -> tuple[IntArray, pa.Array]:
    """Return `codes` and `uniques` such that `uniques.take(codes)` equals `text`. `uniques` has no defined order."""
    if len(text) > _PARTITION_THRESHOLD:
        return _factorize_by_partition(text)
    encoded = text.dictionary_encode().combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary


def renumber_by_first_occurrence(codes: IntArray, uniques: pa.Array) -> tuple[IntArray, pa.Array]:
    """Renumber `codes` in row-major order of first occurrence, and drop the `uniques` that do not occur.

    >>> codes, uniques = renumber_by_first_occurrence(np.array([2, 0, 2]), pa.array(["a", "b", "c"]))
    >>> codes.tolist(), uniques.to_pylist()
    ([0, 1, 0], ['c', 'a'])
    """
    first_indices = np.full(len(uniques), codes.size, np.int32)
    np.minimum.at(first_indices, codes.ravel(), np.arange(codes.size, dtype=np.int32))
    order = np.argsort(first_indices)
    new_codes = np.empty(len(uniques), np.int32)
    new_codes[order] = np.arange(len(uniques))
    used_count = np.count_nonzero(first_indices < codes.size)
    return new_codes[codes], uniques.take(order[:used_count])


def _factorize_by_partition(text: pa.ChunkedArray) -> tuple[IntArray, pa.Array]:
    """Factorize each hash partition separately. One large hash table exceeds the CPU cache and is twice as slow."""
    partition_cells: list[list[pa.Array]] = [[] for _ in range(_PARTITION_COUNT)]
    partition_rows: list[list[IntArray]] = [[] for _ in range(_PARTITION_COUNT)]
    for start in range(0, len(text), _BATCH_SIZE):
        batch = pa.concat_arrays(text.slice(start, _BATCH_SIZE).chunks)
        partitions = _hash_to_partitions(batch)
        order = np.argsort(partitions, kind="stable").astype(np.int32)
        boundaries = np.bincount(partitions).cumsum()[:-1]
        for partition, row_indices in enumerate(np.split(order, boundaries)):
            partition_cells[partition].append(batch.take(row_indices))
            partition_rows[partition].append(row_indices + start)

    codes = np.empty(len(text), np.int32)
    uniques: list[pa.Array] = []
    while partition_cells:  # popping releases the memory of each finished partition
        encoded = pa.chunked_array(partition_cells.pop(), text.type).dictionary_encode().combine_chunks()
        row_batches = partition_rows.pop()
        if row_batches:
            codes[np.concatenate(row_batches)] = encoded.indices.to_numpy() + sum(map(len, uniques))
            uniques.append(encoded.dictionary)
    return codes, pa.concat_arrays(uniques)


def _hash_to_partitions(cells: pa.Array) -> IntArray:
    """Return the partition of each cell, from a hash of its middle byte and its last two bytes."""
    _, offset_buffer, data_buffer = cells.cast(pa.large_string()).buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[: len(cells) + 1]
    starts = offsets[:-1]
    ends = offsets[1:]
    data = np.append(np.frombuffer(data_buffer or b"", np.uint8), np.uint8(0))  # padded for an empty last cell
    hashes = data[(starts + ends) // 2] * 7 + data[np.maximum(ends - 2, starts)] * 11 + data[ends - 1]
    return np.where(starts < ends, hashes % _PARTITION_COUNT, 0).astype(np.uint8)
