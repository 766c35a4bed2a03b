"""Graph file parsers, one module per format."""
