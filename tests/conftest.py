import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.paths import SHARED_DIRECTORY

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the launcher does

# The first example of a test may wait for a kernel to compile, so there is no deadline.
settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The directory of real data sets beside the checkout. Skips the test if it is absent."""
    if not (SHARED_DIRECTORY / "data").is_dir():
        pytest.skip("needs the real data sets in ../shared")
    return SHARED_DIRECTORY
