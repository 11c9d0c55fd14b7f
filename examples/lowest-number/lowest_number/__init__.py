"""Lowest Number, a game plug-in for Parlour. The entry point in pyproject.toml names `GAME`."""

from lowest_number.game import LowestNumber

GAME = LowestNumber()
