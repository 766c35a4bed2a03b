"""Text preprocessing: tokens, stop words, normalization and collocations."""
