"""A result table with a CSV download."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from engine.io.export import to_csv

MAX_DISPLAYED_ROWS = 5_000
_MAX_CELL_LENGTH = 200


def render_table(table: pd.DataFrame, name: str, *, percent_columns: Sequence[str] = ()) -> None:
    """Render the first `MAX_DISPLAYED_ROWS` of `table`, and a button that downloads all of it as `<name>.csv`."""
    column_config = {column: st.column_config.NumberColumn(format="percent", step=0.001) for column in percent_columns}
    # Rounded here because the grid truncates digits.
    displayed = _truncate_text(table.head(MAX_DISPLAYED_ROWS)).round(dict.fromkeys(percent_columns, 3))
    st.dataframe(displayed, hide_index=True, column_config=column_config, placeholder="")
    if len(table) > MAX_DISPLAYED_ROWS:
        st.caption(f"The first {MAX_DISPLAYED_ROWS:,} of {len(table):,} rows. The download has them all.")
    st.download_button(
        "Download CSV",
        lambda: to_csv(table),
        f"{name}.csv",
        "text/csv",
        key=f"download {name}",
        on_click="ignore",
        icon=":material/download:",
    )


def _truncate_text(table: pd.DataFrame) -> pd.DataFrame:
    for name, column in table.items():
        if not isinstance(column.dtype, pd.StringDtype):
            continue
        is_too_long = column.str.len() > _MAX_CELL_LENGTH
        if is_too_long.any():
            table[name] = column.mask(is_too_long, column.str.slice(0, _MAX_CELL_LENGTH - 1) + "…")
    return table
