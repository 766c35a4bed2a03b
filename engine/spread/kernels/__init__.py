"""The numba kernels that run the spreading models."""
