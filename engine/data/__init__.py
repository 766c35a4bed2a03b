"""Immutable containers: networks, cascades, ratings and repost logs."""
