"""Loose id matching: the one definition of the differences that `loose_ids=True` ignores."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from engine.io.formats.arrow import ArrowArray, is_all_ascii, to_string_array


def _map_non_ascii(ids: ArrowArray, function: Callable[[str], str]) -> ArrowArray:
    """Apply `function` to the ids with non-ASCII characters, which are usually few."""
    if is_all_ascii(ids):
        return ids
    if isinstance(ids, pa.ChunkedArray):
        ids = ids.combine_chunks()
    is_non_ascii = pc.invert(pc.string_is_ascii(ids))
    replacements = [function(text) for text in ids.filter(is_non_ascii).to_pylist()]
    return pc.replace_with_mask(ids, is_non_ascii, pa.array(replacements, ids.type))


def _fold_case(ids: ArrowArray) -> ArrowArray:
    return _map_non_ascii(pc.ascii_lower(ids), str.casefold)


def _remove_at_prefix(ids: ArrowArray) -> ArrowArray:
    if not pc.any(pc.starts_with(ids, "@")).as_py():  # much faster than the regular expression
        return ids
    return pc.replace_substring_regex(ids, "^@", "")


def _remove_float_suffix(ids: ArrowArray) -> ArrowArray:
    if not pc.any(pc.ends_with(ids, ".0")).as_py():
        return ids
    return pc.replace_substring_regex(ids, r"^(-?\d+)\.0$", r"\1")


# Applied in order. Each key describes the difference that its function removes.
_NORMALIZERS: dict[str, Callable[[ArrowArray], ArrowArray]] = {
    "letter case": _fold_case,
    "a leading @": _remove_at_prefix,
    "a trailing .0": _remove_float_suffix,
}


def normalize_ids(ids: ArrowArray, *, preserve: str = "") -> ArrowArray:
    """Return the key by which each id matches loosely. `preserve` names one difference to keep.

    >>> normalize_ids(pa.array(["@Ana", "Straße", "7.0", "v1.0", "007"])).to_pylist()
    ['ana', 'strasse', '7', 'v1.0', '007']
    """
    for difference, normalizer in _NORMALIZERS.items():
        if difference != preserve:
            ids = normalizer(ids)
    return ids


def normalize_unicode(ids: ArrowArray, form: Literal["NFC", "NFKC"]) -> ArrowArray:
    """Return `ids` in the Unicode normalization `form`."""
    return _map_non_ascii(ids, partial(unicodedata.normalize, form))


def normalize_confusable_ids(ids: ArrowArray) -> ArrowArray:
    """Extend `normalize_ids` to ignore character width, invisible characters and a trailing period.

    Use these keys only to warn about near-duplicates, never to merge ids.
    """
    return normalize_ids(pc.replace_substring_regex(normalize_unicode(ids, "NFKC"), r"\.$|\pC", ""))


def find_near_matches(ids: Sequence[str], known_ids: Sequence[str]) -> dict[str, str]:
    """Map each id without an exact match to its loose match in `known_ids`, where that match is one-to-one.

    >>> find_near_matches(["@Ana", "ben", "CAI", "Cai"], ["ana", "ben", "cai"])
    {'@Ana': 'ana'}
    """
    id_set = set(ids)
    known_id_set = set(known_ids)
    unmatched_ids = [node_id for node_id in ids if node_id not in known_id_set]
    if not unmatched_ids:
        return {}
    candidates = _index_by_unique_key([node_id for node_id in known_ids if node_id not in id_set])
    if not candidates:
        return {}
    return {
        node_id: candidates[key] for key, node_id in _index_by_unique_key(unmatched_ids).items() if key in candidates
    }


def describe_differences(near_matches: Mapping[str, str]) -> list[str]:
    """Return the descriptions of the differences that occur between the keys and values of `near_matches`.

    >>> describe_differences({"@Ana": "ana"})
    ['letter case', 'a leading @']
    """
    ids = to_string_array(list(near_matches))
    matches = to_string_array(list(near_matches.values()))
    return [
        difference
        for difference in _NORMALIZERS
        if not normalize_ids(ids, preserve=difference).equals(normalize_ids(matches, preserve=difference))
    ]


def _index_by_unique_key(ids: list[str]) -> dict[str, str]:
    """Return `ids` by their loose keys, omitting those that share a key."""
    keys = normalize_ids(to_string_array(ids)).to_pylist()
    key_counts = Counter(keys)
    return {key: node_id for key, node_id in zip(keys, ids, strict=True) if key_counts[key] == 1}
