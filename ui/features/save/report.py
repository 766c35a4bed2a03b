"""Collection of the report's sections from the pages."""

from engine.data.labels import REAL_LABELS, LabelFormatter
from engine.errors import InputError
from engine.progress import Progress
from engine.views.pseudonyms.pseudonymizer import Pseudonymizer
from engine.views.section import Section
from ui.components.error_text import format_error
from ui.state.export_settings import get_export_settings
from ui.state.pages import PageSpec, discover_pages
from ui.state.workspace import PageHistory, Workspace

_DEFAULT_REPORT_PAGE = "cascade"


def list_report_pages() -> list[str]:
    """Return the keys of the pages that have report sections, in sidebar order."""
    return [key for key, page in discover_pages().items() if page.build_sections]


def list_selected_pages(workspace: Workspace) -> list[str]:
    """Return the keys of the pages in the report, in sidebar order. By default they are the visited pages."""
    selected_keys = get_export_settings(workspace).report_pages
    if selected_keys is not None:
        return [key for key in list_report_pages() if key in selected_keys]
    visited_keys = workspace.get_settings(PageHistory).visited_pages
    return [key for key in list_report_pages() if key in visited_keys] or [_DEFAULT_REPORT_PAGE]


def get_label_formatter(workspace: Workspace) -> LabelFormatter:
    """Return the workspace's `Pseudonymizer` if pseudonyms are on, and otherwise `REAL_LABELS`."""
    settings = get_export_settings(workspace)
    if not settings.use_pseudonyms:
        return REAL_LABELS
    dataset = workspace.dataset
    network = workspace.network
    key = settings.pseudonym_key

    def create_pseudonymizer(progress: Progress) -> Pseudonymizer:
        return Pseudonymizer(
            network,
            key,
            ratings=dataset.ratings,
            cascades=dataset.cascades,
            log=dataset.log,
            private_terms=[] if dataset.sample else [dataset.title],
        )

    return workspace.compute("Assigning pseudonyms", (dataset, network, key), create_pseudonymizer)


def build_report_sections(workspace: Workspace, page_keys: list[str], formatter: LabelFormatter) -> list[Section]:
    """Return the sections of each of `page_keys`."""
    pages = discover_pages()
    return [section for key in page_keys for section in _build_page_sections(workspace, pages[key], formatter)]


def _build_page_sections(workspace: Workspace, page: PageSpec, formatter: LabelFormatter) -> list[Section]:
    assert page.build_sections is not None
    try:
        sections: list[Section] = page.resolve_reference(page.build_sections)(workspace, formatter)
    except InputError as error:
        raise InputError(
            f"{page.title} has no finding to report, so leave it out or go to its page. ",
            format_error(error, page.load_controls()),
            code=error.code,
        ) from None
    return sections
