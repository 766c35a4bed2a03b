"""Export of results as an HTML report, or as node columns of a graph file."""
