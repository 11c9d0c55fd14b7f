"""Starting a round, one pupil's attempt, and the seat of a latecomer."""

import asyncio
from functools import partial

from app.contract.lessons import Seating
from app.engine import commands as c
from app.engine.errors import Conflict
from app.engine.seats import PlayerId
from app.server.kit.database import Database
from app.server.lessons import schedule
from app.server.lessons.edit import LessonEdit
from app.server.lessons.seating import Seater, TableTerms
from app.server.lessons.state import LessonState, Sightings
from app.server.sessions.service import URGENT_FLUSH_SECONDS, Presence, free_code, set_code


def not_started() -> Conflict:
    return Conflict("not_started", "The lesson has not started.", reason="lesson_not_started")


def lesson_over() -> Conflict:
    return Conflict("game_over", "The lesson is over. Its host can open another round.", reason="lesson_over")


def _require_own_attempt(lesson: LessonState, player: PlayerId, now: int) -> None:
    """Refuse an attempt that a pupil may not start by themselves. Homework is open from `opens_at`, started or not."""
    status, opens_at = lesson.head.status, lesson.head.config.opens_at
    if status == "finished":
        raise lesson_over()
    if status == "paused":
        raise Conflict("paused", "The lesson is paused. Wait for the host to resume it.", reason="lesson_paused")
    if status == "lobby" and not (lesson.is_homework and (opens_at or 0) <= now):
        raise not_started()
    if lesson.attempt_under_way(player):
        raise Conflict("attempt_under_way", "Finish the attempt that you are in first.", reason="attempt_under_way")
    if not lesson.attempts_left(player):
        raise Conflict(
            "no_attempts_left", "You have no attempts left. The host can give you another.", reason="no_attempts_left"
        )


class Rounds:
    """Plans what seats pupils."""

    def __init__(self, database: Database, presence: Presence, seater: Seater) -> None:
        self._database = database
        self._presence = presence
        self._seater = seater

    async def start(self, edit: LessonEdit, seat: Seating | None) -> None:
        if edit.head.status == "finished":
            raise lesson_over()
        if edit.head.status != "lobby":
            raise Conflict("already_started", "The lesson has started already.", reason="lesson_already_started")
        await self._open_round(edit, seat)

    async def next_round(self, edit: LessonEdit, seat: Seating | None, closes_at: int | None) -> None:
        """End what is still being played, and seat the class again."""
        if edit.head.status == "lobby":
            raise not_started()
        edit.command_all(c.Finish("host"))
        schedule.wind_up(edit)
        edit.configure(closes_at=closes_at)
        edit.destinations.update(dict.fromkeys(edit.lesson.room.table.roster.active))
        await self._restore_code(edit)
        await self._open_round(edit, seat)

    async def reopen(self, edit: LessonEdit) -> None:
        """Undo a closing. Homework that had never been started still can be."""
        edit.update(status="playing" if edit.head.round else "lobby", ended_at=None)
        await self._restore_code(edit)
        if edit.lesson.can_be_played_alone:
            await self._seater.warn_if_pack_is_spent(edit)

    async def _restore_code(self, edit: LessonEdit) -> None:
        if edit.lesson.room.code is None:
            edit.room_work.append(partial(set_code, code=await self._database.read(free_code)))

    async def _open_round(self, edit: LessonEdit, seat: Seating | None) -> None:
        lesson, is_homework = edit.lesson, edit.head.config.closes_at is not None
        is_first = lesson.head.status == "lobby"
        unseated = [each for each in lesson.room.table.roster.active if not (is_first and each in lesson.attempts)]
        seat = seat or ("all" if is_homework else "present")
        pupils = unseated if seat == "all" else await self._present(edit, unseated)
        if not pupils and not (is_homework and lesson.can_be_played_alone) and not (is_first and lesson.attempts):
            raise Conflict(
                "too_few_players",
                "Nobody is here to be seated. Wait for pupils to come, or seat all who are enrolled.",
                reason="nobody_to_seat",
            )
        edit.update(
            status="playing",
            round=1 if is_first or not (lesson.head.round or lesson.tables) else lesson.round + 1,
            ended_at=None,
        )
        edit.configure(warnings=())
        await self._seater.seat_class(edit, pupils)

    async def _present(self, edit: LessonEdit, pupils: list[PlayerId]) -> list[PlayerId]:
        """List those who have been seen lately. If any is missing, other nodes get time to say who has just come."""

        async def look() -> list[PlayerId]:
            seen = Sightings(await self._presence.last_seen(edit.lesson.room), edit.now)
            return [*filter(seen.is_present, pupils)]

        if len(present := await look()) == len(pupils):
            return present
        await asyncio.sleep(2 * URGENT_FLUSH_SECONDS)
        return await look()

    async def start_attempt(self, edit: LessonEdit, player: PlayerId, closes_at: int | None, *, by_host: bool) -> None:
        """Give a pupil a table of their own. The host's grant ends an attempt that they are still in."""
        lesson = edit.lesson
        if not lesson.can_be_played_alone:
            raise Conflict(
                "too_few_players",
                "{game} cannot be played alone. Open another round instead.",
                reason="not_played_alone",
                game=lesson.game.id,
            )
        if not by_host:
            _require_own_attempt(lesson, player, edit.now)
        if closes_at is None and lesson.head.status != "finished":
            closes_at = lesson.head.config.closes_at
        edit.leave_table(player)
        await self._seater.open_tables(edit, [[player]], TableTerms(closes_at, is_shared=False, by_host=by_host))

    async def seat_arrival(self, edit: LessonEdit, player: PlayerId) -> None:
        """Let a pupil who has come, or come back, play now if they may, as one who was unseated before beginning."""
        lesson, tried = edit.lesson, edit.lesson.attempts_in_round(player)
        never_began = tried and all(each.status == "left" and each.grade is None for each in tried)
        is_back = never_began and not lesson.room.table.roster.seats[player].left
        if is_back and lesson.is_running and lesson.can_be_played_alone:
            await self.start_attempt(edit, player, None, by_host=True)
        else:
            await self.seat_latecomer(edit, player)

    async def seat_latecomer(self, edit: LessonEdit, player: PlayerId) -> None:
        """Let a pupil who has not played in this round play now, if the game allows it. Otherwise they wait."""
        lesson, game = edit.lesson, edit.lesson.game
        has_played = any(each.status != "absent" for each in lesson.attempts_in_round(player))
        if not lesson.is_running or has_played or lesson.room.table.roster.seats[player].left:
            return
        sizes = {
            table: len(session.table.roster.active)
            for table, session in lesson.live.items()
            if lesson.tables[table].is_shared and not session.table.over and player not in session.people.by_id
        }
        smallest = min(sizes, key=sizes.__getitem__, default=None)
        # Where players take turns, a newcomer would be dealt what the table has already seen.
        can_join = game.seats_late and (lesson.room.table.rules.apart or not lesson.can_be_played_alone)
        can_join = can_join and not lesson.leavers_like(player)  # they get other items, at a table of their own
        if can_join and smallest and sizes[smallest] < lesson.head.config.table_size:
            await self._seater.join_table(edit, player, smallest, by_host=False)
        elif lesson.can_be_played_alone:
            await self._seater.open_tables(edit, [[player]], TableTerms(lesson.head.config.closes_at))
