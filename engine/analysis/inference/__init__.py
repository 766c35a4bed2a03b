"""Inference of a network from the times of adoptions."""
