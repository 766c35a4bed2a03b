"""The Home page."""

from ui.state.pages import PageGroup, PageSpec

PAGE = PageSpec(
    key="home",
    title="Home",
    heading="Headwater",
    script="app.py",
    icon="home",
    group=PageGroup.START,
    order=10,
    render="view:render_page",
    is_link_target=False,
)
