"""The layout of the Home page."""

import streamlit as st

from engine.views.scene import Scene
from ui.components.graph_view import render_graph_view
from ui.components.navigation import render_page_link, switch_page
from ui.components.text import render_caption, render_summary
from ui.features.home.example import load_example
from ui.state.pages import discover_pages
from ui.state.workspace import Workspace

_EXAMPLE_BUTTON_LABELS = {"cascade": "Try your own message", "source": "Find where it began"}  # By page key.


def render_page(workspace: Workspace) -> None:
    """Render the recorded example, and the links to the other pages."""
    render_summary("See how things spread through a social network, find where they began, and predict who is next.")
    example = load_example()
    message = st.segmented_control(
        "One account posts in a synthetic town. What it says decides where the news goes:",
        list(example.cascades),
        default=next(iter(example.cascades)),
        required=True,
        key="example message",
    )
    cascade = example.cascades[message]
    scene = Scene(example.coloring, cascade=cascade, autoplay=True)
    render_graph_view(example.network, example.layout, scene, key="home", height=400)
    page_key = _render_links()
    render_caption("What you upload stays on the computer that runs Headwater, and no other visitor sees it.")
    if page_key is not None:
        # Deferred, because importing the models and locators would delay the first page.
        from ui.features.home.example_workspace import open_example

        open_example(workspace, message, cascade.infected)
        switch_page(page_key)


def _render_links() -> str | None:
    """Render the buttons and links, and return the key of the page on which the user chose to open the example."""
    clicked_page_key = None
    with st.container(horizontal=True, gap="large", vertical_alignment="center"):
        for page_key, label in _EXAMPLE_BUTTON_LABELS.items():
            icon = f":material/{discover_pages()[page_key].icon}:"
            if st.button(label, key=f"example {page_key}", icon=icon, type="tertiary"):
                clicked_page_key = page_key
        render_page_link("network", "Load your own data")
        render_page_link("learn", "Take a lesson")
    return clicked_page_key
