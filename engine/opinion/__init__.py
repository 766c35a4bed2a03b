"""Learning influence from ratings, and predicting who rates an item next and with which opinion."""
