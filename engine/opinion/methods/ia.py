"""IA: the independent activation model (Garg, King and Lyu 2012, section 2)."""

from engine.opinion.paper_models import INDEPENDENT_SPEC, PaperModel
from engine.spread.models.base import Model
from engine.spread.models.independent_activation import IndependentActivation
from engine.spread.parameter_arrays import LearnedValues


class Ia(PaperModel):
    """Learns a positive and a negative influence probability per arc. The two polarities act independently."""

    key = "ia"
    title = "IA"
    summary = IndependentActivation.summary
    display_order = 50
    spec = INDEPENDENT_SPEC

    def build_model(
        self, positive: LearnedValues, negative: LearnedValues, thresholds: LearnedValues, quality: float
    ) -> Model:
        return IndependentActivation(p_positive=positive, p_negative=negative, quality=quality)
