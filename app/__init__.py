"""Parlour: a game-engine service that referees table games."""
