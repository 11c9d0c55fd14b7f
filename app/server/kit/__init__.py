"""Plumbing that knows no game and no feature."""
