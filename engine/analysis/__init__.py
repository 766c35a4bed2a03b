"""Analyses of observed cascades."""
