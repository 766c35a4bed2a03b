"""Counter-based random numbers: each draw is a function of the seed, the run, its purpose and the node or link.

Draws do not depend on earlier draws, so results are independent of the worker count, and scenarios with the same seed
use common random numbers. The mixing function is that of SplitMix64 (Steele, Lea and Flood 2014).
"""

from typing import Any

import numpy as np

from engine.errors import InputError, ParameterName
from engine.jit import kernel

Rng = int | np.random.Generator | None
Index = int | np.integer[Any]  # kernels often use unsigned indices

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def create_generator(rng: Rng) -> np.random.Generator:
    """Return a generator for the public `rng` argument. A generator is returned as it is."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            ParameterName("rng"),
            f" must be an integer >= 0 or a numpy.random.Generator; got {rng!r}.",
            code="invalid_rng",
        ) from None


def derive_seed(rng: Rng) -> np.uint64:
    """Draw a 64-bit seed for the kernels from `rng`."""
    return create_generator(rng).integers(2**64, dtype=np.uint64)


@kernel
def draw_bits(key: np.uint64, index: Index) -> np.uint64:
    """Return the 64 random bits at `index` in the stream `key`."""
    state = np.uint64(key) + np.uint64(index + 1) * _GOLDEN_GAMMA
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def derive_stream_key(seed: np.uint64, run: int, purpose: int) -> np.uint64:
    """Return the key of the stream that `run` uses for `purpose`."""
    return draw_bits(draw_bits(seed, run), purpose)


@kernel
def draw_uniform(key: np.uint64, index: Index) -> float:
    """Return a uniform draw from the open interval (0, 1), whose logarithm is therefore finite."""
    return (float(np.int64(draw_bits(key, index) >> np.uint64(12))) + 0.5) * 2.0**-52


@kernel
def draw_uniform_float32(key: np.uint64, index: Index) -> np.float32:
    """Return `draw_uniform(key, index)` truncated to 24 bits, which lets the compiler vectorize a loop of draws."""
    return np.float32(np.int32(draw_bits(key, index) >> np.uint64(40))) * np.float32(2.0**-24)
