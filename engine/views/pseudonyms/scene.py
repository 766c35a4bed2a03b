"""The translation of a scene to the network of a `Pseudonymizer`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.data.cascade import SOURCE, Cascade, InhibitionIntervals
from engine.data.labels import DeferredText, render_text
from engine.topics.topics import Topics
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.scene import Coloring, Marker, Scene


def pseudonymize_scene(scene: Scene, pseudonymizer: Pseudonymizer) -> Scene:
    """Return `scene` on `pseudonymizer.network`, with every list of nodes in an order that ignores the row numbers.

    Only the fields named here are copied. A tooltip is omitted unless it is a `DeferredText`.
    """
    scene.validate_network(pseudonymizer.original_network)
    ranks = pseudonymizer.ranks.tolist()
    tooltips = {
        ranks[node]: text.render(pseudonymizer)
        for node, text in scene.tooltips.items()
        if isinstance(text, DeferredText)
    }
    return Scene(
        base=scene.base and _pseudonymize_coloring(scene.base, pseudonymizer),
        highlight=scene.highlight and _pseudonymize_coloring(scene.highlight, pseudonymizer),
        cascade=None if scene.cascade is None else _pseudonymize_cascade(scene.cascade, pseudonymizer),
        autoplay=scene.autoplay,
        markers=_pseudonymize_markers(scene.markers, pseudonymizer),
        tooltips=dict(sorted(tooltips.items())),
        focus=None if scene.focus is None else ranks[scene.focus],
        zoom_to_highlight=scene.zoom_to_highlight,
        topics=scene.topics and _pseudonymize_topics(scene.topics, pseudonymizer),
        measures={
            render_text(name, pseudonymizer): np.asarray(values)[pseudonymizer.order]
            for name, values in scene.measures.items()
        },
        posts=_redact_posts(scene, pseudonymizer),
    )


def _pseudonymize_coloring(coloring: Coloring, pseudonymizer: Pseudonymizer) -> Coloring:
    return Coloring(
        groups=[replace(group, label=render_text(group.label, pseudonymizer)) for group in coloring.groups],
        group_indices=coloring.group_indices[pseudonymizer.order],
        intensities=None if coloring.intensities is None else coloring.intensities[pseudonymizer.order],
        intensity_label=render_text(coloring.intensity_label, pseudonymizer),
    )


def _pseudonymize_markers(markers: Sequence[Marker], pseudonymizer: Pseudonymizer) -> list[Marker]:
    network = pseudonymizer.original_network
    nodes_by_label: dict[str, list[int]] = {}
    for marker in markers:
        is_name = marker.label in (network.labels[marker.node], network.ids[marker.node])
        label = pseudonymizer.labels[marker.node] if is_name else render_text(marker.label, pseudonymizer)
        nodes_by_label.setdefault(label, []).append(int(pseudonymizer.ranks[marker.node]))
    return [Marker(node, label) for label, nodes in nodes_by_label.items() for node in sorted(nodes)]


def _pseudonymize_cascade(cascade: Cascade, pseudonymizer: Pseudonymizer) -> Cascade:
    ranks = pseudonymizer.ranks
    # Ties in time are broken by depth first, because a parent must precede its children.
    depths: dict[int, int] = {}
    for node, parent in zip(cascade.nodes.tolist(), cascade.parents.tolist(), strict=True):
        depths[node] = 0 if parent == SOURCE else depths.get(parent, 0) + 1
    rows = np.lexsort((ranks[cascade.nodes], np.array(list(depths.values())), cascade.times))
    parents = np.where(cascade.parents < 0, cascade.parents, ranks[cascade.parents.clip(0)])
    inhibited, start_times, end_times = cascade.inhibition_intervals
    interval_rows = np.lexsort((ranks[inhibited], start_times))
    return replace(
        cascade,
        network=pseudonymizer.network,
        nodes=ranks[cascade.nodes][rows],
        times=cascade.times[rows],
        parents=parents[rows],
        opinions=cascade.opinions[rows],
        inhibition_intervals=InhibitionIntervals(
            ranks[inhibited][interval_rows], start_times[interval_rows], end_times[interval_rows]
        ),
    )


def _pseudonymize_topics(topics: Topics, pseudonymizer: Pseudonymizer) -> Topics:
    return Topics(
        fingerprint=pseudonymizer.network.fingerprint,
        interests=topics.interests[pseudonymizer.order],
        names=tuple(pseudonymizer.format_topic(topic, name) for topic, name in enumerate(topics.names)),
        origin=topics.origin,
        vocabulary=(),
        word_weights=np.empty((topics.k, 0)),
        word_counts=topics.word_counts[pseudonymizer.order],
    )


def _redact_posts(scene: Scene, pseudonymizer: Pseudonymizer) -> Callable[[int], list[str]]:
    network = pseudonymizer.original_network
    column = network.find_column("text")
    texts = None if column is None else network.nodes[column].fillna("").array

    def get_redacted_posts(node: int) -> list[str]:
        original = int(pseudonymizer.order[node])
        if scene.posts:
            posts = scene.posts(original)
        elif texts is not None:
            posts = [texts[original]]
        else:
            return []
        return [pseudonymizer.redactor.redact_text(str(post)) for post in posts if post]

    return get_redacted_posts
