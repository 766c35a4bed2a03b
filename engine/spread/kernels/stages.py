"""Piecewise-constant parameters, for runs with timed interventions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import BoolArray, FloatArray


class Stages(NamedTuple):
    """A partition of time into stages.

    Attributes
    ----------
    end_times
        Stage `i` covers the interval `(end_times[i - 1], end_times[i]]`. The last entry is infinite.
    open_arcs
        Shape `(stage_count, arc_count)`: whether the arc can transmit in the stage.
    correction_strength
        The strength of the correction that negative sources start, as a multiple of the rumor's. None without one.
    """

    end_times: FloatArray
    open_arcs: BoolArray
    correction_strength: float | None

    def mask_closed_arcs(self, arc_values: Sequence[FloatArray], fill_value: float = 0.0) -> FloatArray:
        """Stack one row of `arc_values` for each stage, with `fill_value` on the closed arcs."""
        return np.where(self.open_arcs, arc_values, fill_value)


def create_single_stage_end_times() -> FloatArray:
    """Return the `end_times` of a run without timed interventions."""
    return np.array([np.inf])
