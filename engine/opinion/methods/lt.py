"""LT: the linear threshold model (Garg, King and Lyu 2012, section 2)."""

from engine.opinion.optimization.loss import SLOPE
from engine.opinion.paper_models import THRESHOLD_SPEC, PaperModel
from engine.spread.models.base import Model
from engine.spread.models.linear_threshold import LinearThreshold
from engine.spread.parameter_arrays import LearnedValues


class Lt(PaperModel):
    """Learns arc weights and node thresholds. Equivalent to LT-PS with every rating treated as positive."""

    key = "lt"
    title = "LT"
    summary = "People rate an item when enough of their friends have, whatever their opinions."
    display_order = 40
    spec = THRESHOLD_SPEC._replace(signed=False)

    def build_model(
        self, positive: LearnedValues, negative: LearnedValues, thresholds: LearnedValues, quality: float
    ) -> Model:
        return LinearThreshold(weights=positive, threshold=thresholds, slope=SLOPE)
