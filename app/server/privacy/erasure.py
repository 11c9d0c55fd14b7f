"""Erasing a person from a session: their name, their id and what they wrote. The game's results stand.

It goes in short steps, between which the game and all others play on: unseat them, replay the log without their
words, rewrite the rows that changed, and put the new state in place. The log replays after every step, and their
`external_id` goes last, so an erasure that was cut short can be sent again.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from app.engine import codec, machine, sight
from app.engine import commands as c
from app.engine.errors import Conflict, Damaged, NotFound, Refusal, Unavailable, Unsupported
from app.engine.game import ERASED
from app.engine.replay import LoggedJudge, LogMismatch, Move, RecordingJudge
from app.engine.seats import HOST, PlayerId
from app.engine.table import Table
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.privacy import queries
from app.server.sessions.service import (
    LoggedMove,
    Person,
    SessionCache,
    SessionEdit,
    SessionLoader,
    SessionRecords,
    SessionState,
    Writer,
    announce,
    lock_sessions,
    no_such_session,
    read_moves,
    sessions_of_lesson,
    unseat,
    waiting_room_id,
)

Whom = Callable[[PlayerId, Person], bool]
Seats = list[tuple[str, PlayerId]]
PupilEraser = Callable[[Connection, str, Collection[PlayerId], int], None]
"""Takes some pupils out of what a lesson holds besides its sessions, at a time. Lessons supply it."""
_TRIES = 10


class _Overtaken(Conflict):
    """Someone else's erasure began meanwhile, and our rows would bring their words back."""

    def __init__(self) -> None:
        super().__init__("overtaken", "Read the log again.")


def _unseat(edit: SessionEdit, seats: Sequence[PlayerId]) -> None:
    """Remove the seats and their names. It comes first, since leaving can seal a draft note."""
    for seat in seats:
        if not edit.session.table.roster.seats[seat].left:
            unseat(edit, seat)
        edit.set_person(seat, Person(ERASED, edit.session.people.by_id[seat].external_id))
    edit.writes.append(partial(queries.delete_sealed_replies, session_id=edit.session.id))


def _erased_seats(session: SessionState) -> set[PlayerId]:
    return {seat for seat, person in session.people.by_id.items() if person.name == ERASED and not person.token_hash}


class _Redaction:
    """Plays a log again without some seats' words, and keeps the table that it gives."""

    def __init__(self, table: Table, seats: Collection[PlayerId]) -> None:
        self.table = table
        self.seats = seats

    def read(self, rows: Sequence[LoggedMove]) -> dict[int, str]:
        """Play the next rows, and give the new text of those that change."""
        try:
            return {row.seq: text for row in rows if (text := self._play(codec.read_move(row.move))) != row.move}
        except Unavailable:
            raise
        except (Refusal, LogMismatch, ValueError, msgspec.DecodeError) as error:
            raise _does_not_replay() from error

    def _play(self, move: Move) -> str:
        """Play a move by its logged verdicts. They are recorded anew, since those of a note quote it."""
        command, game = move.command, self.table.rules.game
        if isinstance(command, c.Submit) and command.player_id in self.seats:
            command = replace(command, action=game.redact(game.action_adapter.validate_python(command.action)))
        judge = RecordingJudge(LoggedJudge(move.verdicts))
        self.table = machine.apply(self.table, command, move.at, judge).table
        return codec.to_text(Move(move.at, command, judge.verdicts or ()))

    def require_same_game(self, session: SessionState) -> None:
        ours, theirs = (sight.scores(table, HOST, session.people.names) for table in (self.table, session.table))
        if self.table.head != session.table.head or ours != theirs:
            raise _does_not_replay()


def _does_not_replay() -> Damaged:
    return Damaged(
        "This session's log does not replay, so nobody's words can be erased from it. Delete it.", reason="log_damaged"
    )


