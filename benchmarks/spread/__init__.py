"""Benchmarks of the simulation kernels."""
