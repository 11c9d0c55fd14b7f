"""Packs, the built-in content and its pictures."""
