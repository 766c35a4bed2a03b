"""Accuracy and speed of the forecasts."""
