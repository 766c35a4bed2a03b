"""Addition of correction sources and background adopters to the source sets of a `RunConfig`."""

from operator import itemgetter

import numpy as np

from engine.data.network import Network
from engine.spread.kernels.process import RunConfig
from engine.whatif.scenario import Correct, Scenario


def add_correction_sources(network: Network, scenario: Scenario, config: RunConfig) -> RunConfig:
    """Add the correction sources to the single source set of `config`, with the opinion opposite to its majority."""
    correction_opinion = -1 if config.opinions.sum() >= 0 else 1
    events = [
        (correction.at, node, correction_opinion)
        for correction in scenario.get_interventions(Correct)
        for node in network.require_indices(correction.sources, "correction source")
    ]
    if not events:
        return config
    events += zip(config.times, config.sources, config.opinions, strict=True)
    # The sort is stable, so a correction precedes an original source that has the same time.
    events.sort(key=itemgetter(0))
    times, nodes, opinions = zip(*events, strict=True)
    return config._replace(
        source_indptr=np.array([0, len(nodes)]),
        sources=np.array(nodes, np.int32),
        opinions=np.array(opinions, np.int8),
        times=np.array(times, np.float64),
    )


def add_background_sources(network: Network, scenario: Scenario, config: RunConfig) -> RunConfig:
    """Repeat the single source set of `config` once for each background set, and merge the two.

    Background adopters start at time 0, after the other sources of that time. Initially blocked nodes are omitted.
    """
    background = scenario.background
    if background is None:
        return config
    network.validate_fingerprint(background.fingerprint, "The fit")
    is_unblocked = np.ones(network.n_nodes, bool)
    is_unblocked[network.require_indices(scenario.initially_blocked_nodes)] = False
    keep_mask = is_unblocked[background.nodes]

    set_count = len(background.indptr) - 1
    source_set_indices = np.arange(set_count).repeat(len(config.sources))
    background_set_indices = np.arange(set_count).repeat(np.diff(background.indptr))[keep_mask]
    background_opinions = np.where(scenario.model.signed, background.opinions[keep_mask], np.int8(1))

    set_indices = np.concatenate([source_set_indices, background_set_indices])
    nodes = np.concatenate([np.tile(config.sources, set_count), background.nodes[keep_mask]])
    opinions = np.concatenate([np.tile(config.opinions, set_count), background_opinions])
    times = np.concatenate([np.tile(config.times, set_count), np.zeros(len(background_opinions))])
    order = np.lexsort((times, set_indices))
    return config._replace(
        source_indptr=np.searchsorted(set_indices[order], np.arange(set_count + 1)),
        sources=nodes[order],
        opinions=opinions[order],
        times=times[order],
    )
