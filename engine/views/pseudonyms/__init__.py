"""Pseudonymization of exported views and reports."""
