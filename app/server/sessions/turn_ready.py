"""The notices of `turn.ready`: whom a move has made the game wait for."""

import msgspec

from app.engine.game import Step
from app.engine.seats import PlayerId
from app.engine.table import Table, changed_players, only_parts_changed
from app.server.sessions.queries.fast_store import Notice
from app.server.sessions.state import SessionState

TURN_READY = "turn.ready"
# Other notices take their event's `seq`. These have no event, so each move has a range of its own, above any event's.
_FIRST_SEQ = 2**40
_SEQS_PER_MOVE = 2**16  # more than a session has seats


class OpenStep(msgspec.Struct):
    """The `details` of a notice. The deadline is the seat's own, in Unix milliseconds."""

    phase: str
    step: str
    deadline: int | None


def _awaited_step(table: Table, seat: PlayerId) -> Step | None:
    return table.step(seat) if seat in table.roster.seats and table.awaits(seat) else None


def turn_notices(owner: str, before: Table, session: SessionState) -> list[Notice]:
    """Make a notice for each seat that is newly waited for in a step, but for house bots.

    After a pause, or when a step waits for someone again, a notice repeats an earlier one. The queue drops those.
    """
    table, first_seq = session.table, _FIRST_SEQ + session.move_count * _SEQS_PER_MOVE
    notices: list[Notice] = []
    # Where a class plays apart, one pupil's move must not cost a look at every seat.
    for seat in changed_players(before, table) if only_parts_changed(before, table) else table.awaited():
        if table.roster.seats[seat].bot or (step := _awaited_step(table, seat)) is None:
            continue
        if (earlier := _awaited_step(before, seat)) is not None and earlier.key == step.key:
            continue
        deadline = table.head.origin + table.deadlines[seat] if seat in table.deadlines else None
        details = msgspec.json.encode(OpenStep(step.phase, step.key, deadline)).decode()
        notices.append(Notice(session.id, first_seq + len(notices), owner, TURN_READY, seat, table.head.at, details))
    return notices
