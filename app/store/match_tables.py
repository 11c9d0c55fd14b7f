"""The tables of matches."""
