"""The two MCMC updates of the ages. A node's age is the time since its infection; the sources share the maximum."""

import math
from typing import NamedTuple

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.jit import inline_kernel, kernel
from engine.randomness import draw_uniform
from engine.source.algorithms.chain_state import ChainState
from engine.source.components import MIN_RATE

_OVERRELAXATION_JITTER = 0.15
_MAX_EXPONENT = 100
_MAX_DENSITY = 1e150


class _Segments(NamedTuple):
    """Buffers for one node's conditional age density, which is exponential between the ages of its neighbors.

    Segment i ends at the age of the i-th youngest infected neighbor. The last segment ends at the sources' age.
    """

    entries: IntArray  # the adjacency entry of that neighbor
    end_ages: FloatArray
    incoming_rates: FloatArray  # the node's rate from older nodes, if its age is in the segment
    cumulative_masses: FloatArray  # the unnormalized distribution function at the end of the segment


@kernel
def draw_ages(state: ChainState, level: int, key: np.uint64, counter: int) -> None:
    """Draw all ages given the order. Waiting time k is exponential in the total rate out of the first k nodes."""
    order = state.order
    ranks = state.ranks
    waiting_times = state.value_buffers[0]
    size = state.level_sizes[level]
    for rank in range(size):
        ranks[order[rank]] = rank
    boundary_rate = 0.0
    internal_rate = 0.0
    for rank in range(size):
        node = order[rank]
        incoming_rate = 0.0
        outgoing_rate = 0.0
        for index in range(state.indptr[node], state.level_entry_stops[level, node]):
            entry = state.entries[index]
            is_later = ranks[state.neighbors[entry]] > rank
            # Branchless, because `is_later` is unpredictable.
            outgoing_rate += state.out_rates[entry] * is_later
            incoming_rate += state.in_rates[entry] * (not is_later)
        state.incoming_rates[node] = incoming_rate + state.external_rate
        internal_rate = max(internal_rate + outgoing_rate - incoming_rate, 0.0)
        boundary_rate += state.level_boundary_rates[level, node]
        total_rate = max(boundary_rate + internal_rate, MIN_RATE)
        waiting_times[rank] = -math.log(draw_uniform(key, counter + rank)) / total_rate
    age = 0.0
    for rank in range(size - 1, -1, -1):
        if rank >= state.source_count - 1:
            age += max(waiting_times[rank], age * 1e-15)  # strictly increasing despite rounding
        state.ages[order[rank]] = age


@kernel
def sweep_ages(state: ChainState, level: int, key: np.uint64, counter: int) -> None:
    """Redraw the age of each non-source node from its conditional distribution, and sort the order to match.

    The update is overrelaxed: an age at quantile q moves to about quantile 1 - q, which speeds up mixing.
    """
    segments = _Segments(state.index_buffer, state.value_buffers[0], state.value_buffers[1], state.value_buffers[2])
    size = state.level_sizes[level] if level else len(state.ages)
    source_age = state.ages[state.order[0]]
    for index in range(size):
        node = state.level_nodes[level, index]
        age = state.ages[node]
        if age == source_age:
            continue
        bounds = _compute_age_bounds(state, node, size, source_age)
        degree, boundary_rate = _detach_node(state, segments, level, node, source_age)
        uninfected_mass, mass_below, total_mass = _integrate_density(
            state,
            segments,
            degree,
            boundary_rate,
            bounds,
            age,
            state.latent_weights[node] if level == 0 else 0.0,
            draw_uniform(key, counter + 2 * index),
        )
        target_mass = total_mass * _reflect_quantile(
            mass_below / total_mass, draw_uniform(key, counter + 2 * index + 1)
        )
        if target_mass < uninfected_mass:
            age = 0.0
        elif target_mass < total_mass:
            age = _invert_distribution(state, segments, boundary_rate, bounds, age, uninfected_mass, target_mass)
        _attach_node(state, segments, degree, node, age)
    _sort_by_age(state, level, size)


