"""The size of a cascade at a later time: features of its prefix, and boosted trees with conformal intervals."""
