"""The bounds on a session's log, and each seat's own budget within them.

A game's rules bound the moves that close a step. Those that leave it open, such as drafts and amendments, can be
repeated without end, so they are charged to their seat. A seat that has spent its budget can still finish each step.
"""

from collections.abc import Mapping

from app.engine import commands as c
from app.engine.errors import Conflict
from app.engine.seats import PlayerId
from app.engine.table import Table
from app.server.sessions.state import SessionState

_BYTES_PER_CHARGE = 1024
_MIN_SHARES = 15  # a table of twelve, its referee, and two for the moves that are not charged
_MOVES_TO_PLAY_OUT = 10_000
# A full session can still be played out by its timers, left and ended.
_ALWAYS_ALLOWED = (c.Timeout, c.Skip, c.Leave, c.Start, c.Resume, c.Rewind, c.Finish, c.Abort)


def require_room(session: SessionState, command: c.Command, max_moves: int) -> None:
    if session.move_count >= max_moves and not isinstance(command, _ALWAYS_ALLOWED):
        raise Conflict(
            "too_many_moves",
            "A session takes {limit} moves. The host can finish it.",
            reason="too_many_moves",
            limit=max_moves,
        )


def is_runaway(session: SessionState, max_moves: int) -> bool:
    """Has it gone far past its limit, as only a faulty game whose default moves lead nowhere can?"""
    return session.move_count >= max_moves + _MOVES_TO_PLAY_OUT and not session.table.over


def charge(
    session: SessionState, move: c.Submit, after: Table, logged_bytes: int, max_moves: int
) -> Mapping[PlayerId, int]:
    """What each seat has spent, once this move is made. A long one counts once for each KiB."""
    if after.head.status != "playing":
        return session.budgets_spent
    if (step := after.step(move.player_id)).key != move.step or move.player_id not in step.waiting:
        return session.budgets_spent
    budget = max_moves // max(_MIN_SHARES, len(after.roster.active) + 3)
    if (spent := session.budgets_spent.get(move.player_id, 0)) >= max(1, budget):
        raise Conflict(
            "too_many_moves",
            "You have sent too many drafts or changes. A final move is still taken.",
            reason="too_many_drafts",
        )
    return {**session.budgets_spent, move.player_id: spent + 1 + logged_bytes // _BYTES_PER_CHARGE}
