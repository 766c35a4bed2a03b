"""A driver that runs the dashboard's pages without a browser, and finds widgets by key."""

import html
import re
from typing import Any, Self
from unittest import mock

import streamlit as st
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Widget

from tests.support.paths import REPOSITORY_ROOT
from ui.components import errors
from ui.features.save.project import write_project
from ui.state.pages import discover_pages
from ui.state.workspace import Workspace

TIMEOUT_SECONDS = 120
_SUMMARY_PATTERN = re.compile(r'class="lead">(.*)</p>', re.DOTALL)
_create_popover = st.popover


def _create_open_popover(label: str, *, key: str, **options: Any) -> Any:
    st.session_state[key] = True
    return _create_popover(label, key=key, **options)


class AppDriver:
    """One visitor's session. Every action reruns the page, and fails the test if the page raises.

    Popovers are always open, because a closed one renders no widgets.
    """

    def __init__(self, page_key: str) -> None:
        self.app = AppTest.from_file(str(REPOSITORY_ROOT / "app.py"), default_timeout=TIMEOUT_SECONDS)
        self.error_codes: list[str] = []  # of the errors that the last run passed to `render_error`
        self.open(page_key)

    def run(self) -> Self:
        with (
            mock.patch.object(st, "popover", _create_open_popover),
            mock.patch.object(errors, "format_error", wraps=vars(errors)["format_error"]) as format_error,
        ):
            self.app.run()
        self.error_codes = [call.args[0].code for call in format_error.call_args_list]
        assert not self.app.exception, "\n".join([self.app.exception[0].message, *self.app.exception[0].stack_trace])
        return self

    def open(self, page_key: str) -> Self:
        self.app.switch_page(discover_pages()[page_key].script)
        return self.run()

    @property
    def widget_keys(self) -> list[str]:
        return list(self._index_widgets())

    def has_widget(self, key: str) -> bool:
        return key in self._index_widgets()

    def get_widget(self, key: str) -> Any:
        widgets = self._index_widgets()
        assert key in widgets, f"No widget has the key {key!r}; the keys are {list(widgets)}"
        return widgets[key]

    def _index_widgets(self) -> dict[str, Widget]:
        nodes = [*self.app.main, *self.app.sidebar]
        return {node.key: node for node in nodes if isinstance(node, Widget) and node.key}

    def set_value(self, key: str, value: object) -> Self:
        self.get_widget(key).set_value(value)
        return self.run()

    def click(self, key: str) -> Self:
        return self.set_value(key, True)

    def upload(self, role: str, content: str | bytes, name: str | None = None) -> Self:
        """Pass a file to the page's first uploader. The default `name` is "<role>.csv"."""
        data = content.encode() if isinstance(content, str) else content
        self.app.file_uploader[0].set_value([(name or f"{role}.csv", data, "text/csv")])
        return self.run()

    @property
    def workspace(self) -> Workspace:
        workspace: Workspace = self.app.session_state.workspace
        return workspace

    def save_project(self) -> bytes:
        """Return the file that "Save project" would download."""
        return write_project(self.workspace)

    @property
    def summary(self) -> str:
        """The text of the first `render_summary` element, or "" if there is none."""
        elements: list[Any] = list(self.app.get("html"))
        matches = (_SUMMARY_PATTERN.search(element.proto.body) for element in elements)
        return next((html.unescape(match[1]) for match in matches if match), "")

    @property
    def errors(self) -> str:
        return " ".join(error.value for error in self.app.error).replace("\\", "")

    @property
    def captions(self) -> str:
        return " ".join(caption.value for caption in self.app.caption).replace("\\", "")

    @property
    def table(self) -> Any:
        """The last table on the page."""
        return self.app.dataframe[-1].value

    def run_snippet(self) -> dict[str, Any]:
        """Execute the last snippet on the page, and return its global variables."""
        variables: dict[str, Any] = {}
        exec(self.app.code[-1].value, variables)
        return variables
