"""Links as flat arrays, and the CSR index of their arcs."""

from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray, freeze_arrays
from engine.data.diagnostics import Diagnostic, DiagnosticKind
from engine.formatting import format_count


class Links(NamedTuple):
    """An edge list. In a `Network` it is unique and sorted, and an undirected link has its lower node as the tail."""

    tails: IntArray
    heads: IntArray
    weights: FloatArray


class Arcs(NamedTuple):
    """The directed arcs of the links with positive weight, in CSR order. An undirected link has two arcs.

    The arcs out of u are `indptr[u]:indptr[u + 1]`, and those into v are `in_arcs[in_indptr[v]:in_indptr[v + 1]]`.
    """

    indptr: IntArray
    tails: IntArray
    heads: IntArray
    weights: FloatArray  # scaled to a mean of 1
    link_indices: IntArray  # the link that each arc belongs to
    in_indptr: IntArray
    in_arcs: IntArray


def clean_links(
    raw_links: Links, directed: bool, lines: IntArray | None = None, file: str = "", sheet: str = ""
) -> tuple[Links, list[Diagnostic]]:
    """Drop self-loops, merge duplicates and sort. `lines` has each raw link's line number, for the diagnostics."""
    tails, heads, weights = raw_links
    diagnostics = []

    def add_diagnostic(kind: DiagnosticKind, code: str, message: str, rows: IntArray | BoolArray) -> None:
        line_numbers = () if lines is None else tuple(np.sort(lines[rows]).tolist())
        diagnostics.append(Diagnostic(kind, message, line_numbers, file, sheet=sheet, code=code))

    is_loop = tails == heads
    if is_loop.any():
        message = f"Dropped {format_count(int(is_loop.sum()), 'self-loop')}: a node cannot influence itself"
        add_diagnostic("skipped", "self_loops_dropped", message, is_loop)
    if not directed:
        tails, heads = np.minimum(tails, heads), np.maximum(tails, heads)
    order, tails, heads = _sort_links_without_loops(tails, heads)

    is_first = np.ones(len(order), bool)
    is_first[1:] = (tails[1:] != tails[:-1]) | (heads[1:] != heads[:-1])
    if not is_first.all():
        message = f"Merged {format_count(int((~is_first).sum()), 'repeated link')}, and summed the weights"
        add_diagnostic("merged", "duplicate_links_merged", message, order[~is_first])

    merged_weights = np.add.reduceat(weights[order], np.flatnonzero(is_first), dtype=np.float64)
    is_nonpositive = merged_weights <= 0
    if is_nonpositive.any():
        link_count = format_count(int(is_nonpositive.sum()), "link")
        message = f"Kept {link_count} with a weight of zero or less, carrying no influence"
        add_diagnostic("assumed", "nonpositive_weights", message, order[is_first][is_nonpositive])

    links = Links(tails[is_first], heads[is_first], merged_weights)
    freeze_arrays(*links)
    return links, diagnostics


def build_arcs(links: Links, n_nodes: int, directed: bool) -> Arcs:
    """Return the read-only arcs of `links`, which must be a result of `clean_links`."""
    link_indices = np.flatnonzero(links.weights > 0).astype(np.int32)
    tails = links.tails[link_indices]
    heads = links.heads[link_indices]
    if not directed:
        # With the arcs to lower nodes first, a stable sort by tail leaves each node's heads sorted too.
        tails, heads = np.concatenate([heads, tails]), np.concatenate([tails, heads])
        order, tails = _sort_nodes(tails)
        heads = heads[order]
        link_indices = np.tile(link_indices, 2)[order]
    weights = links.weights[link_indices]
    if len(weights):
        weights /= weights.max()  # prevents overflow in the mean
        weights /= weights.mean()
    in_arcs, _ = _sort_nodes(heads)
    arcs = Arcs(
        indptr=_build_indptr(tails, n_nodes),
        tails=tails,
        heads=heads,
        weights=weights,
        link_indices=link_indices,
        in_indptr=_build_indptr(heads, n_nodes),
        in_arcs=in_arcs,
    )
    freeze_arrays(*arcs)
    return arcs


def _sort_links_without_loops(tails: IntArray, heads: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """Return the row indices, tails and heads of the links that are not self-loops, sorted by tail and then head."""
    head_order, heads = _sort_nodes(heads)
    tail_order, tails = _sort_nodes(tails[head_order])
    heads = heads[tail_order]
    keep_mask = tails != heads
    return head_order[tail_order][keep_mask], tails[keep_mask], heads[keep_mask]


def _sort_nodes(nodes: IntArray) -> tuple[IntArray, IntArray]:
    """Return the stable `argsort` of `nodes`, and the sorted nodes."""
    # Sorting keys that hold the row index in their low bits is much faster than a stable argsort.
    keys = nodes.astype(np.int64) << 32
    keys |= np.arange(len(nodes), dtype=np.int32)
    keys.sort()
    return keys.astype(np.int32), (keys >> 32).astype(np.int32)


def _build_indptr(nodes: IntArray, n_nodes: int) -> IntArray:
    return np.concatenate([[0], np.bincount(nodes, minlength=n_nodes).cumsum()]).astype(np.int32)
