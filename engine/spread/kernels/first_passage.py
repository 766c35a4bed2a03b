"""The kernel of SI and T-SI: first-passage percolation, exact in continuous time.

Each arc draws the delay until its first successful contact, so a run is Dijkstra's algorithm on random arc lengths.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.links import Arcs
from engine.jit import inline_kernel, kernel, subroutine_kernel
from engine.randomness import derive_stream_key, draw_bits, draw_uniform
from engine.spread.kernels.accumulator import RunAccumulator, record_run
from engine.spread.kernels.heap import NodeHeap, pop_min, sift_up
from engine.spread.kernels.process import (
    CORRECTION_STREAM_OFFSET,
    DELAY_STREAM,
    THINNING_STREAM,
    RunConfig,
    get_source_rows,
)
from engine.spread.kernels.stages import Stages, create_single_stage_end_times
from engine.spread.kernels.topic_match import TopicMatch, compute_contact_probability, fill_topic_probabilities

_NO_TOPICS = TopicMatch(
    interests=np.empty((0, 0)), items=np.empty((1, 0)), gain=0.0, offset=0.0, novelty=0.0, half_life=0.0
)


class ContactProcess(NamedTuple):
    """Poisson contacts along each arc.

    Attributes
    ----------
    indptr, heads
        The arcs in CSR form. Unsigned, so that numba omits the check for a negative index.
    mean_delays
        Shape `(stage_count, arc_count)`: the mean time between contacts.
    min_mean_delays
        The minimum of `mean_delays` over the stages.
    end_times
        The end time of each stage.
    match
        The probability that a contact succeeds. With zero topics, every contact succeeds.
    single_attempt
        Whether a failed contact is final.
    correction_strength
        The factor on the contact rates of nodes with a negative opinion.
    """

    indptr: IntArray
    heads: IntArray
    mean_delays: FloatArray
    min_mean_delays: FloatArray
    end_times: FloatArray
    match: TopicMatch
    single_attempt: bool
    correction_strength: float

    @classmethod
    def from_rates(
        cls, arcs: Arcs, rates: FloatArray, match: TopicMatch = _NO_TOPICS, *, single_attempt: bool = False
    ) -> ContactProcess:
        """Build a single-stage process with one contact rate for each arc."""
        with np.errstate(divide="ignore", over="ignore"):
            mean_delays = 1 / rates
        return cls(
            indptr=arcs.indptr.view(np.uint32),
            heads=arcs.heads.view(np.uint32),
            mean_delays=mean_delays[None],
            min_mean_delays=mean_delays,
            end_times=create_single_stage_end_times(),
            match=match,
            single_attempt=single_attempt,
            correction_strength=1.0,
        )

    @staticmethod
    def from_stages(processes: Sequence[ContactProcess], stages: Stages) -> ContactProcess:
        """Combine single-stage `processes`, one for each of `stages`."""
        mean_delays = stages.mask_closed_arcs([process.min_mean_delays for process in processes], np.inf)
        items = np.concatenate([process.match.items for process in processes])
        return processes[0]._replace(
            mean_delays=mean_delays,
            min_mean_delays=mean_delays.min(axis=0),
            end_times=stages.end_times,
            match=processes[0].match._replace(items=items),
            correction_strength=1.0 if stages.correction_strength is None else stages.correction_strength,
        )

    def run(self, config: RunConfig, first_run: int, accumulator: RunAccumulator) -> None:
        """Simulate a batch of runs. See `Process.run`."""
        n_nodes = len(self.indptr) - 1
        time_limit = math.nextafter(config.max_time, math.inf)
        buffers = _SearchBuffers(
            time_limit=time_limit,
            arrival_times=np.full(n_nodes, time_limit),
            heap=NodeHeap.allocate(n_nodes),
            candidate_arcs=np.empty(n_nodes + 1, np.uint32),
            topic_probabilities=np.empty(self.match.items.shape[1]),
        )
        buffers.arrival_times[config.blocked] = -np.inf
        _simulate_batch(self, config, first_run, accumulator, buffers)


class _SearchBuffers(NamedTuple):
    time_limit: float  # The smallest time after `max_time`.
    # The earliest scheduled infection of each node: `time_limit` if there is none, and -inf if infected or blocked.
    arrival_times: FloatArray
    heap: NodeHeap
    candidate_arcs: IntArray
    topic_probabilities: FloatArray


@kernel
def _simulate_batch(
    process: ContactProcess, config: RunConfig, first_run: int, accumulator: RunAccumulator, buffers: _SearchBuffers
) -> None:
    member_offset = 0
    for batch_index in range(len(accumulator.sizes)):
        size = _simulate_run(process, config, first_run + batch_index, accumulator, buffers)
        record_run(accumulator, batch_index, size, member_offset)
        member_offset += size


@inline_kernel
def _simulate_run(
    process: ContactProcess, config: RunConfig, run_index: int, accumulator: RunAccumulator, buffers: _SearchBuffers
) -> int:
    """Simulate one run, restore `buffers.arrival_times`, and return the run's size."""
    order = accumulator.infection_order
    heap = buffers.heap
    size, heap_size = _schedule_sources(config, run_index, accumulator, buffers)
    expanded_count = 0
    stage = 0
    while size < config.max_infected and (expanded_count < size or heap_size > 0):
        if expanded_count == size:
            order[size] = heap.nodes[0]
            accumulator.infection_times[size] = heap.times[0]
            buffers.arrival_times[heap.nodes[0]] = -np.inf
            pop_min(heap, heap_size)
            heap_size -= 1
            size += 1
        node = order[expanded_count]
        time = accumulator.infection_times[expanded_count]
        expanded_count += 1
        while time >= process.end_times[stage]:
            stage += 1
        heap_size = _relax_arcs(process, config.seed, run_index, accumulator, buffers, heap_size, stage, node, time)
    for rank in range(size):
        buffers.arrival_times[order[rank]] = buffers.time_limit
    for index in range(heap_size):
        buffers.arrival_times[heap.nodes[index]] = buffers.time_limit
    return size


