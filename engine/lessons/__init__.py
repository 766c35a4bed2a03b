"""The lessons and the source-finding game, on synthetic networks."""
