"""Instances of every registered spreading model."""

import networkx as nx
import numpy as np
import pytest

from engine.data.network import Network
from engine.spread.models.registry import MODELS

KARATE = Network.from_networkx(nx.karate_club_graph())

parametrize_models = pytest.mark.parametrize("model_class", MODELS.values(), ids=list(MODELS))


def build_model(model_class, network, **values):
    """Return a `model_class` for `network`, with synthetic inputs. Activation probabilities default to 0.5."""
    available_inputs = {"topics": np.random.default_rng(0).dirichlet([0.3] * 3, network.n_nodes), "item": [1, 0, 0]}
    inputs = {name: available_inputs[name] for name in model_class.required_inputs}
    probabilities = {name: 0.5 for name in model_class.get_parameters() if name == "p" or name.startswith("p_")}
    return model_class(**inputs | probabilities | values)
