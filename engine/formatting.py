"""Formatting of counts, lists, user text and probabilities for messages."""

from collections.abc import Sequence


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `count` followed by `noun` or its plural, which defaults to `noun` with an "s".

    >>> format_count(1, "link"), format_count(1200, "link"), format_count(2, "person", "people")
    ('1 link', '1,200 links', '2 people')
    """
    if count != 1:
        noun = plural or f"{noun}s"
    return f"{count:,} {noun}"


def format_list(items: Sequence[object], max_count: int = 5) -> str:
    """Return up to `max_count` of `items` as an English list, followed by the number omitted.

    >>> format_list([3]), format_list([3, 5, 8]), format_list(range(9), max_count=2)
    ('3', '3, 5 and 8', '0, 1 and 7 more')
    """
    words = [str(item) for item in items[:max_count]]
    if len(items) > max_count:
        words.append(f"{len(items) - max_count:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def truncate_text(text: str, max_length: int) -> str:
    """Return `text` with at most `max_length` characters, ending in an ellipsis if it was longer."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def quote_text(text: object, max_length: int = 60) -> str:
    """Return user text in quotation marks, truncated to `max_length` characters.

    >>> quote_text("ana"), quote_text("abcdef", max_length=4)
    ('“ana”', '“abc…”')
    """
    return f"“{truncate_text(str(text), max_length)}”"


def format_probability(probability: float) -> str:
    """Return `probability` as a percentage that is never rounded to 0% or 100%.

    >>> [format_probability(probability) for probability in (0.0, 0.001, 0.314, 0.999, 1.0)]
    ['0%', 'under 1%', '31%', 'over 99%', '100%']
    """
    if 0 < probability < 0.01:
        return "under 1%"
    if 0.99 < probability < 1:
        return "over 99%"
    return f"{probability:.0%}"
