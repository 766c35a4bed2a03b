"""Requests that one page passes to another through `switch_page`, so that neither imports the other."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LearnedCascadeRequest:
    """A request to simulate an item with the model that was learned from the ratings.

    Attributes
    ----------
    opinions : dict
        The opinion (+1 or -1) of each source, by node id.
    quality : float
        The quality of the item.
    """

    opinions: dict[str, int]
    quality: float
