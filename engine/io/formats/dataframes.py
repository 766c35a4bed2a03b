"""Conversion of pandas objects to columns of text."""

import pandas as pd
import pyarrow as pa


def convert_dataframe(frame: pd.DataFrame) -> pa.Table:
    """Return `frame` as string columns. A named index becomes a column."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [convert_series(values) for _, values in frame.items()]
    return pa.table(columns, names=[str(name) for name in frame.columns])


def convert_series(values: pd.Series) -> pa.Array:
    """Return `values` as strings, with "" for missing values and datetimes in UTC."""
    # A missing value turns an integer column into floats, and its ids must not gain a ".0".
    if values.dtype.kind == "f":
        is_exact_integer = (values % 1 == 0) & (values.abs() < 2**53)
        if (is_exact_integer | values.isna()).all():
            values = values.astype("Int64")
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        values = values.dt.tz_convert("UTC")
    if values.dtype.kind not in "iufM":
        values = values.astype("str")
    return pa.array(values).cast(pa.string()).fill_null("")
