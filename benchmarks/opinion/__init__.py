"""Benchmarks of the opinion methods."""
