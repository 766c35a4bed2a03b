"""The container of timestamped user ratings."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.data.diagnostics import DiagnosticReport
from engine.data.time_scale import TimeLike, TimeScale
from engine.errors import InputError
from engine.formatting import format_count, format_list, quote_text

# Diagnostic codes. Both diagnostics have the value "threshold".
NEGATIVE_THRESHOLD_INFERRED = "negative_threshold_inferred"
NEGATIVE_THRESHOLD_GIVEN = "negative_threshold_given"


@dataclass(frozen=True, eq=False, repr=False)
class Ratings:
    """Each user's first rating of each item, sorted by time. Returned by `read_ratings`.

    Attributes
    ----------
    user_ids, item_ids : tuple of str
        The ids that `users` and `items` index.
    users, items, values, times : ndarray
        The user index, item index, value and time of each rating.
    negative_up_to : float
        The highest value that counts as negative.
    clock : TimeScale
        The scale of `times`.
    categories : tuple of str or None
        The category of each of `item_ids`.
    report : DiagnosticReport
        What the reader skipped, merged or assumed.
    """

    user_ids: tuple[str, ...]
    item_ids: tuple[str, ...]
    users: IntArray
    items: IntArray
    values: FloatArray
    times: FloatArray
    negative_up_to: float
    clock: TimeScale = field(default_factory=TimeScale)
    categories: tuple[str, ...] | None = None
    report: DiagnosticReport = field(default_factory=DiagnosticReport)

    def __len__(self) -> int:
        return len(self.users)

    def __repr__(self) -> str:
        return f"<Ratings: {format_count(len(self), 'rating')}, negative up to {self.negative_up_to:g}>"

    @property
    def positive(self) -> BoolArray:
        """Whether each rating is above `negative_up_to`."""
        return self.values > self.negative_up_to

    def take(self, rows: BoolArray | slice) -> Ratings:
        """Return the ratings in `rows`. The id lists are unchanged, so indices stay valid."""
        return replace(
            self, users=self.users[rows], items=self.items[rows], values=self.values[rows], times=self.times[rows]
        )

    def until(self, time: TimeLike) -> Ratings:
        """Return the ratings made up to and including `time`."""
        time = self.clock.parse_time("time", time)
        return self.take(slice(int(np.searchsorted(self.times, time, side="right"))))

    def of_item(self, item: object) -> Ratings:
        """Return the ratings of `item`, which must be in `item_ids`. The result may be empty after `until`."""
        if str(item) not in self.item_ids:
            examples = format_list([quote_text(name) for name in self.item_ids[:2]])
            raise InputError(
                f"Unknown item: the ratings have no item {quote_text(item)}. "
                f"Ids must match exactly; valid ids include {examples}.",
                code="unknown_item",
                values={"value": item},
            )
        return self.take(self.items == self.item_ids.index(str(item)))

    def to_frame(self) -> pd.DataFrame:
        """Return the columns user, item, rating and time, and category if the items have categories."""
        frame = pd.DataFrame(
            {
                "user": pd.array(self.user_ids, dtype="str").take(self.users),
                "item": pd.array(self.item_ids, dtype="str").take(self.items),
                "rating": self.values,
                "time": self.times,
            }
        )
        if self.categories is not None:
            frame["category"] = pd.array(self.categories, dtype="str").take(self.items)
        return frame
