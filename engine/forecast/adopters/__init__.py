"""The next adopter of a cascade: features of each candidate, and a neural network that ranks them."""
