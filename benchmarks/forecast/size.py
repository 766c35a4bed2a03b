"""Size forecasts from the first 5 and the first 20 adopters, against a constant and a log-linear baseline.

The horizon is a fixed fraction of each set's span. The test cases are the latest fifth of the cascades whose horizon
ends within the data. The baselines are fitted on the cascades whose horizon ended before the first test case.
"""

import argparse
import time

import numpy as np
import pandas as pd

import engine
from engine.forecast.size.evaluation import find_moments, score_sizes
from tests.support.paths import SHARED_DIRECTORY

DATA_SETS = ("douban", "twitter_mshgat", "memetracker")
HORIZON_FRACTION = 0.04
PREFIX_LENGTHS = (5, 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=DATA_SETS)
    parser.add_argument("--validation", action="store_true", help="score the fifth before the test cases instead")
    arguments = parser.parse_args()
    quantiles = [0.6, 0.8] if arguments.validation else [0.8, 1]
    rows = {}
    for name in arguments.names:
        cascades = engine.read_cascades(SHARED_DIRECTORY / "data/cascades" / name / "cascades.csv.gz")
        start = time.process_time()
        forecaster = engine.fit_forecaster(cascades)
        fit_seconds = time.process_time() - start
        times = forecaster.history.events.times
        horizon = HORIZON_FRACTION * np.ptp(times)
        prefix = cascades.to_frame().head(5)
        start = time.process_time()
        forecaster.predict_size(prefix, horizon, now=times[-1] + 1)
        timing = f"fit {fit_seconds:.1f} s, forecast {time.process_time() - start:.3f} s (CPU time)"
        print(f"{name}: horizon {cascades.clock.format_duration(horizon)}, {timing}")
        for length in PREFIX_LENGTHS:
            indices, moments = find_moments(forecaster.history, len(times), length)
            first, last = np.quantile(moments[moments + horizon < times[-1]], quantiles)
            test_cascades = indices[(moments > first) & (moments <= last)]
            table = score_sizes(forecaster.sizes, indices[moments + horizon < first], test_cascades, length, horizon)
            errors = table["squared_log_error"]
            rows[length, name] = {
                **errors,
                "ratio": errors["learned"] / errors["log_linear"],
                "coverage": table.loc["learned", "coverage"],
                "cases": len(test_cascades),
            }
    results = pd.DataFrame(rows).T.sort_index()
    print(results.round(3))
    print("Geometric mean of the ratio:", np.exp(np.log(results["ratio"]).groupby(level=0).mean()).round(3).to_dict())


if __name__ == "__main__":
    main()
