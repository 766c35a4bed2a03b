"""Display of invalid input and stopped jobs, in place of a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import streamlit as st

from engine.errors import InputError, Stopped
from ui.components.error_text import Controls, format_error
from ui.components.text import escape_markdown
from ui.state.workspace import Workspace

_enclosing_controls: ContextVar[Controls | None] = ContextVar("enclosing_controls", default=None)


@contextmanager
def handle_user_errors(workspace: Workspace, controls: Controls | None = None) -> Iterator[None]:
    """Show an `InputError` or a stopped job in place of the rest of the block, and continue after the block.

    `controls` gives the block's widgets by parameter name, in addition to those of enclosing blocks and the page.
    """
    token = _enclosing_controls.set(_merge_controls(controls))
    try:
        yield
    except InputError as error:
        render_error(error)
    except Stopped as stopped:
        st.info(f"{stopped}: stopped.")
        st.button("Start again", key=f"restart {stopped}", on_click=workspace.restart_stopped_jobs)
    finally:
        _enclosing_controls.reset(token)


def render_error(error: InputError, controls: Controls | None = None) -> None:
    """Render `error` with the labels of `controls`, and of the enclosing blocks, in place of parameter names."""
    st.error(escape_markdown(format_error(error, _merge_controls(controls))))


def _merge_controls(controls: Controls | None) -> Controls:
    return {**(_enclosing_controls.get() or {}), **(controls or {})}
