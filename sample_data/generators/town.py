"""A synthetic town: a network of six communities with posts, product ratings and observed cascades."""

import itertools

import numpy as np
import pandas as pd

import engine
from engine.arrays import IntArray
from engine.data.links import Links
from engine.data.network import Network
from engine.spread.parameter_arrays import LearnedValues
from sample_data.generators.posts import SUBJECTS, generate_posts

_COMMUNITY_COUNT = 6
_COMMUNITY_SIZE = 50
_BRIDGE_ID = "town_crier"  # Node 0. It has links into every community, so the message decides where a cascade goes.
_FINISHES = ("Amber", "Cobalt", "Copper", "Ivory", "Jade", "Maple", "Onyx", "Pearl", "Ruby", "Slate", "Teal", "Walnut")
_PRODUCTS = ("kettle", "lamp", "radio", "backpack", "blender", "camera", "clock", "headphones", "jacket", "notebook")
_EDITIONS = ("", " mini", " plus")


def generate_town_network(rng: np.random.Generator) -> Network:
    """Return the network, with each node's posts in the column "text"."""
    n_nodes = _COMMUNITY_COUNT * _COMMUNITY_SIZE
    communities = np.arange(n_nodes) // _COMMUNITY_SIZE
    concentrations = 0.15 + 5 * np.eye(_COMMUNITY_COUNT)
    interests = np.array([rng.dirichlet(concentrations[community]) for community in communities])
    interests[0] = 1 / _COMMUNITY_COUNT
    ids = [f"{SUBJECTS[community].name}_{node % _COMMUNITY_SIZE + 1:02d}" for node, community in enumerate(communities)]
    ids[0] = _BRIDGE_ID

    pairs = {(0, member) for community in range(_COMMUNITY_COUNT) for member in _sample_members(rng, community, 2)}
    popularity = rng.lognormal(0, 0.6, n_nodes)
    for node in range(1, n_nodes):
        # Between communities, a link's weight is proportional to the similarity of interests.
        weights = popularity * np.where(communities == communities[node], 1, 0.1 * interests @ interests[node])
        weights[[0, node]] = 0
        neighbors = rng.choice(n_nodes, 3, replace=False, p=weights / weights.sum()).tolist()
        pairs |= {(min(node, neighbor), max(node, neighbor)) for neighbor in neighbors}
    tails, heads = np.array(sorted(pairs)).T

    nodes = pd.DataFrame({"text": [generate_posts(node_interests, 10, rng) for node_interests in interests]})
    return Network.from_links(ids, Links(tails, heads, np.ones(len(tails))), directed=False, nodes=nodes)


def generate_town_ratings(network: Network, rng: np.random.Generator) -> pd.DataFrame:
    """Return ratings of products that spread by LT-PS from random sources, at one step a week."""
    is_strong_arc = rng.random(len(network.arcs.heads)) < 0.2
    weights = LearnedValues(network.fingerprint, np.where(is_strong_arc, 0.6, 0.08))
    frames = []
    for edition, product, finish in itertools.product(_EDITIONS, _PRODUCTS, _FINISHES):
        quality = rng.beta(6, 2)
        model = engine.PolarityThreshold(quality, w_positive=weights, w_negative=weights)
        sources = {network.ids[node]: 1 if rng.random() < quality else -1 for node in rng.choice(network.n_nodes, 6)}
        run = engine.simulate(network, model, sources, rng=rng)
        days = rng.integers(0, 640) + 7 * run.times + rng.integers(0, 7, len(run))
        ratings = np.where(run.opinions > 0, rng.choice([3, 4, 4, 5, 5], len(run)), rng.choice([1, 2], len(run)))
        dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D")
        item = f"{finish} {product}{edition}"
        frames.append(pd.DataFrame({"user": run.infected, "item": item, "rating": ratings, "time": dates}))
    return pd.concat(frames).sort_values("time", kind="stable")


def generate_town_cascades(network: Network, rng: np.random.Generator) -> pd.DataFrame:
    """Return cascades that spread by IC from one source each, with a mean delay of two hours along a link."""
    frames = []
    for suffix, community in itertools.product(("", " again"), range(_COMMUNITY_COUNT)):
        subject = SUBJECTS[community]
        for noun in subject.nouns.split():
            sources = network.ids_of(_sample_members(rng, community, 1))
            run = engine.simulate(network, engine.IndependentCascade(0.2), sources, rng=rng)
            minutes = np.full(network.n_nodes, rng.integers(0, 300 * 24 * 60))
            for node, parent in zip(run.nodes[1:], run.parents[1:], strict=True):
                minutes[node] = minutes[parent] + 1 + rng.exponential(120)
            dates = pd.Timestamp("2025-01-01") + pd.to_timedelta(minutes[run.nodes], unit="min")
            name = f"{subject.name}: {noun}{suffix}"
            frames.append(pd.DataFrame({"cascade": name, "node": run.infected, "time": dates}))
    return pd.concat(frames).sort_values("time", kind="stable")


def _sample_members(rng: np.random.Generator, community: int, count: int) -> IntArray:
    """Return `count` distinct nodes of `community`. Its first node is excluded, which excludes the bridge."""
    return community * _COMMUNITY_SIZE + 1 + rng.choice(_COMMUNITY_SIZE - 1, count, replace=False)
