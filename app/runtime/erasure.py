"""Erasing a person from a session: their name, their id and what they wrote. The game's results stand."""

import logging
from collections.abc import Callable, Collection, Sequence

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from app.engine import codec, machine, sight
from app.engine import commands as c
from app.engine.errors import Damaged, NotFound, Refusal
from app.engine.game import ERASED, AnyGame
from app.engine.replay import LoggedJudge, LogMismatch, Move, RecordingJudge
from app.engine.seats import HOST, PlayerId
from app.engine.table import Table
from app.runtime import seating
from app.runtime.draft import Draft
from app.runtime.live import Live, Person
from app.runtime.service import Runtime
from app.runtime.sessions import no_such_session
from app.store import erasure
from app.store import sessions as stored
from app.store.database import announce

log = logging.getLogger("parlour.runtime")
Whom = Callable[[PlayerId, Person], bool]
Seats = list[tuple[str, PlayerId]]


async def erase_everywhere(runtime: Runtime, owner: str, external_id: str) -> Seats:
    """From all of a key's sessions, a transaction each. One that is damaged holds up none of the others."""
    erased: Seats = []
    damaged = []
    for session_id in await runtime.database.read(lambda each: erasure.sessions_of(each, owner, external_id)):
        try:
            erased += await erase(runtime, session_id, lambda _, person: person.external_id == external_id)
        except NotFound:
            pass  # it has just been deleted
        except Damaged:
            damaged.append(session_id)
    if damaged:
        raise Damaged(f"Erased, but not from these sessions, which are damaged: {', '.join(damaged)}. Delete them.")
    return erased


async def erase(runtime: Runtime, session_id: str, whom: Whom) -> Seats:
    """In a transaction of its own, since it replays the log. The row's version tells every writer and cache."""
    known = await runtime.sessions.current(session_id)

    def lock_and_erase(connection: Connection) -> tuple[Live, list[PlayerId]]:
        stored.lock(connection, [session_id])
        if (live := runtime.loader.load(connection, session_id, known)) is None:
            raise no_such_session()
        if not (seats := [seat for seat, person in live.people.by_id.items() if seat != HOST and whom(seat, person)]):
            return live, seats
        draft = runtime.writer.draft(live)
        draft.at = runtime.clock.now()
        _unseat(draft, seats)
        draft.write(connection)  # first, since leaving can seal a draft note
        live = _redact(connection, runtime.writer.draft(draft.live), seats)
        erasure.delete_sealed_replies(connection, session_id)
        announce(connection, {session_id: live.version})
        return live, seats

    live, seats = await runtime.database.write(lock_and_erase)
    runtime.writer.wake_bots(runtime.sessions.install(live))
    return [(session_id, seat) for seat in seats]


def _unseat(draft: Draft, seats: Sequence[PlayerId]) -> None:
    draft.catch_up(draft.at)
    for seat in seats:
        if not draft.live.table.roster.seats[seat].left:
            seating.remove(draft, seat)
        draft.set_person(seat, Person(ERASED))


def _redacted(move: Move, game: AnyGame, seats: Collection[PlayerId]) -> Move:
    command = move.command
    if not isinstance(command, c.Submit) or command.player_id not in seats:
        return move
    action = game.action_adapter.validate_python(command.action)
    redacted = game.redact(action)
    return move if redacted == action else replace(move, command=replace(command, action=redacted))


def _redact(connection: Connection, draft: Draft, seats: Collection[PlayerId]) -> Live:
    """Store the log without their words, and the state that it then gives."""
    live, rows = draft.live, stored.read_moves(connection, draft.live.id)
    try:
        logged = [codec.read_move(row.move) for row in rows]
        moves = [_redacted(move, live.table.rules.game, seats) for move in logged]
        if moves == logged:
            return live
        table, texts = _play_again(live, moves)
    except (Refusal, LogMismatch, ValueError, msgspec.DecodeError) as error:
        log.exception("the log of session %s does not replay", live.id)
        raise Damaged("This session's log does not replay, so nobody can be erased from it. Delete it.") from error
    draft.update(table=table)
    draft.write(connection)
    changed = {row.seq: text for row, text in zip(rows, texts, strict=True) if text != row.move}
    erasure.rewrite_moves(connection, live.id, changed)
    return draft.live


def _play_again(live: Live, moves: Sequence[Move]) -> tuple[Table, list[str]]:
    """By the logged verdicts, which are recorded anew because those of a note quote it."""
    table, texts = Table(live.table.rules), []
    for move in moves:
        judge = RecordingJudge(LoggedJudge(move.verdicts))
        table = machine.apply(table, move.command, move.at, judge).table
        texts.append(codec.to_text(Move(move.at, move.command, judge.verdicts or ())))
    names = live.people.names
    if table.head != live.table.head or sight.scores(table, HOST, names) != sight.scores(live.table, HOST, names):
        raise LogMismatch("it gives another game")
    return table, texts
