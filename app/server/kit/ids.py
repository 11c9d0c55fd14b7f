"""Ids of sessions, packs, keys and the like."""

import secrets


def new_id(prefix: str, now: int) -> str:
    """Make an id that cannot be guessed. Ids sort by age, which pages lists and keeps new rows together on disk."""
    return f"{prefix}_{now:011x}{secrets.token_hex(12)}"
