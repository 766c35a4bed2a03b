"""The player's table and CSV contain the values of a scene, not their color intensities."""

import csv

import networkx as nx
import pytest

import engine
from engine.views.player.page import player_fragment, player_page
from engine.views.results.source.estimate import build_source_scene
from tests.support.drivers.player import PlayerDriver


def test_table_and_csv_contain_posterior_probabilities(page, tmp_path):
    network = engine.Network.from_networkx(nx.path_graph("dabc"))
    infected = ["a", "b", "c"]
    posterior = engine.locate(network, infected)
    scene = build_source_scene(network, infected, posterior)
    file = tmp_path / "player.html"
    file.write_text(player_page(player_fragment(network, engine.lay_out(network), scene)), encoding="utf-8")
    page.goto(file.as_uri())
    driver = PlayerDriver(page)
    driver.click_buttons("Table view")
    with driver.download("Table (CSV)").path().open(encoding="utf-8-sig", newline="") as stream:
        csv_rows = list(csv.reader(stream))
    table_rows = [row.split("\t") for row in driver.player.locator("tr").all_inner_texts()]
    for headers, *rows in (csv_rows, table_rows):
        (column,) = (index for index, header in enumerate(headers) if header.startswith("Source probability"))
        probabilities = {row[0]: float(row[column]) for row in rows if row[column]}
        assert probabilities == pytest.approx({"a": 1 / 8, "b": 3 / 8, "c": 1 / 2}, abs=1e-6)