@inline_kernel
def _schedule_sources(
    config: RunConfig, run_index: int, accumulator: RunAccumulator, buffers: _SearchBuffers
) -> tuple[int, int]:
    """Infect the sources of time 0, and push the later ones onto the heap. Return the two counts."""
    size = 0
    heap_size = 0
    start_row, stop_row = get_source_rows(config.source_indptr, run_index)
    for row in range(start_row, stop_row):
        source = np.uint32(config.sources[row])
        time = config.times[row]
        if buffers.arrival_times[source] != buffers.time_limit or time >= buffers.time_limit:
            continue
        accumulator.parents[source] = -1
        accumulator.opinions[source] = config.opinions[row]
        if time == 0:
            accumulator.infection_order[size] = source
            accumulator.infection_times[size] = 0.0
            buffers.arrival_times[source] = -np.inf
            size += 1
        else:
            buffers.arrival_times[source] = time
            sift_up(buffers.heap, np.uint64(heap_size), time, source)
            heap_size += 1
    return size, heap_size


@inline_kernel
def _relax_arcs(
    process: ContactProcess,
    seed: np.uint64,
    run_index: int,
    accumulator: RunAccumulator,
    buffers: _SearchBuffers,
    heap_size: int,
    stage: int,
    node: int,
    time: float,
) -> int:
    """Schedule the infections that `node`, infected at `time`, causes earliest so far. Return the new heap size."""
    arrival_times = buffers.arrival_times
    opinion = accumulator.opinions[node]
    stream_offset = 0 if opinion > 0 else CORRECTION_STREAM_OFFSET
    delay_scale = 1.0 if opinion > 0 else 1 / process.correction_strength
    delay_key = derive_stream_key(seed, run_index, DELAY_STREAM + stream_offset)

    candidate_count = np.uint64(0)
    for arc in range(process.indptr[node], process.indptr[node + np.uint32(1)]):
        # -log(u) >= 1 - u, so this bound rejects most arcs without evaluating the logarithm.
        min_arrival = time + (1.0 - draw_uniform(delay_key, arc)) * process.min_mean_delays[arc] * delay_scale
        buffers.candidate_arcs[candidate_count] = arc
        candidate_count += np.uint64(min_arrival < arrival_times[process.heads[arc]])

    for index in range(candidate_count):
        arc = buffers.candidate_arcs[index]
        head = process.heads[arc]
        unit_delay = -math.log(draw_uniform(delay_key, arc))
        arrival = time + unit_delay * process.mean_delays[stage, arc] * delay_scale
        has_varying_rate = len(buffers.topic_probabilities) > 0 or arrival > process.end_times[stage]
        if has_varying_rate and min(arrival, process.end_times[stage]) < arrival_times[head]:
            thinning_key = draw_bits(derive_stream_key(seed, run_index, THINNING_STREAM + stream_offset), arc)
            arrival = _sample_first_success(
                process,
                buffers.topic_probabilities,
                arrival_times[head],
                stage,
                node,
                arc,
                time,
                unit_delay,
                delay_scale,
                thinning_key,
            )
        if arrival < arrival_times[head]:
            is_unscheduled = arrival_times[head] == buffers.time_limit
            position = np.uint64(heap_size if is_unscheduled else buffers.heap.positions[head])
            sift_up(buffers.heap, position, arrival, head)
            heap_size += is_unscheduled
            arrival_times[head] = arrival
            accumulator.parents[head] = node
            accumulator.opinions[head] = opinion
    return heap_size


