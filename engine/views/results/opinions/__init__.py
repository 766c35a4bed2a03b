"""Summaries, charts, scenes and tables of opinion predictions and analyses."""
