"""CPU time and peak memory of the forecaster on ten million synthetic adoptions."""

import resource
import time

import numpy as np
import pandas as pd

import engine

ADOPTION_COUNT = 10_000_000
CASCADE_COUNT = 200_000
NODE_COUNT = 500_000


def generate_cascades(rng: np.random.Generator) -> engine.Cascades:
    """Return overlapping cascades with skewed sizes and skewed node activity."""
    cascades = (CASCADE_COUNT * rng.random(ADOPTION_COUNT) ** 2).astype(np.int32)
    cascades[:CASCADE_COUNT] = np.arange(CASCADE_COUNT)
    return engine.Cascades.from_rows(
        names=[f"story {cascade}" for cascade in range(CASCADE_COUNT)],
        node_ids=[f"user {node}" for node in range(NODE_COUNT)],
        cascade_indices=cascades,
        nodes=(NODE_COUNT * rng.random(ADOPTION_COUNT) ** 3).astype(np.int32),
        times=rng.uniform(0, 3e7, CASCADE_COUNT)[cascades] + rng.exponential(1e5, ADOPTION_COUNT),
        parents=np.full(ADOPTION_COUNT, -2, np.int32),
        clock=engine.TimeScale("date"),
    )


def main() -> None:
    cascades = generate_cascades(np.random.default_rng(0))
    prefix = pd.DataFrame({"node": cascades.node_ids[:5], "time": cascades.times.max() + np.arange(1, 6)})
    start = time.process_time()
    forecaster = engine.fit_forecaster(cascades)
    print(f"Fit: {time.process_time() - start:.0f} s")
    for _ in range(2):  # the first call also loads kernels and builds the id index
        start = time.process_time()
        forecaster.rank_adopters(prefix)
        print(f"Ranking: {time.process_time() - start:.2f} s")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
