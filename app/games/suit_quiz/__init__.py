"""A classroom game: right answers buy swaps in a Spanish card game."""
