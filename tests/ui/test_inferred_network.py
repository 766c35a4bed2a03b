"""Cascades that are uploaded without links."""

import networkx as nx

from tests.support.drivers.app import AppDriver
from tests.support.factories.transmissions import simulate_adoptions


def test_cascades_alone_load_until_links_replace_inference():
    table = simulate_adoptions(nx.gnm_random_graph(30, 90, seed=0, directed=True))
    driver = AppDriver("network").upload("cascades", table.to_csv(index=False))
    assert driver.workspace.network.is_inferred
    assert "inferred links" in driver.summary
    for page_key in ("topics", "cascade", "source"):
        assert driver.open(page_key).summary
        assert not driver.errors
    driver.open("network").upload("links", "source,target\n1,2\n")
    assert not driver.workspace.network.is_inferred
    assert driver.workspace.dataset.cascades is not None
