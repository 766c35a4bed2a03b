import json

import numpy as np
import pandas as pd
import pytest

from engine.errors import InputError
from engine.opinion.exposure_features import FEATURE_COUNT
from engine.opinion.fit import fit_influence
from engine.opinion.registry import METHODS
from engine.project.archive import ArchivePart
from engine.project.fits import decode_fit, encode_fit
from tests.support.factories.networks import build_network
from tests.support.factories.ratings import fit_town, make_rated_town, make_ratings

NETWORK, ROWS = make_rated_town()
RATINGS = make_ratings(ROWS)
STATEFUL_METHODS = ["lt_ps", "activity", "boosted"]
DAMAGE_CODES = {"damaged_project", "schema_mismatch"}


def serialize_fit(fitted):
    """Return the encoded fit, with its values passed through JSON."""
    values, arrays = encode_fit(fitted)
    return ArchivePart(json.loads(json.dumps(values, allow_nan=False)), arrays)


def get_decoding_error(values, arrays, network=NETWORK):
    with pytest.raises(InputError) as raised:
        decode_fit(ArchivePart(values, arrays), network)
    return raised.value


@pytest.mark.parametrize("method", [*METHODS, "uncalibrated"])
def test_round_trip_preserves_fit(method):
    fitted = fit_town(method) if method in METHODS else fit_influence(NETWORK, RATINGS, horizon=100)
    restored = decode_fit(serialize_fit(fitted), NETWORK)
    pd.testing.assert_frame_equal(restored.predict(RATINGS), fitted.predict(RATINGS), check_exact=True)
    assert restored.held_out == fitted.held_out
    assert restored.report == fitted.report
    assert vars(restored.method) == vars(fitted.method)
    assert serialize_fit(restored).values == serialize_fit(fitted).values


@pytest.mark.parametrize("method", STATEFUL_METHODS)
def test_missing_or_corrupt_value_is_rejected(method):
    values, arrays = serialize_fit(fit_town(method))
    for key in values:
        without_key = {name: value for name, value in values.items() if name != key}
        for corrupt_values in (without_key, values | {key: [[]]}, values | {key: np.nan}):
            assert get_decoding_error(corrupt_values, arrays).code in DAMAGE_CODES


@pytest.mark.parametrize("method", STATEFUL_METHODS)
def test_missing_or_corrupt_array_is_rejected(method):
    values, arrays = serialize_fit(fit_town(method))
    for key, array in arrays.items():
        for corrupt_array in (None, array[:-1], array[None], array * np.nan, array.astype(str)):
            assert get_decoding_error(values, arrays | {key: corrupt_array}).code in DAMAGE_CODES


@pytest.mark.parametrize("feature", [-1, FEATURE_COUNT])
def test_tree_feature_index_out_of_range_is_rejected(feature):
    values, arrays = serialize_fit(fit_town("boosted"))
    corrupt_features = np.full(arrays["tree_features"].shape, feature)
    error = get_decoding_error(values, arrays | {"tree_features": corrupt_features})
    assert error.values == {"array": "tree features"}


def test_fit_is_rejected_on_other_network():
    values, arrays = serialize_fit(fit_town("bl1"))
    assert get_decoding_error(values, arrays, build_network("ab")).code == "network_mismatch"
