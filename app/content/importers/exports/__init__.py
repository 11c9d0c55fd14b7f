"""Readers of the formats that quiz tools export, in which the right option is never in doubt."""
