"""Summaries, charts, tables and scenes of what-if results, one module for each result type."""
