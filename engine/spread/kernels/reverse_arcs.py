"""The transpose of a network's arcs."""

from engine.arrays import freeze_arrays
from engine.data.links import Arcs


def reverse_arcs(arcs: Arcs) -> Arcs:
    """Return the transpose of `arcs`: its arc `i` is arc `arcs.in_arcs[i]` with head and tail exchanged."""
    order = arcs.in_arcs
    tails = arcs.heads[order]
    heads = arcs.tails[order]
    freeze_arrays(tails, heads)  # Read-only, as in every `Arcs`: numba compiles again for writable arrays.
    return Arcs(
        indptr=arcs.in_indptr,
        tails=tails,
        heads=heads,
        weights=arcs.weights[order],
        link_indices=arcs.link_indices[order],
        in_indptr=arcs.indptr,
        in_arcs=order.argsort(),
    )
