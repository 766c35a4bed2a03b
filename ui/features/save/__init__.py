"""The Save and share page: project files, reports and share links."""

from ui.state.pages import PageGroup, PageSpec

PAGE = PageSpec(
    key="save",
    title="Save and share",
    heading="Save and share",
    script="pages/Save.py",
    icon="ios_share",
    group=PageGroup.END,
    order=20,
    render="view:render_page",
    is_link_target=False,
)