@subroutine_kernel  # Inlining this slows the constant-rate path, which never calls it.
def _sample_first_success(
    process: ContactProcess,
    topic_probabilities: FloatArray,
    time_limit: float,
    stage: int,
    node: int,
    arc: int,
    time: float,
    unit_delay: float,
    delay_scale: float,
    thinning_key: np.uint64,
) -> float:
    """Return the time of the first successful contact along `arc`, or inf if it is not before `time_limit`.

    `unit_delay` is an Exp(1) variate. Uses thinning: within a stage the success probability does not increase with
    time, so its value at the previous contact is an upper bound.
    """
    head = process.heads[arc]
    has_topics = len(topic_probabilities) > 0
    upper_bound = 1.0
    if has_topics:
        fill_topic_probabilities(process.match, stage, node, time, topic_probabilities)
        upper_bound = compute_contact_probability(process.match, topic_probabilities, head)
    if process.single_attempt:
        if draw_uniform(thinning_key, 0) >= upper_bound:
            return np.inf
        upper_bound = 1.0
    draw_count = 0
    while True:
        mean_delay = process.mean_delays[stage, arc] * delay_scale
        end_time = process.end_times[stage]
        arrival = time + unit_delay * mean_delay / upper_bound
        if not min(arrival, end_time) < time_limit:
            return np.inf
        crosses_stage = arrival > end_time
        if crosses_stage:
            # Carrying over the residual delay, in place of a new draw, preserves common random numbers.
            unit_delay -= (end_time - time) * upper_bound / mean_delay
            arrival = end_time
            stage += 1
        time = arrival
        probability = 1.0
        if has_topics and not process.single_attempt:
            fill_topic_probabilities(process.match, stage, node, time, topic_probabilities)
            probability = compute_contact_probability(process.match, topic_probabilities, head)
        if not crosses_stage:
            if draw_uniform(thinning_key, draw_count) * upper_bound < probability:
                return time
            unit_delay = -math.log(draw_uniform(thinning_key, draw_count + 1))
            draw_count += 2
        upper_bound = probability
