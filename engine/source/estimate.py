"""The result of `locate`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.arrays import FloatArray
from engine.errors import InputError, ParameterName
from engine.formatting import format_count, quote_text
from engine.parameters import Parameter

DEFAULT_LEVEL = 0.9
_LEVEL = Parameter("Level", "The probability that the set contains the source.", low=0, high=1, low_exclusive=True)


class EstimateNote(NamedTuple):
    """A caveat on an estimate: a stable code for programs, and a sentence for users."""

    code: str
    text: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SourceEstimate:
    """A ranking of the possible sources of a snapshot, as returned by `locate`.

    Attributes
    ----------
    method : str
        The key of the locator.
    spread : str
        The assumed spreading model.
    assumption : str
        The model and the other conditions of the estimate, as a sentence.
    notes : tuple of str
        Caveats on the snapshot or the sampling.
    note_codes : tuple of str
        A stable code for each of `notes`.
    informative : bool
        False if the snapshot favors no node. The top of `ranking` is then arbitrary.
    predetermined : bool
        True if the suspects or the known times alone leave no more candidates than sources.
    n_sources : int
        The assumed number of sources.
    earliest : tuple of str
        The ids with the earliest known time.
    unknown : tuple of str
        The infected ids that are not in the network.
    """

    method: str
    _ranking: tuple[str, ...]
    _probabilities: FloatArray | None
    spread: str
    assumption: str
    notes: tuple[str, ...]
    note_codes: tuple[str, ...]
    informative: bool
    predetermined: bool
    n_sources: int
    earliest: tuple[str, ...]
    unknown: tuple[str, ...]

    def __repr__(self) -> str:
        result = f"{quote_text(self._ranking[0])} first" if self.informative else "no evidence for any"
        return f"<SourceEstimate by {self.method}: {result} of {format_count(len(self._ranking), 'node')}>"

    @property
    def ranking(self) -> list[str]:
        """The node ids, most likely source first."""
        return list(self._ranking)

    @property
    def sources(self) -> list[str]:
        """The top `n_sources` ids, or an empty list if the estimate is not `informative`."""
        return list(self._ranking[: self.n_sources]) if self.informative else []

    @property
    def gives_probabilities(self) -> bool:
        """Whether `probability` and `credible_set` are available."""
        return self._probabilities is not None

    @property
    def probability(self) -> pd.Series[float]:
        """The probability that each node is a source, by id, in descending order. Sums to `n_sources`."""
        if self._probabilities is None:
            raise InputError(
                f"{self.method} ranks nodes but gives no probabilities. Use the default ",
                ParameterName("method"),
                ".",
                code="no_probabilities",
            )
        index = pd.Index(self._ranking, dtype=object, name="node")
        return pd.Series(self._probabilities, index=index, name="probability", copy=True)

    def credible_set(self, level: float = DEFAULT_LEVEL) -> list[str]:
        """Return the shortest prefix of `ranking` that holds the fraction `level` of the total probability.

        Parameters
        ----------
        level : float, default 0.9
            In the interval (0, 1].

        Returns
        -------
        list of str
        """
        _LEVEL.validate("level", level)
        return self.ranking[: compute_set_size(np.asarray(self.probability), level)]


def compute_set_size(probabilities: FloatArray, level: float) -> int:
    """Return the length of the shortest prefix of `probabilities` that reaches the fraction `level` of their sum."""
    cumulative = probabilities.cumsum()
    # The tolerance keeps rounding error from adding a node to a set that reaches `level` exactly.
    return int(np.searchsorted(cumulative, level * cumulative[-1] * (1 - 1e-12))) + 1
