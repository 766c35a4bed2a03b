"""File input and output. Imports run one way: readers and writers, platforms, times, columns, formats and export."""
