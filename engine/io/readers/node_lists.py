"""Parsing of node ids and labels that a user types or pastes."""

from collections.abc import Container, Iterable

from engine.data.network import Network

_SEPARATORS = ",;\t "


def resolve_node_id(network: Network, text: str) -> str | None:
    """Return the id of the node whose id, or else whose label, is `text`. Return None if there is none."""
    if text in network.index:
        return text
    return network.ids[network.labels.index(text)] if text in network.labels else None


def read_node_list(network: Network, text: str, other_ids: Iterable[str] = ()) -> list[str]:
    """Return the unique ids for a list of ids or labels, separated by newlines, commas, semicolons, tabs or spaces.

    An entry that matches no node is returned unchanged, for the caller to reject or report. `other_ids` are valid
    ids outside `network`.
    """
    id_by_name = dict(zip(network.labels, network.ids, strict=True)) | dict(zip(network.ids, network.ids, strict=True))
    id_by_name |= {node_id: node_id for node_id in other_ids}
    entries = []
    for line in text.splitlines():
        # An id can contain a separator, so the unsplit line wins ties.
        candidates = [[line], [line.strip()], *(_split_line(line, separator) for separator in _SEPARATORS)]
        entries += max(candidates, key=lambda parts: _compute_known_fraction(parts, id_by_name))
    return list(dict.fromkeys(id_by_name.get(entry, entry) for entry in entries if entry.strip()))


def _split_line(line: str, separator: str) -> list[str]:
    """Split `line` and strip quotes and brackets, so that a Python or JSON list is accepted."""
    parts = (part.strip(" \t\"'[]") for part in line.split(separator))
    return [part for part in parts if part]


def _compute_known_fraction(parts: list[str], known_names: Container[str]) -> float:
    return sum(part in known_names for part in parts) / max(len(parts), 1)
