"""The conformance kit's table, and a way to expect a refusal at it."""

import pytest

from app.engine.errors import Refusal
from app.engine.testing import Play

__all__ = ["Play", "refused"]


def refused(code, saying=None):
    return pytest.raises(Refusal, match=saying, check=lambda refusal: refusal.code == code)
