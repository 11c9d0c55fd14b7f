"""Changing sessions: the group commit, deadlines and house bots."""
