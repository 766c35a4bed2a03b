"""The reporting of inhibited nodes."""

import io

import networkx as nx
import pandas as pd
import pytest

import engine
from engine.data.labels import REAL_LABELS
from engine.io.export import to_csv
from engine.views.player.timeline import build_timeline
from engine.views.results.cascade import build_cascade_table, describe_cascade
from tests.support.factories.models import KARATE


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "model_class", [engine.PolarityThreshold, engine.IndependentActivation, engine.WeightProportional]
)
def test_table_csv_summary_and_player_agree_on_inhibited_nodes(model_class, seed):
    run = engine.simulate(KARATE, model_class(), {"0": 1, "32": -1, "33": -1}, rng=seed)
    table = pd.read_csv(io.BytesIO(to_csv(build_cascade_table(run, REAL_LABELS))), dtype={"Id": str})
    inhibited = table[table["State"] == "inhibited"]
    assert len(inhibited) == build_timeline(run).inhibited_counts[-1] > 0
    assert f" {len(inhibited)} more" in describe_cascade(run, None, REAL_LABELS)
    assert table["Id"].is_unique
    assert table["Id"].tolist() == run.infected + run.inhibited
    assert inhibited["Opinion"].isna().all()
    assert run.to_frame()["node"].tolist() == run.infected


def test_inhibited_row_has_start_step_of_inhibition():
    network = engine.Network.from_networkx(nx.path_graph(3, nx.DiGraph))
    run = engine.simulate(network, engine.IndependentActivation(p_positive=1, p_negative=1, quality=0), ["0"])
    assert build_cascade_table(run, REAL_LABELS)[["Id", "Step", "State"]].to_numpy().tolist() == [
        ["0", 0, "active"],
        ["1", 1, "active"],
        ["2", 2, "inhibited"],
    ]
    assert run.until(1).inhibited == []
