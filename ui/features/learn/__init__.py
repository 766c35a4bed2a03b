"""The Learn page: lessons and a game. It neither reads nor changes the user's data and settings."""

from ui.state.pages import PageGroup, PageSpec

PAGE = PageSpec(
    key="learn",
    title="Learn",
    heading="Why does it work?",
    script="pages/Learn.py",
    icon="school",
    group=PageGroup.END,
    order=10,
    render="view:render_page",
    get_heading="view:get_heading",
    is_link_target=False,
)
