"""Descriptive analyses of ratings: polarity patterns and influence attribution."""
