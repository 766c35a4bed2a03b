"""The per-node values of scenes, as columns for a graph file."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from engine.views.scene import Scene


def build_node_columns(scenes: Iterable[Scene]) -> dict[str, Any]:
    """Return the `columns` argument of `write_network`. If scenes share a column name, the first takes precedence."""
    columns: dict[str, Any] = {}
    for scene in scenes:
        columns = _extract_columns(scene) | columns
    return columns


def _extract_columns(scene: Scene) -> dict[str, Any]:
    columns: dict[str, Any] = dict(scene.measures)
    if scene.topics is not None:
        columns["topic"] = np.array(scene.topics.names, object)[scene.topics.main_topics]
        for name, interests in zip(scene.topics.names, scene.topics.interests.T, strict=True):
            columns[f"interest in {name}"] = interests
    if scene.cascade is not None:
        infections = scene.cascade.to_frame().set_index("node")
        columns["infection time"] = infections["time"]
        columns["infected by"] = infections["parent"]
        if scene.cascade.signed:
            columns["opinion"] = infections["opinion"]
    return columns
