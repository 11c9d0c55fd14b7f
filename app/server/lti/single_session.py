"""The links that version 1.0 opened. Each has one session and its rematches, until a teacher starts it afresh."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from app.engine import commands as c
from app.engine import sight
from app.engine.errors import Conflict, NotFound
from app.engine.messages import Message
from app.engine.shapes import SeatResult
from app.server.deliveries.service import PLAYER_FINISHED
from app.server.kit.clock import Clock
from app.server.kit.database import Connection
from app.server.lti import grades, queries
from app.server.lti.activities import Activity
from app.server.lti.classroom import Entrant, SessionWork, seat_entrant, seated_users
from app.server.sessions.service import (
    Notice,
    SessionCache,
    SessionEdit,
    SessionLoader,
    SessionState,
    Writer,
    set_token,
    start_game,
    unseat,
)


def _has_room(session: SessionState) -> bool:
    table, game = session.table, session.table.rules.game
    return not table.over and (table.state is None or game.seats_late) and len(table.roster.active) < game.max_players


def _admit(edit: SessionEdit, entrant: Entrant, token_hash: str) -> None:
    people = edit.session.people.by_id
    seats = [
        each for each in edit.session.table.roster.seats.values() if people[each.id].external_id == entrant.user_id
    ]
    present = next((seat for seat in seats if not seat.left), None)
    # Whoever has left a game under way stays out of it, since a new seat would be a second attempt.
    has_left = any(seat.left and seat.role == "player" and not seat.withdrawn for seat in seats)
    can_play = entrant.role == "pupil" and not has_left and _has_room(edit.session)
    if present and present.role == "spectator" and can_play:
        unseat(edit, present.id)
    elif present:
        set_token(edit, present.id, token_hash)
        return
    elif has_left:
        raise Conflict("removed", "This player has left the game, or was removed from it.", reason="player_removed")
    set_token(edit, seat_entrant(edit, entrant, "player" if can_play else "spectator"), token_hash)


class SessionClassroom:
    def __init__(self, writer: Writer, session: SessionState) -> None:
        self.session = session
        self._writer = writer

    @property
    def pupils(self) -> Collection[str]:
        seats, people = self.session.table.roster.seats, self.session.people.by_id
        seated = seated_users(self.session).items()
        return [user for user, seat in seated if seats[seat].role == "player" and people[seat].token_hash]

    async def as_it_stands(self, activity: Activity) -> Activity:
        return replace(activity, closes_at=activity.closes_at and self.session.config.closes_at)

    async def has_been_played(self) -> bool:
        return self.session.table.state is not None

    async def is_over(self) -> bool:
        return self.session.table.over

    async def adjust(self, old: Activity, new: Activity) -> None:
        def move_closing(edit: SessionEdit) -> None:
            if not edit.session.table.over and (old.closes_at or new.closes_at):
                edit.configure(closes_at=new.closing_time(edit.at), reopened_at=edit.at)

        await self._writer.submit(self.session, move_closing)

    async def start_homework(self, activity: Activity) -> None:
        def start(edit: SessionEdit) -> None:
            table = edit.session.table
            if edit.session.config.closes_at is None and not table.over:  # a rematch, after the date had passed
                edit.configure(closes_at=replace(activity, closes_at=None).closing_time(edit.at), reopened_at=edit.at)
            if table.head.status == "lobby" and len(table.roster.active) >= table.rules.game.min_players:
                start_game(edit)

        if activity.homework:
            await self._writer.submit(self.session, start)

    async def seat_class(self, pupils: Sequence[Entrant], trouble: Message | None) -> None:
        """Seat nobody: the class was seated when the session was made, and others are seated as they come."""

    async def unseat(self, user_ids: Collection[str]) -> None:
        def free_seats(edit: SessionEdit) -> None:
            for user, seat in seated_users(edit.session).items():
                table = edit.session.table
                is_needed = table.state is not None and len(table.roster.active) <= table.rules.game.min_players
                if user in user_ids and is_needed:  # one player fewer would end the game
                    set_token(edit, seat, None)
                elif user in user_ids:
                    unseat(edit, seat)

        await self._writer.submit(self.session, free_seats)

    async def admit(self, entrant: Entrant, token_hash: str) -> None:
        await self._writer.submit(self.session, lambda edit: _admit(edit, entrant, token_hash))

    async def change_host(self, work: SessionWork) -> None:
        await self._writer.submit(self.session, work)

    async def retire(self) -> None:
        with suppress(Conflict, NotFound):
            await self._writer.submit(self.session, lambda edit: edit.apply(c.Abort("host")))


class _Marked(NamedTuple):
    session: SessionState
    seats: Mapping[str, SeatResult]


class SessionGrades:
    """The outbox's consumer. It queues the `grade` and `out_of` of whoever finishes such a session."""

    def __init__(self, clock: Clock, loader: SessionLoader, cache: SessionCache) -> None:
        self._clock = clock
        self._loader = loader
        self._cache = cache
        self._last_marked: _Marked | None = None

    def queue_grade(self, connection: Connection, notice: Notice) -> None:
        link = queries.origin_of(connection, notice.session_id) if notice.topic == PLAYER_FINISHED else None
        activity = link and grades.graded_activity(connection, link, notice.owner)
        if not link or not activity or (marked := self._marked(connection, notice)) is None:
            return
        session, result = marked.session, marked.seats.get(player := str(notice.player_id))
        if result is None or result.grade is None or not result.out_of or not session.people.by_id[player].external_id:
            return
        aborted = session.table.head.status == "aborted" and notice.seq > queries.events_before_move(
            connection, session.id, session.move_count
        )
        earned = grades.Earned(link.id, activity.title, result.grade, result.out_of, notice.at, aborted)
        grades.enqueue(connection, link, session.id, player, earned, self._clock.now())

    def _marked(self, connection: Connection, notice: Notice) -> _Marked | None:
        """Give a session's results as of a notice, or later. The last are kept: a class can finish at once."""
        last = self._last_marked
        if last and last.session.id == notice.session_id and last.session.event_count >= notice.seq:
            return last
        session = self._cache.cached(notice.session_id)
        if session is None or session.event_count < notice.seq:
            session = self._loader.load(connection, notice.session_id, session)
        if session is None:
            return None
        self._last_marked = marked = _Marked(session, sight.results(session.table, session.people.names).seats)
        return marked
