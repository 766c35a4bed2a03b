"""Parsing of Parquet files into columns of text."""

import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import InputError
from engine.io.formats.arrow import ArrowArray, to_string_array
from engine.io.formats.dataframes import convert_series
from engine.io.formats.limits import check_byte_count, check_line_count, check_table_shape
from engine.io.formats.records import RecordBuffer, flatten_record

_BATCH_ROW_COUNT = 16_384
_PANDAS_INDEX_COLUMN = "__index_level_0__"


def parse_parquet(data: bytes, max_rows: int, head_row_count: int | None = None) -> pa.Table:
    """Return the Parquet file `data` as string columns. Stop after about `head_row_count` rows."""
    try:
        table = _read_within_limits(data, max_rows, head_row_count)
        table.validate(full=True)
        while any(pa.types.is_struct(column_type) for column_type in table.schema.types):
            table = table.flatten()
        named_columns = []
        for name, values in zip(table.column_names, table.columns, strict=True):
            if name != _PANDAS_INDEX_COLUMN:
                named_columns += _convert_column(name, values)
        return pa.table([values for _, values in named_columns], names=[name for name, _ in named_columns])
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InputError("The Parquet file is damaged or truncated. Export it again.", code="invalid_parquet") from None


def _read_within_limits(data: bytes, max_rows: int, head_row_count: int | None) -> pa.Table:
    import pyarrow.parquet as pq  # deferred: slow to import

    metadata = pq.read_metadata(pa.BufferReader(data))
    check_line_count(metadata.num_rows, max_rows)
    check_table_shape(metadata.num_rows, metadata.num_columns)
    check_byte_count(sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)))
    # One dictionary entry can expand to millions of cells, so strings stay encoded until they are measured.
    schema = metadata.schema.to_arrow_schema()
    string_columns = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=string_columns)
    batches = []
    byte_count = 0
    for batch in file.iter_batches(head_row_count or _BATCH_ROW_COUNT, use_threads=False):
        byte_count += sum(map(_count_decoded_bytes, batch.columns))
        check_byte_count(byte_count)
        batches.append(batch)
        if head_row_count:
            break
    return pa.Table.from_batches(batches) if batches else pa.table({})


def _count_decoded_bytes(values: pa.Array) -> int:
    if not pa.types.is_dictionary(values.type):
        return int(values.nbytes)
    return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices), min_count=0).as_py())


def _convert_column(name: str, values: pa.ChunkedArray) -> list[tuple[str, ArrowArray]]:
    """Return the named string columns for one column. A nested type can give several."""
    if pa.types.is_floating(values.type):
        return [(name, convert_series(values.to_pandas()))]
    if pa.types.is_nested(values.type):
        records = RecordBuffer()
        for value in values.to_pylist():
            records.append(flatten_record(value, name))
        cells = records.to_arrow()
        return list(zip(cells.column_names, cells.columns, strict=True))
    try:
        return [(name, values.cast(pa.string()).fill_null(""))]
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # raw bytes, or an extension type such as UUID
        return [(name, to_string_array(["" if value is None else str(value) for value in values.to_pylist()]))]
