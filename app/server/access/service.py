"""Making API keys."""

from sqlalchemy import Connection

from app.server.access import queries as keys
from app.server.access import tokens
from app.server.sessions.tables import KeyRow


def create_key(connection: Connection, name: str, now: int) -> tuple[str, str]:
    """A new key's id, and the key itself."""
    token = tokens.new_token(tokens.KEY_PREFIX)
    key = KeyRow(id=tokens.new_id("kid", now), name=name, token_hash=tokens.hash_token(token), created_at=now)
    keys.insert_key(connection, key)
    return key.id, token
