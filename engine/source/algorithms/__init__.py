"""Numerical algorithms that the locators use."""
