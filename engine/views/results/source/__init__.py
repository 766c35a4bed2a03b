"""Views of source estimates and of locator evaluations."""
