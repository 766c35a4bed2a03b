"""The generators of the sample files."""
