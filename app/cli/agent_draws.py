"""The state of an agent's `random`, kept in the folder of `--store`, so that it draws on as if it had not stopped."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from app.client.reading import Turn

_State = tuple[int, tuple[int, ...], float | None]


class _LastTurn(msgspec.Struct):
    """Both states are kept, since the command may have stopped before or after it sent the move."""

    key: tuple[str, str | None, int]
    before: _State
    after: _State


class KeptDraws:
    """One process's draws. Without a `path` it keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._last: _LastTurn | None = None

    @contextmanager
    def during(self, turn: Turn) -> Iterator[None]:
        """Take up the stored state in this process's first turn, and store the state after each."""
        if self._path is None:
            yield
            return
        key = (turn.session_id, turn.step, turn.version)
        if self._last is None:
            with suppress(OSError, msgspec.DecodeError):  # there is none yet, or a power cut has left it empty
                stored = msgspec.json.decode(self._path.read_bytes(), type=_LastTurn)
                random.setstate(stored.before if stored.key == key else stored.after)
        # A turn whose move was refused is taken up again at its first try.
        before = self._last.before if self._last and self._last.key == key else random.getstate()
        yield
        self._last = _LastTurn(key, before, random.getstate())
        with suppress(OSError):  # the move is worth more than its draws
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(msgspec.json.encode(self._last))
            draft.replace(self._path)
