"""Tokenization for line-oriented graph formats."""

import re
from collections.abc import Iterator

from engine.errors import InputError
from engine.io.formats.limits import MAX_NODES, check_graph_size


def tokenize_lines(data: bytes) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the whitespace-separated tokens of each line, except blank lines and % comments."""
    for line_number, line in enumerate(data.decode().split("\n"), 1):
        tokens = [token.strip('"') for token in re.findall(r'"[^"]*"|\S+', line)] if '"' in line else line.split()
        if tokens and not tokens[0].startswith("%"):
            yield line_number, tokens


def parse_node_count(token: str, line_number: int) -> int:
    """Return the declared number of nodes. Raise `InputError` if it is not an integer within the limit."""
    if not re.fullmatch("[0-9]{1,18}", token):
        raise InputError(
            f"Expected the number of nodes on line {line_number:,}. Export the file again.",
            code="invalid_node_count",
            values={"line": line_number},
        )
    check_graph_size(int(token), MAX_NODES, "node")
    return int(token)
