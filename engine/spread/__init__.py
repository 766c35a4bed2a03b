"""Spreading models and their simulation."""
