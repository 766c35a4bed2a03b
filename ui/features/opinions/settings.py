"""The settings of the Opinions page."""

from dataclasses import dataclass
from typing import Literal

from engine.data.ratings import Ratings
from engine.opinion.registry import METHODS
from engine.parameters import validate_choice
from engine.views.results.opinions.options import list_cutoff_times, select_active_items
from ui.state.workspace import Workspace


@dataclass
class OpinionSettings:
    """The selected view and its inputs. `method` is a key of `METHODS`."""

    cutoff_time: float | None = None
    item: str | None = None
    view: Literal["predict", "explore", "compare", "influence"] = "predict"
    method: str = "boosted"
    protocol: Literal["forecast", "paper"] = "forecast"

    def __post_init__(self) -> None:
        validate_choice("method", self.method, METHODS)

    def adapt_to_data(self, workspace: Workspace) -> None:
        """Reset a cutoff time that lies outside the ratings, and store the default item, so that it stays selected."""
        ratings = workspace.dataset.ratings
        if ratings is None:
            return
        cutoff_time = self.resolve_cutoff_time(ratings)
        if cutoff_time != self.cutoff_time:
            self.cutoff_time = cutoff_time
            self.item = None
        self.item = self.resolve_item(ratings)

    def resolve_cutoff_time(self, ratings: Ratings) -> float:
        """Return `cutoff_time` if it lies within `ratings`, and otherwise a time near their 0.8 quantile."""
        if self.cutoff_time is not None and ratings.times[0] <= self.cutoff_time <= ratings.times[-1]:
            return self.cutoff_time
        options = list_cutoff_times(ratings)
        return options[(len(options) - 1) * 4 // 5]

    def resolve_item(self, ratings: Ratings) -> str:
        """Return `item`, or by default the most active item at the cutoff time."""
        if self.item:
            return self.item
        (item,) = select_active_items(ratings.until(self.resolve_cutoff_time(ratings)), max_count=1)
        return item
