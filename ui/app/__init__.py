"""The page shell and the server warm-up."""
