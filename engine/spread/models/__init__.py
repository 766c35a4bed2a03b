"""The spreading models, one in each module."""