@inline_kernel
def _compute_age_bounds(state: ChainState, node: int, size: int, source_age: float) -> tuple[float, float]:
    """Return the minimum and maximum age of `node` that keep the order of the known times."""
    min_age = 0.0
    max_age = source_age
    time_rank = state.time_ranks[node]
    if time_rank >= 0:
        for index in range(state.timed_indptr[time_rank], state.timed_indptr[time_rank + 1]):
            max_age = min(max_age, state.ages[state.timed_nodes[index]])
        for index in range(state.timed_indptr[time_rank + 2], state.timed_indptr[time_rank + 3]):
            if state.ranks[state.timed_nodes[index]] < size:
                min_age = max(min_age, state.ages[state.timed_nodes[index]])
    return min_age, max_age


@inline_kernel
def _detach_node(state: ChainState, segments: _Segments, level: int, node: int, source_age: float) -> tuple[int, float]:
    """Subtract the rates of `node` from its neighbors' incoming rates, and build its segments by insertion sort.

    Returns the number of infected neighbors, and the total rate from `node` to uninfected nodes.
    """
    age = state.ages[node]
    degree = 0
    boundary_rate = state.level_boundary_rates[level, node]
    for index in range(state.indptr[node], state.level_entry_stops[level, node]):
        entry = state.entries[index]
        neighbor = state.neighbors[entry]
        neighbor_age = state.ages[neighbor]
        if neighbor_age == 0:
            boundary_rate += state.out_rates[entry]
            continue
        remaining_rate = state.incoming_rates[neighbor] - state.out_rates[entry] * (neighbor_age < age)
        state.incoming_rates[neighbor] = max(remaining_rate, state.external_rate)
        position = degree
        while position and segments.end_ages[position - 1] > neighbor_age:
            segments.end_ages[position] = segments.end_ages[position - 1]
            segments.entries[position] = segments.entries[position - 1]
            position -= 1
        segments.end_ages[position] = neighbor_age
        segments.entries[position] = entry
        degree += 1
    segments.end_ages[degree] = source_age
    segments.incoming_rates[degree] = state.external_rate
    for segment in range(degree - 1, -1, -1):
        in_rate = state.in_rates[segments.entries[segment]]
        segments.incoming_rates[segment] = segments.incoming_rates[segment + 1] + in_rate
    return degree, boundary_rate


@inline_kernel
def _integrate_density(
    state: ChainState,
    segments: _Segments,
    degree: int,
    boundary_rate: float,
    bounds: tuple[float, float],
    age: float,
    uninfected_mass: float,
    uniform: float,
) -> tuple[float, float, float]:
    """Fill `segments.cumulative_masses`, and return the mass at age 0, the mass below `age` and the total mass.

    All masses share one arbitrary scale. For an uninfected node, `uniform` selects a point within the mass at age 0.
    """
    min_age, max_age = bounds
    total_mass = uninfected_mass
    mass_below = uninfected_mass * uniform
    low = min_age
    density = 1.0
    outgoing_rate = boundary_rate
    for segment in range(degree + 1):
        high = min(max(segments.end_ages[segment], min_age), max_age)
        incoming_rate = segments.incoming_rates[segment]
        slope = incoming_rate - outgoing_rate
        excess = max(slope * (high - low) - _MAX_EXPONENT, 0.0)
        if excess > 0 or density > _MAX_DENSITY:
            # Rescale to prevent overflow. The mass at lower ages is then negligible.
            scale = math.exp(-excess) / density
            uninfected_mass *= scale
            mass_below *= scale
            total_mass *= scale
            density = 1.0
            for earlier_segment in range(segment):
                segments.cumulative_masses[earlier_segment] *= scale
            if excess > 0:
                low = high - _MAX_EXPONENT / slope
        if low < age <= high:
            mass_below = total_mass + density * incoming_rate * _integrate_exponential(slope, age - low)[0]
        area, growth = _integrate_exponential(slope, high - low)
        total_mass += density * incoming_rate * area
        segments.cumulative_masses[segment] = total_mass
        if high == max_age:
            break
        # Above this age, the node is older than the segment's neighbor and adds to that neighbor's incoming rate.
        entry = segments.entries[segment]
        low = high
        outgoing_rate += state.out_rates[entry]
        density *= growth
        density *= 1 + state.out_rates[entry] / state.incoming_rates[state.neighbors[entry]]
    return uninfected_mass, mass_below, total_mass


