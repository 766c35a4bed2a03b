"""Out-of-sample comparison of opinion methods."""
