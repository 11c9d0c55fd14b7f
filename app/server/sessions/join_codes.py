"""Join codes, and the invites in their QR codes."""

import hmac
import re
import secrets

_CODE_LETTERS = "ACDEFHJKMNPRTWXY3479"  # none that looks like another: no O/0, I/1/L, S/5, B/8, G/6, Z/2, U/V
_CODE_LENGTH = 6


def new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def invite_for(code: str, salt: str) -> str:
    """Give proof that a code was given and not guessed. A session's salt is secret while it has a code."""
    return hmac.digest(salt.encode(), f"invite {code}".encode(), "sha256")[:12].hex()


def read_code(typed: str) -> str:
    """Read a code as typed, whatever its case, spaces or dashes."""
    return re.sub(r"[\W_]", "", typed).upper()
