"""Selection of seeds, blocked nodes and correction sources."""
