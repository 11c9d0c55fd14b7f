"""Ids, join codes and tokens. Tokens are stored hashed.

A token's ticket is its hash, and what is stored is the ticket's hash. So a ticket needs no row, dies with its
token, and cannot be turned back into one.
"""

import hashlib
import hmac
import re
import secrets

KEY_PREFIX = "key_"
PACK_PREFIX = "pack_"
SEAT_PREFIX = "seat_"

_CODE_LETTERS = "ACDEFHJKMNPRTWXY3479"  # none that looks like another: no O/0, I/1/L, S/5, B/8, G/6, Z/2, U/V
_CODE_LENGTH = 6


def new_id(prefix: str, now: int) -> str:
    """Cannot be guessed. Sorts by age, which pages lists and keeps new rows together on disk."""
    return f"{prefix}_{now:011x}{secrets.token_hex(12)}"


def new_token(prefix: str = SEAT_PREFIX) -> str:
    return prefix + secrets.token_urlsafe(24)


def ticket_for(token: str) -> str:
    return hashlib.sha256(b"ticket " + token.encode()).hexdigest()


def hash_ticket(ticket: str) -> str:
    return hashlib.sha256(b"stored " + ticket.encode()).hexdigest()


def hash_token(token: str) -> str:
    return hash_ticket(ticket_for(token))


def new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def invite_for(code: str, salt: str) -> str:
    """Proof that a code was given and not guessed. A session's salt is secret for as long as it has a code."""
    return hmac.digest(salt.encode(), f"invite {code}".encode(), "sha256")[:12].hex()


def read_code(typed: str) -> str:
    """A code is read whatever its case, spaces or dashes."""
    return re.sub(r"[\W_]", "", typed).upper()
