"""The public readers, which combine formats, columns and platforms into data containers."""
