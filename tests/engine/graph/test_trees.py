import networkx as nx
import numpy as np
import pytest

from engine.graph.trees import accumulate_subtree_sizes


@pytest.mark.parametrize("seed", range(3))
def test_subtree_sizes_sum_weights_of_descendants(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(30)
    parents = np.full(30, -1)
    forest = nx.empty_graph(30, nx.DiGraph)
    for rank in range(2, 30):  # the first two nodes are roots
        parents[order[rank]] = rng.choice(order[:rank])
        forest.add_edge(parents[order[rank]], order[rank])
    sizes = rng.random(30)
    expected = [sizes[[node, *nx.descendants(forest, node)]].sum() for node in range(30)]

    accumulate_subtree_sizes(order, parents, sizes)

    assert sizes == pytest.approx(expected)
