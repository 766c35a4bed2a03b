"""Project files, which store a network with its data, results and settings."""
