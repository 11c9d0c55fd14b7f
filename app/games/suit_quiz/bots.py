"""The house bots."""

from app.engine.bot import Bot

BOTS: dict[str, Bot] = {}
