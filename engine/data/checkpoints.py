"""Models fitted on the first events of a history, so that no answer depends on data from after its moment."""

import threading
from collections.abc import Callable

import numpy as np

from engine.progress import Progress

_GROWTH_DIVISOR = 4  # each checkpoint exceeds the previous one by a quarter


def get_checkpoint(event_count: int, growth_divisor: int = _GROWTH_DIVISOR) -> int:
    """Return the largest term, at most `event_count`, of a fixed sequence that grows by 1 / `growth_divisor` a term.

    >>> [get_checkpoint(count) for count in (0, 7, 1_000, 1_200)]
    [0, 7, 891, 1113]
    """
    checkpoint = 0
    while (following := checkpoint + max(checkpoint // growth_divisor, 1)) <= event_count:
        checkpoint = following
    return checkpoint


class CheckpointCache[Model]:
    """Fits a model for each checkpoint on demand. Questions about nearby moments share one model.

    Parameters
    ----------
    fit_model : callable
        `fit_model(event_count, generator, progress)` returns a model that has read only the first `event_count` events.
    seed : int
        Seeds each checkpoint's generator, together with the checkpoint.
    select_checkpoint : callable, optional
        Maps an event count to a checkpoint that does not exceed it.

    Attributes
    ----------
    models : dict
        The fitted models, by event count.
    """

    def __init__(
        self,
        fit_model: Callable[[int, np.random.Generator, Progress], Model],
        seed: int,
        select_checkpoint: Callable[[int], int] = get_checkpoint,
    ) -> None:
        self.models: dict[int, Model] = {}
        self._fit_model = fit_model
        self._seed = seed
        self._select_checkpoint = select_checkpoint
        self._lock = threading.Lock()

    def get_model(self, event_count: int, progress: Progress = None) -> Model:
        """Return the model for a moment that `event_count` events precede."""
        checkpoint = self._select_checkpoint(event_count)
        if checkpoint not in self.models:
            with self._lock:
                if checkpoint not in self.models:
                    generator = np.random.default_rng([self._seed, checkpoint])
                    self.models[checkpoint] = self._fit_model(checkpoint, generator, progress)
        return self.models[checkpoint]
