"""Base classes of the opinion methods and of the predictors that they fit."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from engine.arrays import FloatArray
from engine.errors import InputError, ParameterName
from engine.opinion.candidates import Candidates, Scorer
from engine.opinion.context import FitContext
from engine.opinion.history import RatingHistory
from engine.parameters import Parameterized
from engine.spread.models.base import Model


class OpinionMethod(Parameterized, ABC):
    """A method that learns to predict ratings. An instance holds only hyperparameters.

    Attributes
    ----------
    key : str
        The value of `method=` that selects the method. Project files store it.
    requires_cutoff_time : bool
        Whether the method forecasts from a point in time, which excludes it from the "paper" protocol.
    uses_neighbors : bool
        Whether the ratings of a node's in-neighbors affect its score.
    models_item_activity : bool
        Whether scores already reflect an item's rating counts, so that calibration omits those features.
    supports_simulation : bool
        Whether the fit converts to a spread model.
    fallback_key : str or None
        The key of a method that needs fewer ratings. The dashboard uses it when this one cannot be fitted.
    """

    requires_cutoff_time: ClassVar[bool] = False
    uses_neighbors: ClassVar[bool] = True
    models_item_activity: ClassVar[bool] = False
    supports_simulation: ClassVar[bool] = False
    fallback_key: ClassVar[str | None] = None

    @abstractmethod
    def fit(self, history: RatingHistory, context: FitContext) -> Sequence[OpinionPredictor]:
        """Return one predictor for each hyperparameter value that holdout validation should try."""

    @property
    def requires_tuning(self) -> bool:
        """Whether `fit` returns several predictors to select from."""
        return False

    def resolve_defaults(self) -> OpinionMethod:
        """Return the method with the hyperparameters to use when there are too few ratings to tune them."""
        return self


@dataclass(frozen=True, eq=False)
class OpinionPredictor(ABC):
    """The learned state of `method`, whose hyperparameters are all resolved."""

    method: OpinionMethod

    @abstractmethod
    def build_scorer(self, history: RatingHistory, cutoff_time: float) -> Scorer:
        """Return the scoring function at `cutoff_time`. `history` needs only the ratings of the items to score."""

    def predict_polarity(self, candidates: Candidates, quality: FloatArray) -> FloatArray:
        """Return the probability that each candidate's rating is positive, given the `quality` of its item."""
        return quality

    def build_model(self, quality: float) -> Model:
        """Return the spread model with the learned parameters."""
        raise InputError(
            f"{self.method.title} is not a spread model, so it cannot be simulated. Fit a ",
            ParameterName("method"),
            " that is one, such as lt_ps.",
            code="simulation_not_supported",
        )
