"""Column parsers: from a table of text to typed arrays."""
