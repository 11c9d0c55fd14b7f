"""Parlour: a game-engine service that referees table games."""

__version__ = "1.1.0"
