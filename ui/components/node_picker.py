"""A searchable multiselect of nodes."""

from typing import Any

import numpy as np
import streamlit as st

from engine.data.network import Network
from engine.io.readers.node_lists import resolve_node_id
from ui.components.binding import bind_value, format_widget_key

MAX_OPTIONS = 8_000  # a longer list slows down every rerun


def render_node_picker(
    label: str, network: Network, settings: object, name: str, *, scope: str = "", **options: Any
) -> None:
    """Render a multiselect for the list of node ids in the field `name` of `settings`.

    A network of more than `MAX_OPTIONS` nodes lists those of highest out-degree, and accepts any typed id or label.
    `options` are passed to `st.multiselect`.
    """

    def store_selection(entries: list[str]) -> None:
        node_ids = (resolve_node_id(network, entry) or entry for entry in entries)
        setattr(settings, name, list(dict.fromkeys(node_ids)))

    selected_ids = getattr(settings, name)
    listed_nodes = np.argsort(-network.out_degrees, kind="stable")[:MAX_OPTIONS].tolist()
    listed_nodes += [node for node in network.get_indices(selected_ids).tolist() if node >= 0]
    labels = {network.ids[node]: network.labels[node] for node in listed_nodes}
    st.multiselect(
        label,
        list(labels),
        format_func=lambda node_id: labels.get(node_id, node_id),
        accept_new_options=network.n_nodes > MAX_OPTIONS,
        select_all=False,
        **{"placeholder": "Type a name", **options},
        **bind_value(format_widget_key(settings, name, scope), selected_ids, store_selection),
    )
