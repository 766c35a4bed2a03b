"""A scene as it is sent to the browser, with display indices in place of node indices."""

import hashlib
import json
from dataclasses import asdict
from typing import Any

import numpy as np

from engine.arrays import FloatArray
from engine.data.cascade import SOURCE, UNKNOWN, Cascade
from engine.data.network import Network
from engine.topics.topics import Topics
from engine.views.palette import INFECTED, INHIBITED, NEGATIVE, POSITIVE
from engine.views.player.graph_payload import NOT_DRAWN, GraphPayload
from engine.views.player.timeline import Timeline, build_timeline
from engine.views.scene import NO_GROUP, Coloring, NodeGroup, Scene

_MAIN_TOPIC_COUNT = 2


def encode_scene(network: Network, graph: GraphPayload, scene: Scene) -> str:
    """Return `scene` as JSON. Equal scenes give equal text, which lets the player skip an update."""
    scene.validate_network(network)
    payload = {
        "base": scene.base and encode_coloring(scene.base, graph),
        "highlight": scene.highlight and encode_coloring(scene.highlight, graph),
        "cascade": _encode_cascade(scene.cascade, graph) if scene.cascade else None,
        "autoplay": bool(scene.autoplay),
        "markers": [{**_encode_anchor(marker.node, graph), "label": marker.label} for marker in scene.markers],
        "tooltips": {
            int(graph.display_indices[node]): text
            for node, text in scene.tooltips.items()
            if graph.display_indices[node] != NOT_DRAWN
        },
        "measures": [_encode_measure(name, values, graph) for name, values in scene.measures.items()],
        "focus": None if scene.focus is None else _encode_anchor(scene.focus, graph),
        "zoomToHighlight": bool(scene.zoom_to_highlight),
        "interests": None if scene.topics is None else _encode_interests(scene.topics, graph),
    }
    return json.dumps(payload, separators=(",", ":"), allow_nan=False)


def encode_coloring(coloring: Coloring, graph: GraphPayload) -> dict[str, Any]:
    """Return the payload of `coloring`. Its group counts include the nodes that are not drawn."""
    group_indices = coloring.group_indices
    counts = np.bincount(group_indices[group_indices != NO_GROUP], minlength=len(coloring.groups)).tolist()
    intensities = None
    if coloring.intensities is not None:
        intensities = np.nan_to_num(coloring.intensities[graph.drawn_nodes]).clip(0, 1).round(2).tolist()
    return {
        "groups": [{**asdict(group), "count": count} for group, count in zip(coloring.groups, counts, strict=True)],
        "groupIndices": group_indices[graph.drawn_nodes].tolist(),
        "intensities": intensities,
        "intensityLabel": coloring.intensity_label,
    }


def _encode_anchor(node: int, graph: GraphPayload) -> dict[str, int]:
    """Include the coordinates, so that a marker or the focus can point at a node that is not drawn."""
    x, y = graph.positions[node].tolist()
    return {"node": int(graph.display_indices[node]), "x": x, "y": y}


def _encode_measure(name: str, values: FloatArray, graph: GraphPayload) -> dict[str, Any]:
    """Return the finite `values` by display index, to six significant digits."""
    drawn_values = values[graph.drawn_nodes]
    indices = np.flatnonzero(np.isfinite(drawn_values)).tolist()
    return {"name": name, "values": {index: float(f"{drawn_values[index]:.6g}") for index in indices}}


def _encode_interests(topics: Topics, graph: GraphPayload) -> dict[str, Any]:
    """Return the main topics and their percentages, indexed by rank and then by display index."""
    interests = topics.interests[graph.drawn_nodes]
    topic_indices = np.argsort(-interests, axis=1, kind="stable")[:, :_MAIN_TOPIC_COUNT]
    percentages = np.rint(100 * np.take_along_axis(interests, topic_indices, axis=1)).astype(int)
    return {"names": topics.names, "topicIndices": topic_indices.T.tolist(), "percentages": percentages.T.tolist()}


def _encode_cascade(cascade: Cascade, graph: GraphPayload) -> dict[str, Any]:
    timeline = build_timeline(cascade)
    payload = {
        **_encode_frames(cascade, timeline),
        **_encode_events(cascade, timeline, graph),
        "inhibitionIntervals": _encode_inhibition_intervals(timeline, graph),
    }
    return {**payload, "id": hashlib.sha256(json.dumps(payload).encode()).hexdigest()[:20]}


def _encode_frames(cascade: Cascade, timeline: Timeline) -> dict[str, Any]:
    """Return the time axis and the counts by frame, which include the nodes that are not drawn."""
    times = timeline.times.tolist()
    has_dates = cascade.clock.kind == "date"
    source_times = cascade.times[cascade.parents == SOURCE]
    return {
        "times": times,
        "formattedTimes": [cascade.clock.format_time(time) for time in times],
        "timeLabel": "Date" if has_dates else cascade.time_label,
        "hasDates": has_dates,
        "discreteTime": bool(cascade.discrete_time),
        "isComplete": timeline.is_complete,
        "playbackPositions": timeline.playback_positions.tolist(),
        "states": _encode_states(cascade, timeline),
        "infectedCounts": timeline.infected_counts.tolist(),
        "sourceCounts": np.searchsorted(source_times, timeline.times, side="right").tolist(),
    }


def _encode_states(cascade: Cascade, timeline: Timeline) -> list[dict[str, Any]]:
    """Return each state's style and counts by frame. The inhibited state, if it occurs, is last."""
    if cascade.signed:
        states = [
            (NodeGroup("Positive", POSITIVE), timeline.positive_counts),
            (NodeGroup("Negative", NEGATIVE, "triangle"), timeline.negative_counts),
        ]
    else:
        states = [(NodeGroup("Infected", INFECTED), timeline.infected_counts)]
    if len(timeline.inhibition_intervals.nodes):
        states.append((NodeGroup("Inhibited", INHIBITED, "cross"), timeline.inhibited_counts))
    return [{**asdict(group), "counts": counts.tolist()} for group, counts in states]


def _encode_events(cascade: Cascade, timeline: Timeline, graph: GraphPayload) -> dict[str, Any]:
    """Return the infections of the drawn nodes, in order of time."""
    is_drawn = graph.display_indices[cascade.nodes] != NOT_DRAWN
    parents = cascade.parents[is_drawn]
    is_negative = cascade.signed & (cascade.opinions[is_drawn] < 0)
    return {
        "nodes": graph.display_indices[cascade.nodes[is_drawn]].tolist(),
        "frames": timeline.get_frame_indices(cascade.times[is_drawn]).tolist(),
        "parents": np.where(parents < 0, NOT_DRAWN, graph.display_indices[parents.clip(0)]).tolist(),
        "stateIndices": is_negative.astype(int).tolist(),
        "sourceEvents": np.flatnonzero(parents == SOURCE).tolist(),
        "unknownParentEvents": np.flatnonzero(parents == UNKNOWN).tolist(),
    }


def _encode_inhibition_intervals(timeline: Timeline, graph: GraphPayload) -> list[list[int]]:
    """Return rows of display index, start frame and exclusive end frame."""
    nodes, start_times, end_times = timeline.inhibition_intervals
    display_indices = graph.display_indices[nodes]
    start_frames = timeline.get_frame_indices(start_times)
    end_frames = timeline.get_frame_indices(end_times)
    return np.column_stack([display_indices, start_frames, end_frames])[display_indices != NOT_DRAWN].tolist()
