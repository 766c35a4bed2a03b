"""The sample files, and the scripts that generate them."""
