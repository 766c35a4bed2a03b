"""Maintenance scripts. They are not part of the wheel."""
