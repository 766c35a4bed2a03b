"""Synthetic communities, from which several lessons and the game build their networks."""

from typing import Any

import networkx as nx
import numpy as np

from engine.arrays import FloatArray
from engine.data.network import Network
from engine.graph.layout import lay_out
from engine.spread.models.topic_si import TopicSI


def build_communities(community_count: int, community_size: int, links_per_node: int) -> "nx.Graph[int]":
    """Return disjoint, identical Barabási–Albert graphs. The first nodes of each are its hubs."""
    community = nx.barabasi_albert_graph(community_size, links_per_node, seed=0)
    return nx.disjoint_union_all([community] * community_count)


def compute_community_positions(community_size: int, links_per_node: int) -> FloatArray:
    """Return the node positions of one community of `build_communities`, centered on the origin."""
    positions = lay_out(to_numbered_network(build_communities(1, community_size, links_per_node))).positions
    return positions - positions.mean(axis=0)


def to_numbered_network(graph: "nx.Graph[Any]") -> Network:
    """Convert `graph` to a network whose ids count from 1, which keeps its labels short."""
    return Network.from_networkx(nx.convert_node_labels_to_integers(graph, first_label=1))


def build_community_interests(community_count: int, community_size: int) -> FloatArray:
    """Return an interest matrix with one topic for each community, whose members give that topic a weight of 0.9."""
    interests = np.where(np.eye(community_count), 0.9, 0.1 / (community_count - 1))
    return np.repeat(interests, community_size, axis=0)


def build_message_model(interests: FloatArray, topic_mix: FloatArray) -> TopicSI:
    return TopicSI(interests, topic_mix, **TopicSI.presets["Strong topics"])
