"""Benchmarks of the source locators."""
