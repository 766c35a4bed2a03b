"""Visualizations of results, independent of the page or file that displays them."""
