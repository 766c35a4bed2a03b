"""The result of `LearnedLocator.locate`."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.errors import InputError, ParameterName
from engine.formatting import quote_text
from engine.source.estimate import DEFAULT_LEVEL, SourceEstimate
from engine.source.learned.conformal import compute_conformity, compute_threshold
from engine.source.learned.contributions import Contribution, EvidenceKind
from engine.source.learned.model import LocatorRecord


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LearnedEstimate(SourceEstimate):
    """A `SourceEstimate` from `LearnedLocator.locate`. It ranks the `unknown` ids too.

    Its `credible_set` is conformal: it is as long as it had to be to hold the first adopter in the fraction `level`
    of the latest held-out cascades, whatever its total probability.

    Attributes
    ----------
    record : LocatorRecord or None
        The held-out accuracy of the model that answered. None if too little history precedes `before`.
    before : float
        The moment at which the history was cut. Infinite if all of it was used.
    cascade : str or None
        The name of the history's cascade that the snapshot matches.
    """

    record: LocatorRecord | None
    before: float
    cascade: str | None
    _allowed_count: int  # the suspects, which come first in `ranking`
    _calibration_scores: FloatArray
    _contributions: dict[EvidenceKind, FloatArray]  # a row of log odds, count and total for each id in `ranking`

    def explain(self, node: object) -> tuple[Contribution, ...]:
        """Return the evidence on the id `node`, the most favorable first.

        Returns
        -------
        tuple of Contribution
            The sums of `log_odds` of two candidates differ by the log of the ratio of their probabilities.
        """
        if str(node) not in self._ranking:
            raise InputError(
                ParameterName("node"), f" must be an infected id; got {quote_text(node)}.", code="unknown_node"
            )
        row = self._ranking.index(str(node))
        contributions = [
            Contribution(kind, float(values[row, 0]), round(values[row, 1]), round(values[row, 2]))
            for kind, values in self._contributions.items()
        ]
        return tuple(sorted(contributions, key=lambda contribution: -contribution.log_odds))

    def credible_set(self, level: float = DEFAULT_LEVEL) -> list[str]:
        """Return the conformal set at `level`, which is in the interval (0, 1]. It is a prefix of `ranking`."""
        super().credible_set(level)  # validates `level`
        conformity = compute_conformity(np.asarray(self.probability)[: self._allowed_count])
        return self.ranking[: (conformity >= compute_threshold(self._calibration_scores, level)).sum()]
