"""Benchmarks of node selection, strength fitting and scaling."""
