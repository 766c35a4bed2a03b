"""Restriction of a network to what was known at the moment from which a cascade is continued."""

from dataclasses import replace
from typing import NamedTuple

from engine.data.network import Network
from engine.data.reposts import RepostLog
from engine.data.time_scale import TimeScale


class Cutoff(NamedTuple):
    """A moment on the time scale of observed cascades."""

    time: float
    clock: TimeScale


def restrict_network(network: Network, cutoff: Cutoff | None) -> Network:
    """Return `network` with only the links from before `cutoff`. Links that have no comparable time all stay."""
    history = network.link_history
    if cutoff is None or history is None or history.clock.kind != cutoff.clock.kind:
        return network
    return network.restrict_links(cutoff.time * (history.clock.ticks_per_second / cutoff.clock.ticks_per_second))


def restrict_texts(network: Network, log: RepostLog, time: float) -> Network:
    """Return `network` with only the text that its nodes had posted to `log` before `time`."""
    texts = log.before(time).nodes["text"].reindex(network.index, fill_value="")
    return replace(network, _nodes=network.nodes.assign(text=texts).reset_index(drop=True))
