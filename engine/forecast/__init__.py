"""Forecasts of a running cascade, learned from other cascades: who adopts next, and how large it gets."""
