"""The Network page: samples, uploaded files, and the diagnostics of loading them."""

from ui.state.pages import PageGroup, PageSpec

PAGE = PageSpec(
    key="network",
    title="Network",
    heading="Load a network",
    script="pages/Network.py",
    icon="hub",
    group=PageGroup.DATA,
    order=10,
    render="view:render_page",
)
