"""Assignment of a table's columns to a reader's parameters."""

from collections.abc import Mapping, Sequence
from typing import Literal

from engine.errors import InputError, join_arguments
from engine.formatting import format_list
from engine.io.formats.text_table import TextTable

type OptionalColumn = str | Literal[False] | None  # None detects the column, and False ignores it


def select_required_columns(
    table: TextTable, arguments: Mapping[str, str | None], aliases: Mapping[str, Sequence[str]], content_noun: str
) -> list[str]:
    """Return a different column for each parameter in `arguments`.

    Parameters
    ----------
    table : TextTable
        The table. If it has no header, unassigned parameters take the unused columns in order.
    arguments : mapping
        The column name that the caller gave for each parameter, or None.
    aliases : mapping
        The conventional column names for each parameter.
    content_noun : str
        What the table should contain, such as "ratings", for error messages.
    """
    parameters = list(arguments)
    columns = [table.resolve_column(name, parameter) for parameter, name in arguments.items()]
    for index, parameter in enumerate(parameters):
        columns[index] = columns[index] or table.find_column(aliases[parameter], exclude=columns)
    if not table.has_header and len(table.column_names) >= len(parameters) and None in columns:
        unused_columns = iter([name for name in table.column_names if name not in columns])
        columns = [column or next(unused_columns) for column in columns]
        message = f"With no header, read {format_list(columns)} as {format_list(parameters)}"
        table.add_assumption(message, code="columns_by_position")
    table.resolved_arguments.update(zip(parameters, columns, strict=True))

    missing_parameters = [parameter for parameter, column in zip(parameters, columns, strict=True) if column is None]
    if missing_parameters:
        raise InputError(
            f"Found no column for the {format_list(missing_parameters)} among {table.format_column_names()}. Check "
            f"that this file contains {content_noun}, with a {format_list(parameters)} in each row, or set ",
            join_arguments(missing_parameters),
            ".",
            code="missing_columns",
            values={"choices": tuple(table.column_names)},
        )
    if len(set(columns)) < len(columns):
        raise InputError(
            f"The {format_list(parameters)} must be different columns.", code="duplicate_columns", parameters=parameters
        )
    return [column for column in columns if column]
