"""Evaluation of locators on simulated and on observed cascades."""
