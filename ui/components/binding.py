"""Binding of widgets to values in the workspace.

Streamlit discards the state of a widget that is not rendered, so the workspace holds each value and the widget mirrors
it. The workspace is written only in a widget's `on_change` callback.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

_BOUND_KEYS = "bound widget keys"  # of the current run
_MOUNTED_KEYS = "mounted widget keys"  # of the previous run, if it completed on the same page
_COMPLETED_RUN = "completed run"


@contextmanager
def track_bound_widgets(page_key: str) -> Iterator[None]:
    """Record which bound widgets are mounted in the browser when the run completes.

    Sending a mounted widget its value again would erase text that is being typed. Any other widget must be sent its
    value even if Streamlit still has it: the browser mounts it with its default, and would report that as a change.
    """
    st.session_state[_MOUNTED_KEYS] = st.session_state.pop(_COMPLETED_RUN, {}).get(page_key, ())
    st.session_state[_BOUND_KEYS] = set()
    yield
    st.session_state[_COMPLETED_RUN] = {page_key: st.session_state[_BOUND_KEYS]}


def bind_value(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Return the keyword arguments of a widget that shows `value` and passes the user's new value to `on_change`."""
    st.session_state.setdefault(_BOUND_KEYS, set()).add(key)
    if key not in st.session_state.get(_MOUNTED_KEYS, ()) or st.session_state.get(key) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def bind_widget(
    settings: object, name: str, *, scope: str = "", on_change: Callable[[], object] | None = None
) -> dict[str, Any]:
    """Return the keyword arguments that bind a widget to the field or dict entry `name` of `settings`.

    `on_change` is called after the new value is stored.
    """

    def store_value(value: object) -> None:
        if isinstance(settings, dict):
            settings[name] = value
        else:
            setattr(settings, name, value)
        if on_change is not None:
            on_change()

    value = settings[name] if isinstance(settings, dict) else getattr(settings, name)
    return bind_value(format_widget_key(settings, name, scope), value, store_value)


def format_widget_key(settings: object, name: str, scope: str = "") -> str:
    """Return the widget key "<scope>.<name>". The default `scope` is the class name of `settings`."""
    return f"{scope or type(settings).__name__}.{name}"
