"""The evidence for one candidate, as typed values that a view puts in words."""

from dataclasses import dataclass
from enum import StrEnum


class EvidenceKind(StrEnum):
    """A group of related features.

    Attributes
    ----------
    FIRST_ADOPTER
        The candidate was the first adopter in `count` of its `total` earlier cascades.
    EARLY_ADOPTER
        The candidate was in the earlier half in `count` of its `total` earlier cascades.
    ACTIVITY
        The candidate took part in `count` of the `total` earlier cascades.
    PRECEDENCE
        The candidate preceded another infected node in `count` of `total` shared adoptions.
    DEGREE
        The candidate can influence `count` nodes, and be influenced by `total`.
    SNAPSHOT_LINKS
        The candidate links to `count` of the `total` other infected nodes.
    """

    FIRST_ADOPTER = "first_adopter"
    EARLY_ADOPTER = "early_adopter"
    ACTIVITY = "activity"
    PRECEDENCE = "precedence"
    DEGREE = "degree"
    SNAPSHOT_LINKS = "snapshot_links"


@dataclass(frozen=True)
class Contribution:
    """The effect of one kind of evidence on a candidate's probability.

    Attributes
    ----------
    kind : EvidenceKind
    log_odds : float
        The log of the factor by which this evidence favors the candidate over the snapshot's average node.
    count, total : int
        The main observation behind it, as `EvidenceKind` defines. At most a node's latest 300 cascades are counted.
    """

    kind: EvidenceKind
    log_odds: float
    count: int
    total: int
