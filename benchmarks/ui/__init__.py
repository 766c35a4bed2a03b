"""Benchmarks of the dashboard in a browser."""
