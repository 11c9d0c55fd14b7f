"""A lesson's pupils: enrolling, changing, placing and removing them, and their attempts."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from app.content.wording import stand_in_name
from app.contract.lessons import AttemptCreate, LessonPlayerCreate, LessonPlayerUpdate
from app.contract.sessions import PlayerCreate, PlayerUpdate, Seat
from app.engine import commands as c
from app.engine.errors import Conflict, Forbidden, NotFound
from app.engine.machine import present_seat
from app.engine.seats import PlayerId
from app.server.access.service import IdempotencyClaim, hash_token, new_token
from app.server.kit.replies import to_json
from app.server.lessons import queries
from app.server.lessons.edit import LessonEdit, SessionWork
from app.server.lessons.gradebook import Gradebook
from app.server.lessons.rounds import Rounds
from app.server.lessons.runner import LessonRunner, Plan
from app.server.lessons.seating import Seater
from app.server.lessons.state import Pupil
from app.server.sessions.service import (
    Caller,
    PlayerService,
    Presence,
    SessionCache,
    SessionEdit,
    SessionState,
    carry_over,
    copy_seat,
    forbid_if,
    future_closing_time,
    only_the_host,
    placement,
    require_self_or_host,
    reseat_player,
    seat_player,
    seat_with_token,
    set_token,
    unseat,
)

_OF_THE_LESSON = {"group", "percent_override", "session_id"}
_OF_THE_PERSON = {"name", "name_locked"}


def enrol(room: SessionEdit, player: PlayerId, group: str | None = None) -> None:
    """Give someone who has just been seated in a waiting room their row in its lesson."""
    lesson_id = str(room.session.lesson_id)
    room.writes.append(partial(queries.insert_pupils, lesson_id=lesson_id, pupils=[Pupil(player, group)]))
    room.writes.append(partial(queries.touch, lesson_id=lesson_id, now=room.at))


def spread_seat(edit: LessonEdit, player: PlayerId) -> None:
    """Once a seat's name or token has changed in the waiting room, make it the same at every table."""
    edit.writes.append(partial(copy_seat, lesson_id=edit.head.id, player_id=player, now=edit.now))


def remove(edit: LessonEdit, player: PlayerId) -> None:
    """Take a pupil out of the lesson. Their token dies, and the gradebook keeps their name and grades.

    At their tables, whose screens the class may still see, a number stands in for the name.
    """
    present_seat(edit.lesson.room.table, player)
    edit.leave_table(player)
    edit.room_work.append(partial(unseat, player=player))
    stand_in = stand_in_name(edit.lesson.room.config.language, "player", player[1:])
    edit.writes.append(partial(copy_seat, lesson_id=edit.head.id, player_id=player, now=edit.now, name=stand_in))


def readmit(edit: LessonEdit, player: PlayerId) -> None:
    """Give a pupil who was removed their seat again, with the attempts, the time and the settings that they had."""
    seat = edit.lesson.room.table.roster.seats[player]

    def rejoin(room: SessionEdit) -> None:
        room.apply(c.Join(player, "player"))
        carry_over(room, seat)

    edit.room_work.append(rejoin)


def _removed_seat(room: SessionState, external_id: str | None) -> PlayerId | None:
    """Find the seat that a pupil had until they were removed, or removed themselves."""
    seats = [seat for seat, person in room.people.by_id.items() if external_id and person.external_id == external_id]
    return seats[-1] if seats and room.table.roster.seats[seats[-1]].left else None


def set_groups(edit: LessonEdit, groups: Mapping[PlayerId, str | None]) -> None:
    if values := {player: {"group_name": group} for player, group in groups.items()}:
        edit.writes.append(partial(queries.update_pupils, lesson_id=edit.head.id, values=values))


def _part(body: PlayerUpdate, fields: set[str]) -> PlayerUpdate:
    return PlayerUpdate.model_construct(**{name: getattr(body, name) for name in fields & body.model_fields_set})


def _unless_too_late(work: SessionWork, table: SessionEdit) -> None:
    """Change a seat at a table. Settings that come too late for this attempt are kept for the next."""
    checkpoint = table.checkpoint()
    try:
        work(table)
    except (Conflict, NotFound):
        table.roll_back(checkpoint)


