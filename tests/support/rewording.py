"""Replacement of all message text, to test that no code depends on it."""

from engine.data.diagnostics import Diagnostic
from engine.errors import InputError, flatten_message


def reword_all_messages(monkeypatch):
    """Replace every literal part of each error and diagnostic that is created from now on."""
    init_diagnostic = Diagnostic.__init__
    init_error = InputError.__init__

    def reword_message(message):
        return tuple("reworded" if isinstance(part, str) else part for part in flatten_message(message))

    def init_reworded_diagnostic(self, kind, message, *args, **kwargs):
        init_diagnostic(self, kind, reword_message(message), *args, **kwargs)

    def init_reworded_error(self, *message, **kwargs):
        init_error(self, reword_message(message), **kwargs)

    monkeypatch.setattr(Diagnostic, "__init__", init_reworded_diagnostic)
    monkeypatch.setattr(InputError, "__init__", init_reworded_error)
