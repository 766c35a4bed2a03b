"""Links between pages, by page key."""

from itertools import groupby
from operator import attrgetter

import streamlit as st

from ui.state.pages import PageGroup, discover_pages
from ui.state.registry import get_workspace

_GROUP_TITLES = {PageGroup.DATA: "Data", PageGroup.PAST: "What happened", PageGroup.FUTURE: "What comes next"}


def render_navigation() -> None:
    """Render a link to every page, by group."""
    for group, pages in groupby(discover_pages().values(), attrgetter("group")):
        with st.container(key=f"navigation-{group.name.lower()}"):
            if group in _GROUP_TITLES:
                st.html(f'<p class="navigation-title">{_GROUP_TITLES[group]}</p>')
            for page in pages:
                render_page_link(page.key)


def render_page_link(page_key: str, label: str | None = None) -> None:
    """Render a link to a page. The default `label` is its title."""
    page = discover_pages()[page_key]
    st.page_link(page.script, label=label or page.title, icon=f":material/{page.icon}:")


def switch_page(page_key: str, request: object = None) -> None:
    """End this run and open a page, after its `handle_request` has applied any `request` to the settings."""
    page = discover_pages()[page_key]
    if request is not None:
        if page.handle_request is None:
            raise ValueError(f"The page {page_key!r} accepts no request; got {request!r}.")
        workspace = get_workspace()
        page.resolve_reference(page.handle_request)(workspace, request)
        workspace.mark_changed()
    st.switch_page(page.script)
