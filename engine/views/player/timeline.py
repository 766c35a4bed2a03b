"""The division of a cascade into playback frames."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.cascade import Cascade, InhibitionIntervals

MAX_FRAMES = 1_000


@dataclass(frozen=True, eq=False)
class Timeline:
    """The frames of a cascade.

    Attributes
    ----------
    times : ndarray of shape (frame_count,)
        The cascade's time at each frame.
    playback_positions : ndarray of shape (frame_count,)
        The fraction of the playback that has elapsed at each frame.
    positive_counts, negative_counts, inhibited_counts : ndarray of shape (frame_count,)
        The exact number of nodes in each state.
    inhibition_intervals : InhibitionIntervals
        The cascade's intervals, each truncated at the infection of its node.
    is_complete : bool
        Whether every distinct event time has a frame.
    """

    times: FloatArray
    playback_positions: FloatArray
    positive_counts: IntArray
    negative_counts: IntArray
    inhibited_counts: IntArray
    inhibition_intervals: InhibitionIntervals
    is_complete: bool

    @property
    def infected_counts(self) -> IntArray:
        return self.positive_counts + self.negative_counts

    def get_frame_indices(self, times: FloatArray) -> IntArray:
        """Return the first frame at or after each of `times`, or the frame count if there is none."""
        return np.searchsorted(self.times, times)


def build_timeline(cascade: Cascade, max_frames: int = MAX_FRAMES) -> Timeline:
    """Give each distinct event time a frame. Above `max_frames`, sample frames evenly by playback position."""
    intervals = _truncate_intervals(cascade)
    event_times = np.concatenate([cascade.times, intervals.start_times, intervals.end_times])
    frame_times = np.unique(event_times[np.isfinite(event_times)])
    positions = _compute_playback_positions(frame_times, cascade.discrete_time)
    is_complete = len(frame_times) <= max_frames
    if not is_complete:
        sampled_frames = np.unique(np.searchsorted(positions, np.linspace(0, 1, max_frames)))
        frame_times = frame_times[sampled_frames]
        positions = positions[sampled_frames]

    def count_by_frame(times: FloatArray) -> IntArray:
        return np.searchsorted(np.sort(times), frame_times, side="right")

    negative_counts = count_by_frame(cascade.times[cascade.opinions < 0])
    return Timeline(
        times=frame_times,
        playback_positions=positions,
        positive_counts=count_by_frame(cascade.times) - negative_counts,
        negative_counts=negative_counts,
        inhibited_counts=count_by_frame(intervals.start_times) - count_by_frame(intervals.end_times),
        inhibition_intervals=intervals,
        is_complete=is_complete,
    )


def _truncate_intervals(cascade: Cascade) -> InhibitionIntervals:
    nodes, start_times, end_times = cascade.inhibition_intervals
    infection_times = np.full(cascade.network.n_nodes, np.inf)
    infection_times[cascade.nodes] = cascade.times
    end_times = np.minimum(end_times, infection_times[nodes])
    is_nonempty = start_times < end_times
    return InhibitionIntervals(nodes[is_nonempty], start_times[is_nonempty], end_times[is_nonempty])


def _compute_playback_positions(times: FloatArray, discrete_time: bool) -> FloatArray:
    """Map `times` to increasing positions in [0, 1].

    Discrete steps are evenly spaced. In continuous time, a linear map would spend most of the playback on a few late
    events, so the position is a weighted mean of the frame's rank, the logarithm of its rank, and its time.
    """
    if len(times) < 2:
        return np.zeros(len(times))
    ranks = np.linspace(0, 1, len(times))
    if discrete_time:
        return ranks
    log_ranks = np.log1p(np.arange(len(times)) / 3)
    positions = 0.55 * ranks + 0.3 * log_ranks / log_ranks[-1] + 0.15 * (times - times[0]) / (times[-1] - times[0])
    return positions / positions[-1]
