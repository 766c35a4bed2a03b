"""Matching of one file's ids to another's, with a diagnostic of the match rate."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.data.cascades import Cascades
from engine.data.diagnostics import Diagnostic, DiagnosticReport
from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.errors import Argument, InputError, Message
from engine.formatting import format_count, format_list, quote_text
from engine.io.columns.loose_ids import describe_differences, find_near_matches

_MAX_LISTED_IDS = 3


def join_to[Data: (Ratings, Cascades)](network: Network, data: Data, *, loose_ids: bool = False) -> Data:
    """Match the ids of ratings or cascades to a network.

    Parameters
    ----------
    network : Network
        The network whose ids are the reference.
    data : Ratings or Cascades
        The data to match. Ids without a match are kept.
    loose_ids : bool, default False
        Whether ids that differ from the network's only by letter case, a leading @ or a trailing .0 take the
        network's spelling. Two ids are never merged.

    Returns
    -------
    Ratings or Cascades
        A copy of `data` whose `report` starts with the match rate.

    Raises
    ------
    InputError
        If no id matches.

    Examples
    --------
    >>> import engine, pandas as pd
    >>> network = engine.read_network(pd.DataFrame({"source": ["ana"], "target": ["ben"]}))
    >>> ratings = engine.read_ratings(pd.DataFrame({"user": ["@Ana"], "item": "pan", "rating": 5, "time": 1}))
    >>> join_to(network, ratings, loose_ids=True).user_ids
    ('ana',)
    """
    id_field, noun = ("user_ids", "rater") if isinstance(data, Ratings) else ("node_ids", "cascade member")
    ids, match_diagnostic = match_ids(getattr(data, id_field), network.ids, noun, "the network", loose_ids=loose_ids)
    other_diagnostics: list[Diagnostic] = [diagnostic for diagnostic in data.report if diagnostic.kind != "matched"]
    changes: dict[str, Any] = {id_field: tuple(ids), "report": DiagnosticReport((match_diagnostic, *other_diagnostics))}
    return replace(data, **changes)


def match_ids(
    ids: Sequence[str], known_ids: Sequence[str], noun: str, reference_name: str, *, loose_ids: bool = False
) -> tuple[list[str], Diagnostic]:
    """Return the unique `ids`, respelled if `loose_ids`, and a diagnostic of how many are in `known_ids`.

    Messages call each id a `noun`, and call `known_ids` the `reference_name`. Raise `InputError` if no id matches.

    >>> ids, diagnostic = match_ids(["@Ana", "ben", "cai"], ["ana", "ben"], "user", "the network", loose_ids=True)
    >>> ids, diagnostic.values["match_count"]
    (['ana', 'ben', 'cai'], 2)
    """
    known_id_set = set(known_ids)
    unmatched_ids = [node_id for node_id in ids if node_id not in known_id_set]
    near_matches = find_near_matches(ids, known_ids) if unmatched_ids else {}
    matched_ids = list(ids)
    if loose_ids:
        matched_ids = [near_matches.get(node_id, node_id) for node_id in ids]
        unmatched_ids = [node_id for node_id in unmatched_ids if node_id not in near_matches]
    match_count = len(ids) - len(unmatched_ids)
    hint = _describe_near_matches(near_matches, loose_ids) if near_matches else ""
    if match_count == 0:
        raise InputError(
            f"No id of the {noun}s ({_format_examples(ids)}) matches an id in {reference_name} "
            f"({_format_examples(known_ids)}). ",
            hint or "Check that the files belong together, and that ids have kept any leading zeros",
            ".",
            code="no_matching_ids",
            values={"near_match_count": len(near_matches)},
        )

    percentage = match_count * 1_000 // len(ids) / 10  # rounded down, so that only a complete match is 100%
    text = f"Matched {match_count:,} of {format_count(len(ids), noun)} ({percentage:g}%) to {reference_name}"
    if unmatched_ids:
        entries = [*map(quote_text, unmatched_ids[:_MAX_LISTED_IDS]), *unmatched_ids[_MAX_LISTED_IDS:]]
        text += f". No match for {format_list(entries, max_count=_MAX_LISTED_IDS)}"
    values = {"match_count": match_count, "id_count": len(ids), "near_match_count": len(near_matches)}
    return matched_ids, Diagnostic("matched", (text, ". ", hint) if hint else text, code="ids_matched", values=values)


def _format_examples(ids: Sequence[str]) -> str:
    return format_list([quote_text(node_id) for node_id in ids[:2]])


def _describe_near_matches(near_matches: Mapping[str, str], loose_ids: bool) -> Message:
    node_id, match = next(iter(near_matches.items()))
    text = (
        f"{format_count(len(near_matches), 'id differs', 'ids differ')} only by "
        f"{format_list(describe_differences(near_matches))}, as {quote_text(node_id)} and {quote_text(match)} do. "
    )
    if loose_ids:
        return text, "These count as matches"
    return text, "To match them, set ", Argument("loose_ids", True)
