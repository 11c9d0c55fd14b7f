"""Tokens, which are stored hashed, and their stream tickets.

A token's ticket is its hash, and what is stored is the ticket's hash. So a ticket needs no row, dies with its
token, and cannot be turned back into one.
"""

import hashlib
import secrets

KEY_PREFIX = "key_"
PACK_PREFIX = "pack_"
SEAT_PREFIX = "seat_"


def new_token(prefix: str = SEAT_PREFIX) -> str:
    return prefix + secrets.token_urlsafe(24)


def ticket_for(token: str) -> str:
    return hashlib.sha256(b"ticket " + token.encode()).hexdigest()


def hash_ticket(ticket: str) -> str:
    return hashlib.sha256(b"stored " + ticket.encode()).hexdigest()


def hash_token(token: str) -> str:
    return hash_ticket(ticket_for(token))