class Eraser:
    """Erases a person, from one session or from all of a key's."""

    def __init__(
        self,
        clock: Clock,
        database: Database,
        loader: SessionLoader,
        cache: SessionCache,
        records: SessionRecords,
        writer: Writer,
        erase_pupils: PupilEraser,
    ) -> None:
        self._clock = clock
        self._database = database
        self._loader = loader
        self._cache = cache
        self._records = records
        self._writer = writer
        self._erase_pupils = erase_pupils

    async def erase_everywhere(self, owner: str, external_id: str) -> Seats:
        """Erase someone from all of a key's sessions and lessons."""

        def whom(_: PlayerId, person: Person) -> bool:
            return person.external_id == external_id

        find = partial(queries.sessions_of, owner=owner, external_id=external_id)
        for room in await self._database.read(partial(find, waiting_rooms_only=True)):
            with suppress(NotFound, Damaged, Unsupported):  # and met again below
                await self._withdraw(await self._cache.current(room), whom)
        return await self._erase_from_each(await self._database.read(find), whom)

    async def erase(self, session_id: str, whom: Whom) -> Seats:
        """Erase someone from one session or, if that is a lesson's, from the whole lesson."""
        if (lesson_id := (await self._cache.current(session_id)).lesson_id) is None:
            return await self._erase_from(session_id, whom)
        seats = await self._withdraw(await self._cache.current(waiting_room_id(lesson_id)), whom)
        session_ids = await self._database.read(partial(sessions_of_lesson, lesson_id=lesson_id, seats=seats))
        # The waiting room is last, since an erasure that is sent again finds them there.
        return await self._erase_from_each(
            sorted(session_ids, key=waiting_room_id(lesson_id).__eq__), lambda seat, _: seat in seats
        )

    async def _withdraw(self, session: SessionState, whom: Whom) -> list[PlayerId]:
        """Unseat someone, and give their seats. In a lesson it comes first, so that no new table seats them."""
        seats = [seat for seat, person in session.people.by_id.items() if seat != HOST and whom(seat, person)]

        def withdraw(edit: SessionEdit) -> None:
            _unseat(edit, seats)
            if session.policy.is_waiting_room:
                edit.writes.append(lambda each: self._erase_pupils(each, str(session.lesson_id), seats, edit.at))

        if seats:
            await self._writer.submit(session, withdraw)
        return seats

    async def _erase_from_each(self, session_ids: Sequence[str], whom: Whom) -> Seats:
        """Erase someone from sessions. One that cannot be read holds up none of the others."""
        erased: Seats = []
        damaged, unsupported = [], None
        for session_id in session_ids:
            try:
                erased += await self._erase_from(session_id, whom)
            except NotFound:
                pass  # it has just been deleted
            except Damaged:
                damaged.append(session_id)
            except Unsupported as error:
                unsupported = error
        if unsupported:
            raise unsupported
        if damaged:
            raise Damaged(
                "Erased, but not from these sessions, which are damaged: {sessions}. Delete them.",
                reason="erased_in_part",
                sessions=list(damaged),
            )
        return erased

    async def _erase_from(self, session_id: str, whom: Whom) -> Seats:
        if not (seats := await self._withdraw(await self._cache.current(session_id), whom)):
            return []
        for _ in range(_TRIES):
            try:
                await self._erase_words(await self._cache.current(session_id), seats)
            except _Overtaken:
                continue
            return [(session_id, seat) for seat in seats]
        raise Unavailable(
            "Other erasures from this session got in the way. Send this one again.", reason="erasure_raced"
        )

    async def _erase_words(self, session: SessionState, seats: Sequence[PlayerId]) -> None:
        # Racing erasures each take out the words of all, so that they write the same rows.
        redaction = _Redaction(Table(session.table.rules), _erased_seats(session))
        pages = [page async for page in self._records.map_log(session, session.tenant, redaction.read)]
        redaction.require_same_game(session)

        def rewrite(connection: Connection, texts: Mapping[int, str]) -> None:
            if not lock_sessions(connection, [session.id]):
                raise no_such_session()
            if queries.seats_named(connection, session.id, ERASED) != redaction.seats:
                raise _Overtaken
            queries.rewrite_moves(connection, session.id, texts)

        for page in filter(None, pages):
            await self._database.write_paced(session.tenant, partial(rewrite, texts=page))

        def finish(connection: Connection) -> SessionState:
            lock_sessions(connection, [session.id])
            if (latest := self._loader.load(connection, session.id, session)) is None:
                raise no_such_session()
            rest = _Redaction(replace(redaction.table, rules=latest.table.rules), redaction.seats)
            rewrite(connection, rest.read(read_moves(connection, session.id, after=session.move_count)))
            rest.require_same_game(latest)
            edit = self._writer.edit(latest)
            edit.at = self._clock.now()
            edit.update(table=rest.table)
            for seat in seats:
                edit.set_person(seat, Person(ERASED))
            edit.write(connection)
            announce(connection, {session.id: edit.session.version})
            return edit.session

        self._writer.adopt(await self._database.write_paced(session.tenant, finish))
