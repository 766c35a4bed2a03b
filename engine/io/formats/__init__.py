"""File formats: from bytes to a table of text or a parsed graph."""
