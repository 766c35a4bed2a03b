"""Benchmarks of the analyses of observed cascades."""
