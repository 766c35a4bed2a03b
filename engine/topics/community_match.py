"""Matching of a community across partitions of the same nodes, in which its index may differ."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import IntArray
from engine.data.network import Network

_SAMPLE_SIZE = 24  # small enough for a share link
_MIN_JACCARD = 0.5  # above this, a community matches at most one community of a partition


@dataclass
class CommunitySample:
    """A community's size, and the ids of up to `_SAMPLE_SIZE` evenly spaced members."""

    size: int
    members: list[str]


def sample_community(network: Network, membership: IntArray, community: int) -> CommunitySample:
    members = np.flatnonzero(membership == community)
    indices = np.linspace(0, len(members) - 1, min(len(members), _SAMPLE_SIZE)).astype(int)
    return CommunitySample(len(members), network.ids_of(members[indices]))


def match_community(network: Network, membership: IntArray, sample: CommunitySample) -> int | None:
    """Return the community in `membership` whose estimated Jaccard index with `sample` exceeds 0.5, if any."""
    nodes = network.get_indices(sample.members)
    if not (nodes >= 0).any():
        return None
    sizes = np.bincount(membership)
    overlaps = np.bincount(membership[nodes[nodes >= 0]], minlength=len(sizes)) * sample.size / len(nodes)
    overlaps = np.minimum(overlaps, sizes)
    jaccard = overlaps / np.maximum(sample.size + sizes - overlaps, 1)
    return int(jaccard.argmax()) if jaccard.max() > _MIN_JACCARD else None
