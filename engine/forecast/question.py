"""A cascade and a moment to forecast from, with what the data records after that moment."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data.cascades import Cascades
from engine.data.time_scale import TimeScale


@dataclass(frozen=True, eq=False)
class ForecastQuestion:
    """The subject of a forecast.

    Attributes
    ----------
    adoptions : DataFrame
        Every recorded adoption of the cascade, in the columns node and time, in order of time.
    moment, horizon : float
        The forecast is made at `moment`, for `moment + horizon`.
    data_end : float
        The time up to which `adoptions` is complete. The cascade may continue after it.
    clock : TimeScale
    """

    adoptions: pd.DataFrame
    moment: float
    horizon: float
    data_end: float
    clock: TimeScale

    @property
    def target_time(self) -> float:
        return self.moment + self.horizon

    @property
    def prefix(self) -> pd.DataFrame:
        """The adoptions up to and including `moment`."""
        return self.adoptions.iloc[: self.count_adopters(self.moment)]

    @property
    def later_times(self) -> "pd.Series[float]":
        """The time of each adoption after `moment`, by node."""
        return self.adoptions.iloc[self.count_adopters(self.moment) :].set_index("node")["time"]

    def count_adopters(self, time: float) -> int:
        """Return the number of recorded adoptions up to and including `time`."""
        return int(np.searchsorted(self.adoptions["time"].to_numpy(), time, side="right"))


def get_adoptions(cascades: Cascades, name: str) -> pd.DataFrame:
    """Return the columns node and time of the cascade `name`, including the adopters that no network holds."""
    index = cascades.get_index(name)
    rows = slice(cascades.indptr[index], cascades.indptr[index + 1])
    ids = [cascades.node_ids[node] for node in cascades.nodes[rows].tolist()]
    return pd.DataFrame({"node": ids, "time": cascades.times[rows]})
