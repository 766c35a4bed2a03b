"""Graph file writers and atomic file output."""
