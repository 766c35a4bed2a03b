"""One package for each page. Its `__init__.py` declares a `PageSpec`."""
