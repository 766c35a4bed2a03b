"""Lazy greedy maximization of a set function (CELF; Leskovec et al., KDD 2007)."""

import heapq
from collections.abc import Callable
from typing import NamedTuple

from engine.progress import Progress, report_progress

MAX_REEVALUATIONS = 12  # The number of stale marginal gains that are recomputed for each selected node, at most.


class _QueueEntry(NamedTuple):
    negative_gain: float  # Negated, because `heapq` is a min-heap.
    candidate_index: int  # Breaks ties.
    node: int


def select_lazy_greedy(
    evaluate_objective: Callable[[list[int]], float], candidates: list[int], k: int, progress: Progress
) -> list[int]:
    """Return `k` of `candidates` in order of selection, each with the largest marginal gain in `evaluate_objective`."""
    selected_nodes: list[int] = []
    if k == 0:
        return selected_nodes
    objective = evaluate_objective([])
    queue = []
    for index, node in enumerate(candidates):
        queue.append(_QueueEntry(objective - evaluate_objective([node]), index, node))
        report_progress(progress, 0.5 * (index + 1) / len(candidates))
    heapq.heapify(queue)

    while len(selected_nodes) < k:
        if selected_nodes:
            best = _pop_best_reevaluated(queue, evaluate_objective, selected_nodes, objective)
        else:
            best = heapq.heappop(queue)
        selected_nodes.append(best.node)
        objective -= best.negative_gain
        report_progress(progress, 0.5 + 0.5 * len(selected_nodes) / k)
    return selected_nodes


def _pop_best_reevaluated(
    queue: list[_QueueEntry],
    evaluate_objective: Callable[[list[int]], float],
    selected_nodes: list[int],
    objective: float,
) -> _QueueEntry:
    """Recompute the stale gains at the head of `queue` until a fresh gain is the largest, and pop that entry."""
    fresh_entries: list[_QueueEntry] = []
    while queue and len(fresh_entries) < MAX_REEVALUATIONS:
        if fresh_entries and fresh_entries[0] <= queue[0]:
            break
        entry = heapq.heappop(queue)
        negative_gain = objective - evaluate_objective([*selected_nodes, entry.node])
        heapq.heappush(fresh_entries, entry._replace(negative_gain=negative_gain))
    best = heapq.heappop(fresh_entries)
    for entry in fresh_entries:
        heapq.heappush(queue, entry)
    return best
