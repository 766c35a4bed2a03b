"""The execution options that every step of a fit receives."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from engine.progress import Progress, scale_progress


class FitContext(NamedTuple):
    """The forecast horizon, random seed, thread count and progress callback of a fit."""

    horizon: float = np.inf
    seed: np.uint64 = np.uint64(0)
    workers: int | None = 1
    progress: Progress = None

    def scale_progress(self, start: float, end: float) -> FitContext:
        """Return the context of a step that covers the interval [`start`, `end`] of the total progress."""
        return self._replace(progress=scale_progress(self.progress, start, end))
