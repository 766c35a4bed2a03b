"""WP: the weight proportional model (Garg, King and Lyu 2012, section 2)."""

from engine.opinion.optimization.loss import RULE_PROPORTIONAL
from engine.opinion.paper_models import INDEPENDENT_SPEC, PaperModel
from engine.spread.models.base import Model
from engine.spread.models.weight_proportional import WeightProportional
from engine.spread.parameter_arrays import LearnedValues


class Wp(PaperModel):
    """Learns a positive and a negative influence probability per arc. Their sums set the odds of each polarity."""

    key = "wp"
    title = "WP"
    summary = WeightProportional.summary
    display_order = 60
    spec = INDEPENDENT_SPEC._replace(rule=RULE_PROPORTIONAL)

    def build_model(
        self, positive: LearnedValues, negative: LearnedValues, thresholds: LearnedValues, quality: float
    ) -> Model:
        return WeightProportional(p_positive=positive, p_negative=negative, quality=quality)
