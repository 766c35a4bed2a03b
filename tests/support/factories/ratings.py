"""Synthetic ratings for tests. A row is (user, item, rating, time), and the ratings 1 and 2 are negative."""

from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from engine.data.network import Network
from engine.data.ratings import Ratings
from engine.opinion.fit import fit_influence
from engine.opinion.methods import boosted
from engine.spread.simulate import simulate
from tests.support.factories.networks import networks


@pytest.fixture(scope="module", autouse=True)
def small_tree_ensemble():
    """Make "boosted" fit few trees in the importing module: a tree costs about as much on small data as on large."""
    parameters = boosted._TREE_PARAMETERS | {"max_iter": 12, "learning_rate": 0.3, "max_depth": 3}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(boosted, "_TREE_PARAMETERS", parameters)
        yield


def make_ratings(rows):
    """Return `rows` as `Ratings`, with the ids in order of first occurrence."""
    frame = pd.DataFrame(rows, columns=["user", "item", "rating", "time"])
    frame["user"], user_ids = pd.factorize(frame["user"].astype(str))
    frame["item"], item_ids = pd.factorize(frame["item"].astype(str))
    frame = frame.sort_values("time", kind="stable").drop_duplicates(["user", "item"])
    return Ratings(
        user_ids=tuple(user_ids),
        item_ids=tuple(item_ids),
        users=frame["user"].to_numpy(np.int32),
        items=frame["item"].to_numpy(np.int32),
        values=frame["rating"].to_numpy(float),
        times=frame["time"].to_numpy(float),
        negative_up_to=2,
    )


@st.composite
def rated_networks(draw):
    """Draw a network and rating rows, with many tied times and a rater outside the network."""
    network = draw(networks(max_node_count=7))
    users = st.sampled_from([*network.ids, "outsider"])
    rows = st.tuples(users, st.sampled_from("wxyz"), st.sampled_from([1, 5]), st.integers(0, 3))
    return network, draw(st.lists(rows, min_size=1, max_size=25))


@cache
def make_rated_town(seed=0):
    """Return a network, and rating rows over 60 steps in which only positive ratings by even nodes have influence."""
    rng = np.random.default_rng(seed)
    graph = nx.random_regular_graph(6, 120, seed=0)
    rows = []
    for item in range(400):
        start_time = int(rng.integers(60))
        times = dict.fromkeys(rng.choice(120, 5, replace=False).tolist(), start_time)
        queue = list(times)
        for node in queue:
            is_positive = rng.random() < 0.8
            rows.append((str(node), f"item{item}", 5 if is_positive else 1, times[node]))
            for neighbor in graph[node]:
                if is_positive and node % 2 == 0 and neighbor not in times and rng.random() < 0.25:
                    times[neighbor] = times[node] + int(rng.integers(1, 12))
                    queue.append(neighbor)
    return Network.from_networkx(graph), [row for row in rows if row[3] <= 60]


@cache
def fit_town(method):
    """Return the fit of `method` to the ratings of `make_rated_town`."""
    network, rows = make_rated_town()
    return fit_influence(network, make_ratings(rows), method, workers=1)


def simulate_rating_rows(network, model, n_items, n_sources, positive_fraction=0.6):
    """Return the rating rows of one simulated cascade per item. Every cascade starts at step 0."""
    rng = np.random.default_rng(0)
    rows = []
    for item in range(n_items):
        source_ids = rng.choice(network.ids, n_sources).tolist()
        sources = {node: 1 if rng.random() < positive_fraction else -1 for node in source_ids}
        run = simulate(network, model, sources, rng=rng)
        rows += zip(run.infected, [item] * len(run), (3 + 2 * run.opinions).tolist(), run.times.tolist(), strict=True)
    return rows
