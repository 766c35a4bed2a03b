"""Exceptions of the opinion package."""

from engine.errors import InputError


class InsufficientRatingsError(InputError):
    """The ratings are valid, but too few for the requested method, analysis or cutoff time."""
