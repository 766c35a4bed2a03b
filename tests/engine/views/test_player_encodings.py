import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.views.player.encodings import build_network_encodings, count_descendants, encode_column, encode_numeric
from tests.support.factories.networks import networks


@given(networks())
def test_influence_is_scaled_pagerank_of_reversed_network(network):
    expected = nx.pagerank(network.to_networkx().to_directed().reverse(), tol=1e-10, max_iter=500)
    values = build_network_encodings(network)["Influence (PageRank)"].compute().values
    assert values / network.n_nodes == pytest.approx([expected[node_id] for node_id in network.ids], abs=1e-3)


@settings(deadline=None)  # the first example compiles kernels
@given(networks())
def test_descendant_counts_match_networkx(network):
    cascade = engine.simulate(network, engine.SI(), sources=network.ids[:1])
    tree = nx.DiGraph(zip(cascade.parents.tolist(), cascade.nodes.tolist(), strict=True))
    expected = [len(nx.descendants(tree, node)) if node in tree else np.nan for node in range(network.n_nodes)]
    np.testing.assert_array_equal(count_descendants(cascade), expected)


@given(st.lists(st.floats(), min_size=1))
def test_numeric_bins_are_monotonic_and_exclude_non_finite_values(numbers):
    values = np.sort(numbers)
    group_indices = encode_numeric(values).coloring.group_indices
    assert ((group_indices >= 0) == np.isfinite(values)).all()
    assert (np.diff(group_indices[group_indices >= 0]) >= 0).all()


@pytest.mark.parametrize(
    ("cells", "expected_labels"),
    [
        (["b", "a", "a", "", None], ["b", "a", "a", None, None]),
        (["007", "7", "7"], ["007", "7", "7"]),
        (["0.5", "10", None], ["0.5", "10", None]),
        ([None, None], [None, None]),
        ([[1], {"a": 2}], ["[1]", "{'a': 2}"]),
        (list("abcdefghijklm"), [*"abcdefghijk", "2 others", "2 others"]),
    ],
)
def test_column_encoding_labels_each_node_by_its_cell(cells, expected_labels):
    coloring = encode_column(pd.Series(cells, dtype=object)).coloring
    labels = [coloring.groups[index].label if index >= 0 else None for index in coloring.group_indices]
    assert labels == expected_labels
