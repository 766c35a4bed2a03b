"""Widgets that depend on no feature."""
