"""Scripted matches: many seeded games with one line-up of house bots and outside agents."""
