"""IC: the independent cascade model (Garg, King and Lyu 2012, section 2)."""

from engine.opinion.paper_models import INDEPENDENT_SPEC, PaperModel
from engine.spread.models.base import Model
from engine.spread.models.independent_cascade import IndependentCascade
from engine.spread.parameter_arrays import LearnedValues


class Ic(PaperModel):
    """Learns one activation probability per arc. Equivalent to IA with every rating treated as positive."""

    key = "ic"
    title = "IC"
    summary = "Each friend who rated an item activates a person independently, whatever their opinion."
    display_order = 30
    spec = INDEPENDENT_SPEC._replace(signed=False)

    def build_model(
        self, positive: LearnedValues, negative: LearnedValues, thresholds: LearnedValues, quality: float
    ) -> Model:
        return IndependentCascade(p=positive)
