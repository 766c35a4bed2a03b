"""Timings and accuracy figures. Each module runs as `python -m benchmarks.NAME` and prints a table."""