class PupilService:
    """It is also the `LessonSeats` of sessions."""

    def __init__(
        self,
        cache: SessionCache,
        presence: Presence,
        players: PlayerService,
        gradebook: Gradebook,
        seater: Seater,
        rounds: Rounds,
        runner: LessonRunner,
    ) -> None:
        self._cache = cache
        self._presence = presence
        self._players = players
        self._gradebook = gradebook
        self._seater = seater
        self._rounds = rounds
        self._runner = runner

    def enrol(self, room: SessionEdit, player: PlayerId) -> None:
        enrol(room, player)

    async def claim_seat(
        self, room: SessionState, player_id: PlayerId, claim: IdempotencyClaim | None, base: str
    ) -> bytes | None:
        token = new_token()

        def take(edit: LessonEdit, locked: SessionEdit) -> None:
            present_seat(locked.session.table, player_id)
            if locked.session.people.by_id[player_id].token_hash is not None:
                raise Conflict(
                    "name_taken",
                    "Someone has joined under that name already. If it is yours, ask your teacher for your link.",
                    reason="seat_claimed",
                )
            set_token(locked, player_id, hash_token(token))
            edit.reply = to_json(seat_with_token(base, locked.session, player_id, token))

        def plan(edit: LessonEdit) -> None:
            edit.room_work.append(partial(take, edit))
            spread_seat(edit, player_id)

        return (await self._runner.change(str(room.lesson_id), plan, None, claim)).reply

    async def admit(self, seat: Seat) -> Seat:
        """Take in someone who has joined by the code."""
        lesson = await self._gradebook.read(str(seat.lesson_id), only=seat.player_id)
        self._presence.note(lesson.room, seat.player_id)
        if lesson.is_running and (lesson.can_be_played_alone or lesson.game.seats_late):
            await self._seat_if_possible(lesson.id, partial(self._rounds.seat_latecomer, player=seat.player_id))
        return await self._where_now(seat)

    async def _seat_if_possible(self, lesson_id: str, plan: Plan) -> None:
        """Let a pupil play now if a round is on that has a place for them. If it is full, they wait."""
        with suppress(Conflict, Forbidden):
            await self._runner.change(lesson_id, plan)

    async def _where_now(self, seat: Seat) -> Seat:
        session = await self._cache.current(seat.session_id)
        if table := session.rematch_for(seat.player_id):
            session = (await self._cache.current_all([table])).get(table, session)
        return seat.model_copy(update={"session_id": session.id, "placement": placement(session, seat.player_id)})

    async def add(self, host: Caller, body: LessonPlayerCreate, claim: IdempotencyClaim | None, base: str) -> Seat:
        """Enrol a pupil. One who was here before gets their old seat, so leaving earns no attempt or second row."""
        new = PlayerCreate.model_construct(name=body.name, external_id=body.external_id)

        def add(edit: LessonEdit, room: SessionEdit) -> None:
            player, token = seat_player(room, new, tell_apart=body.external_id is not None)
            enrol(room, player, body.group)
            edit.reply = to_json(seat_with_token(base, room.session, player, token))

        def add_again(edit: LessonEdit, player: PlayerId, room: SessionEdit) -> None:
            token = reseat_player(room, player, body.name)
            edit.reply = to_json(seat_with_token(base, room.session, player, token))

        def plan(edit: LessonEdit) -> None:
            if player := _removed_seat(edit.lesson.room, body.external_id):
                readmit(edit, player)
                edit.room_work.append(partial(add_again, edit, player))
                spread_seat(edit, player)
                set_groups(edit, {player: body.group})
            else:
                edit.room_work.append(partial(add, edit))

        changed = await self._runner.change_for(host, plan, claim)
        seat = Seat.model_validate_json(changed.reply or b"")
        await self._seat_if_possible(str(seat.lesson_id), partial(self._rounds.seat_arrival, player=seat.player_id))
        return await self._where_now(seat)

    async def replace_token(self, host: Caller, player_id: PlayerId, claim: IdempotencyClaim | None, base: str) -> Seat:
        work = self._players.plan_token(host, player_id, base)

        def plan(edit: LessonEdit) -> None:
            def replace(room: SessionEdit) -> None:
                edit.reply = work(room)

            edit.room_work.append(replace)
            spread_seat(edit, player_id)

        changed = await self._runner.change_for(host, plan, claim)
        return await self._where_now(Seat.model_validate_json(changed.reply or b""))

    async def change(self, caller: Caller, player_id: PlayerId, body: PlayerUpdate) -> None:
        """Change a pupil. Through a table's route, all but the name is for that table alone."""
        require_self_or_host(caller, player_id)
        if not caller.is_host and body.model_fields_set & _OF_THE_LESSON:
            raise only_the_host()
        at_table = None if caller.session.policy.is_waiting_room else caller.session.id

        async def plan(edit: LessonEdit) -> None:
            lesson, of_seat = edit.lesson, _part(body, set(PlayerUpdate.model_fields) - _OF_THE_PERSON)
            if isinstance(body, LessonPlayerUpdate):
                await self._plan_lesson_fields(edit, player_id, body)
            if body.model_fields_set <= _OF_THE_LESSON:
                return
            of_room = _part(body, _OF_THE_PERSON) if at_table else body
            edit.room_work.append(await self._work_on(lesson.room, caller, player_id, of_room))
            spread_seat(edit, player_id)
            table = at_table or (player_id in lesson.pupils and lesson.table_of(player_id))
            if table and table in lesson.live and of_seat.model_fields_set:
                work = await self._work_on(lesson.live[table], caller, player_id, of_seat)
                edit.at_open_table(table, work if at_table else partial(_unless_too_late, work))

        await self._runner.change_for(caller, plan)

    async def _work_on(
        self, session: SessionState, caller: Caller, player: PlayerId, body: PlayerUpdate
    ) -> SessionWork:
        return await self._players.plan_update(caller._replace(session=session), player, body)

    async def _plan_lesson_fields(self, edit: LessonEdit, player: PlayerId, body: LessonPlayerUpdate) -> None:
        if player not in edit.lesson.listed:  # but the grade of someone who has been removed can be corrected
            present_seat(edit.lesson.room.table, player)
        columns = {"group": "group_name", "percent_override": "percent_override"}
        if values := {column: getattr(body, name) for name, column in columns.items() if name in body.model_fields_set}:
            edit.writes.append(partial(queries.update_pupils, lesson_id=edit.head.id, values={player: values}))
            edit.to_regrade.add(player)
        if "session_id" in body.model_fields_set:
            await self._place(edit, player, body.session_id)

    async def _place(self, edit: LessonEdit, player: PlayerId, table: str | None) -> None:
        lesson = edit.lesson
        present_seat(lesson.room.table, player)
        if table in (None, lesson.room.id):
            return edit.leave_table(player)
        if table == lesson.table_of(player):
            return None
        if table not in lesson.live:
            raise NotFound("This lesson has no open table with this id.", field="session_id", reason="no_such_table")
        if any(each.session_id == table for each in lesson.attempts.get(player, ())):
            raise Conflict(
                "already_started", "This pupil has played at that table. Choose another.", reason="played_there"
            )
        edit.leave_table(player)
        return await self._seater.join_table(edit, player, table, by_host=True)

    async def remove(self, caller: Caller, player_id: PlayerId) -> None:
        require_self_or_host(caller, player_id)
        await self._runner.change_for(caller, partial(remove, player=player_id))

    async def leave_table(self, caller: Caller, player_id: PlayerId) -> None:
        """Leave a table through its own route. The attempt is spent, and the token lives on."""
        if caller.session.policy.is_waiting_room:
            forbid_if(caller.session.policy.why_no_seating)
        if present_seat(caller.session.table, player_id).bot:
            raise Forbidden("A house bot stays at its table, which needs it.", reason="bot_stays")

        def plan(edit: LessonEdit) -> None:
            if edit.lesson.table_of(player_id) == caller.session.id:
                edit.leave_table(player_id)

        await self._runner.change_for(caller, plan)

    async def attempts_left(self, lesson_id: str, player_id: PlayerId) -> int:
        return (await self._gradebook.read(lesson_id, only=player_id)).attempts_left(player_id)

    async def start_attempt(
        self, caller: Caller, player_id: PlayerId, body: AttemptCreate, claim: IdempotencyClaim | None
    ) -> SessionState:
        require_self_or_host(caller, player_id)
        if body.closes_at is not None and not caller.is_host:
            raise only_the_host()

        async def plan(edit: LessonEdit) -> None:
            present_seat(edit.lesson.room.table, player_id)
            closes_at = future_closing_time(body.closes_at, edit.now)
            await self._rounds.start_attempt(edit, player_id, closes_at, by_host=caller.is_host)
            edit.reply = edit.new_tables[0].session_id.encode()

        changed = await self._runner.change_for(caller, plan, claim)
        return await self._cache.current((changed.reply or b"").decode())
