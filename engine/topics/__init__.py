"""Topic models of node text, and the interests of each node."""
