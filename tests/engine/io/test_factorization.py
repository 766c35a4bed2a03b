from unittest.mock import patch

import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.io.columns import factorization


@given(
    st.lists(st.lists(st.text("aé1", max_size=4)), min_size=1).filter(any),
    st.sampled_from([pa.string(), pa.large_string()]),
)
@settings(max_examples=25)
def test_partitioned_factorization_reconstructs_column(chunks, string_type):
    # Slicing gives each chunk a nonzero buffer offset.
    column = pa.chunked_array([pa.array(["", *chunk], string_type)[1:] for chunk in chunks])
    with patch.multiple(factorization, _PARTITION_THRESHOLD=0, _BATCH_SIZE=3):
        codes, uniques = factorization.factorize_strings(column)
    assert uniques.take(codes).to_pylist() == column.to_pylist()
    assert sorted(uniques.to_pylist()) == sorted(column.unique().to_pylist())