@inline_kernel
def _integrate_exponential(slope: float, width: float) -> tuple[float, float]:
    """Return the integral of exp(slope · x) from 0 to `width`, and exp(slope · width)."""
    x = slope * width
    if abs(x) < 0.1:  # the common case; the relative error of the Taylor series is below 2e-9
        mean = 1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720)))))
        return width * mean, 1 + x * mean
    growth = math.exp(x)
    return (growth - 1) / slope, growth


@inline_kernel
def _reflect_quantile(quantile: float, uniform: float) -> float:
    """Return 1 - `quantile` plus jitter from the draw `uniform`, reflected at the ends of [0, 1]."""
    shifted = abs(1 - quantile + _OVERRELAXATION_JITTER * (2 * uniform - 1))
    return 1 - abs(1 - shifted)


@inline_kernel
def _invert_distribution(
    state: ChainState,
    segments: _Segments,
    boundary_rate: float,
    bounds: tuple[float, float],
    current_age: float,
    uninfected_mass: float,
    target_mass: float,
) -> float:
    """Return the age at which the cumulative mass is `target_mass`, or `current_age` if rounding would cause a tie."""
    min_age, max_age = bounds
    segment = 0
    low = min_age
    outgoing_rate = boundary_rate
    start_mass = uninfected_mass
    while segments.cumulative_masses[segment] <= target_mass:
        low = max(segments.end_ages[segment], min_age)
        outgoing_rate += state.out_rates[segments.entries[segment]]
        start_mass = segments.cumulative_masses[segment]
        segment += 1
    high = min(segments.end_ages[segment], max_age)
    slope = segments.incoming_rates[segment] - outgoing_rate
    fraction = (target_mass - start_mass) / (segments.cumulative_masses[segment] - start_mass)
    # The offset is measured from the end with the higher density, so that the exponential cannot overflow.
    decay_rate = max(abs(slope), 1e-100)
    fraction_from_peak = 1 - fraction if slope > 0 else fraction
    offset = -math.log1p(fraction_from_peak * math.expm1(-decay_rate * (high - low))) / decay_rate
    age = high - offset if slope > 0 else low + offset
    return age if low < age < high else current_age


@inline_kernel
def _attach_node(state: ChainState, segments: _Segments, degree: int, node: int, age: float) -> None:
    """Set the age of `node`, and restore the incoming rates of it and its neighbors."""
    state.ages[node] = age
    state.incoming_rates[node] = state.external_rate
    for segment in range(degree):
        entry = segments.entries[segment]
        if segments.end_ages[segment] < age:
            state.incoming_rates[state.neighbors[entry]] += state.out_rates[entry]
        else:
            state.incoming_rates[node] += state.in_rates[entry]


@inline_kernel
def _sort_by_age(state: ChainState, level: int, size: int) -> None:
    """Sort the first `size` nodes of the order by descending age, and update the ranks and the level's size."""
    keys = state.value_buffers[0]
    infected_count = 0
    for rank in range(size):
        keys[rank] = -state.ages[state.order[rank]]
        infected_count += keys[rank] < 0
    _shell_sort(keys, state.order, size)
    for rank in range(size):
        state.ranks[state.order[rank]] = rank
    state.level_sizes[level] = infected_count


@kernel
def _shell_sort(keys: FloatArray, values: IntArray, count: int) -> None:
    """Sort the first `count` pairs by key, in place. Most inputs are short, and `argsort` would allocate."""
    gap = 1
    while gap < count // 9:
        gap = 3 * gap + 1
    while gap:
        for index in range(gap, count):
            key = keys[index]
            value = values[index]
            position = index
            while position >= gap and keys[position - gap] > key:
                keys[position] = keys[position - gap]
                values[position] = values[position - gap]
                position -= gap
            keys[position] = key
            values[position] = value
        gap //= 3
