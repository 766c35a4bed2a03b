"""LT-PS, and the fitting procedure that it shares with IC, LT, IA and WP.

See Garg, King and Lyu, "Information Propagation in Social Rating Networks", CIKM 2012, sections 2 and 3.
"""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from engine.arrays import FloatArray, freeze_arrays
from engine.data.network import Network
from engine.opinion.base import OpinionMethod, OpinionPredictor
from engine.opinion.candidates import Scorer
from engine.opinion.context import FitContext
from engine.opinion.exposures import Exposures
from engine.opinion.history import RatingHistory
from engine.opinion.optimization.likelihood import LikelihoodSpec, has_discrete_steps, maximize_likelihood
from engine.opinion.optimization.loss import RULE_INDEPENDENT, RULE_THRESHOLD, SLOPE, compute_influence_probabilities
from engine.opinion.optimization.parameter_vector import PooledParameters, compute_offsets, unpack_parameters
from engine.parameters import parameter
from engine.spread.models.base import Model
from engine.spread.models.polarity_threshold import PolarityThreshold
from engine.spread.parameter_arrays import LearnedValues

_PENALTY_GRID = (30.0, 300.0, 3000.0)
_DEFAULT_PENALTY = 300.0

THRESHOLD_SPEC = LikelihoodSpec(
    rule=RULE_THRESHOLD,
    signed=True,
    initial=PooledParameters(positive=0.05, negative=0.02, threshold=0.25),
    # The gradient vanishes where the net weight is 0, so a positive weight of exactly 0 could never increase.
    lower_bounds=PooledParameters(positive=1e-4, negative=0.0, threshold=0.0),
    upper_bound=1.0,
)
INDEPENDENT_SPEC = LikelihoodSpec(
    rule=RULE_INDEPENDENT,
    signed=True,
    initial=PooledParameters(positive=0.01, negative=0.01, threshold=0.0),
    # Positive lower bounds keep the denominator of WP's weight fraction above 0.
    lower_bounds=PooledParameters(positive=1e-6, negative=1e-6, threshold=0.0),
    upper_bound=7.0,  # -log(1 - p) at p = 0.999
)


@dataclass(frozen=True, eq=False)
class PaperModel(OpinionMethod):
    """A spread model whose arc and node parameters are fitted by penalized maximum likelihood. See `LtPs`."""

    spec: ClassVar[LikelihoodSpec]
    supports_simulation = True

    penalty: float | str = parameter(
        "auto",
        "Regularization strength",
        "The L2 penalty (λ) on each link's and node's parameters. 'auto' selects it by holdout validation.",
        low=0,
        low_exclusive=True,
        choices=("auto",),
        advanced=True,
    )
    shrink_to: str = parameter(
        "mean",
        "Shrinkage target",
        "Whether the penalty pulls parameters toward the pooled fit of all nodes, or toward zero as published.",
        choices=("mean", "zero"),
        advanced=True,
    )
    likelihood: str = parameter(
        "auto",
        "Likelihood",
        "The paper's, or the simulator's for discrete-time cascades. 'auto' detects which from the rating times.",
        choices=("auto", "paper", "steps"),
        advanced=True,
    )

    @abstractmethod
    def build_model(
        self, positive: LearnedValues, negative: LearnedValues, thresholds: LearnedValues, quality: float
    ) -> Model:
        """Return the spread model with the given arc weights or probabilities, and node thresholds."""

    @property
    def requires_tuning(self) -> bool:
        return self.penalty == "auto"

    def resolve_defaults(self) -> PaperModel:
        return replace(self, penalty=_DEFAULT_PENALTY) if self.requires_tuning else self

    def fit(self, history: RatingHistory, context: FitContext) -> list[ArcWeightPredictor]:
        penalties = _PENALTY_GRID if self.requires_tuning else (float(self.penalty),)
        stepwise = has_discrete_steps(history) if self.likelihood == "auto" else self.likelihood == "steps"
        solutions, background_rate = maximize_likelihood(
            self.spec, history, penalties, context, shrink_to_mean=self.shrink_to == "mean", stepwise=stepwise
        )
        freeze_arrays(*solutions)
        method = replace(self, likelihood="steps" if stepwise else "paper")
        return [
            ArcWeightPredictor(replace(method, penalty=penalty), history.network, parameters, background_rate)
            for penalty, parameters in zip(penalties, solutions, strict=True)
        ]


@dataclass(frozen=True, eq=False)
class ArcWeightPredictor(OpinionPredictor):
    """A fitted `PaperModel`: its parameter vector, and the probability of a rating without any exposure."""

    method: PaperModel
    network: Network
    parameters: FloatArray
    background_rate: float

    def build_scorer(self, history: RatingHistory, cutoff_time: float) -> Scorer:
        spec = self.method.spec

        def score_exposures(exposures: Exposures, block: range) -> FloatArray:
            offsets = compute_offsets(self.network, block)
            influence = compute_influence_probabilities(
                spec.rule, spec.prepare_exposures(exposures), offsets, self.parameters
            )
            return self.background_rate + (1 - self.background_rate) * influence

        return score_exposures

    def build_model(self, quality: float) -> Model:
        values = self.parameters if self.method.spec.rule == RULE_THRESHOLD else -np.expm1(-self.parameters)
        positive, negative, thresholds = (
            LearnedValues(self.network.fingerprint, array) for array in unpack_parameters(self.network, values)
        )
        return self.method.build_model(positive, negative, thresholds, quality)


class LtPs(PaperModel):
    """The polarity-sensitive linear threshold model (LT-PS), as a `method` for `fit_influence`.

    It learns a positive and a negative weight for each arc, and a threshold for each node.

    Parameters
    ----------
    penalty : float or "auto", default "auto"
        The L2 regularization strength. "auto" selects 30, 300 or 3,000 by holdout validation.
    shrink_to : {"mean", "zero"}, default "mean"
        The center of the penalty: the pooled fit of all nodes, or zero as in the paper.
    likelihood : {"auto", "paper", "steps"}, default "auto"
        The paper's likelihood, or the simulator's for discrete-time cascades. "auto" detects which from the times.

    Examples
    --------
    >>> LtPs(penalty=100, shrink_to="zero").requires_tuning
    False
    """

    key = "lt_ps"
    title = "LT-PS"
    summary = "People rate an item when their friends' positive ratings outweigh the negative ones by a threshold."
    display_order = 70
    spec = THRESHOLD_SPEC

    def build_model(
        self, positive: LearnedValues, negative: LearnedValues, thresholds: LearnedValues, quality: float
    ) -> Model:
        return PolarityThreshold(
            quality=quality, slope=SLOPE, w_positive=positive, w_negative=negative, threshold=thresholds
        )
