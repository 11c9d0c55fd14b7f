"""Making a lesson, and refusing one that could not be played."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from app.contract.lessons import LessonCheck, LessonCreate, LessonCreated, LessonPlayerCreate, PlannedTable
from app.contract.sessions import PlayerCreate
from app.contract.times import milliseconds
from app.engine.errors import InvalidRequest, Refusal
from app.engine.messages import Message
from app.engine.seats import PlayerId
from app.server.access.service import CreatedReply, Idempotency, IdempotencyClaim, Usage, hash_token, new_token
from app.server.kit.clock import Clock
from app.server.kit.database import Connection
from app.server.kit.ids import new_id
from app.server.kit.replies import to_json
from app.server.kit.validation import validated
from app.server.lessons import queries, schedule
from app.server.lessons.describing import Reader, describe_lesson, lesson_warnings
from app.server.lessons.seating import planned_sizes
from app.server.lessons.state import LessonConfig, LessonHead, LessonState, Pupil, Sightings
from app.server.packs.service import Snapshot
from app.server.sessions.service import (
    SessionEdit,
    SessionFactory,
    SessionPlan,
    SessionState,
    Writer,
    future_closing_time,
    insert_new_session,
    largest_table,
    play_url,
    seat_with_token,
    shortages,
    too_small,
)


class NewLesson(NamedTuple):
    """A lesson that is ready to be stored. Once it has been, hand `room.session` to `Writer.adopt`."""

    head: LessonHead
    room: SessionEdit
    content: Mapping[str, Snapshot]
    pupils: Sequence[Pupil]
    tokens: Mapping[PlayerId, str | None]

    def insert(self, connection: Connection) -> LessonState:
        insert_new_session(connection, self.room, self.content)
        queries.insert_lesson(connection, self.head)
        queries.insert_pupils(connection, self.head.id, self.pupils)
        return self.state

    @property
    def state(self) -> LessonState:
        return LessonState(self.head, self.room.session, {each.id: each for each in self.pupils}, {}, {})


def check_table_size(room: SessionState, size: int, pupils: int | None = None) -> None:
    """Refuse a size that the game does not take, or that the packs cannot serve. A smaller class needs less."""
    game = room.table.rules.game
    if not game.min_players <= size <= game.max_players:
        raise InvalidRequest(
            "must be from {min} to {max} for {game}",
            field="table_size",
            reason="table_size_out_of_range",
            game=game.id,
            min=game.min_players,
            max=game.max_players,
        )
    players = max(game.min_players, min(size, pupils or size))
    for pack, needed, count in shortages(room, players):
        shortage = too_small(pack, players, needed, count)
        if largest := largest_table(room):
            shortage = Message(
                "A table of {players} needs {needed} {kind}, and this pack has {count}. "
                "Add more, or set table_size to {largest}.",
                reason="pack_too_small_for_size",
                largest=largest,
                players=players,
                needed=needed,
                count=count,
                kind=pack.kind,
            )
        raise InvalidRequest(shortage, field=f"options.{pack.field}")


def check_times(config: LessonConfig) -> None:
    if config.opens_at is not None and config.closes_at is not None and config.closes_at <= config.opens_at:
        raise InvalidRequest("must be after opens_at", field="closes_at", reason="closes_before_opening")


def _check_roster(players: Sequence[LessonPlayerCreate]) -> None:
    places: dict[str, int] = {}
    for place, player in enumerate(players):
        if player.external_id is not None and (first := places.setdefault(player.external_id, place)) != place:
            raise InvalidRequest(
                "is also that of pupil {first} (counting from 0); list each pupil once",
                field=f"players.{place}.external_id",
                reason="external_id_twice",
                first=first,
            )


class LessonFactory:
    def __init__(self, clock: Clock, idempotency: Idempotency, sessions: SessionFactory, writer: Writer) -> None:
        self._clock = clock
        self._idempotency = idempotency
        self._sessions = sessions
        self._writer = writer

    async def prepare(self, body: LessonCreate, owner: str | None, host_token_hash: str | None) -> NewLesson:
        """Check a request, and make its lesson in memory."""
        game, now, roster = self._sessions.game_named(body.game), self._clock.now(), body.players or []
        config = LessonConfig(
            table_size=game.table_size_for_lessons if body.table_size is None else body.table_size,
            title=body.title,
            opens_at=None if body.opens_at is None else milliseconds(body.opens_at),
            closes_at=future_closing_time(body.closes_at, now),
            attempts=body.attempts,
            grading=body.grading,
        )
        check_times(config)
        _check_roster(roster)
        plan = SessionPlan(
            game=game,
            language=body.language,
            options=validated(game.options_type, {**game.lesson_options, **body.options}, "options", game.package),
            owner=owner,
            joining=body.joining or ("open" if body.players is None else "closed"),
            spectating="closed",
            naming=body.naming,
            metadata=body.metadata,
            lesson_id=new_id("les", now),
            is_waiting_room=True,
        )
        content = await self._sessions.gather_content(plan)
        room = self._sessions.new_session(plan, content, host_token_hash)
        check_table_size(room.session, config.table_size, len(roster))
        room.configure(claiming=body.claiming)
        seats = [PlayerCreate.model_construct(name=each.name, external_id=each.external_id) for each in roster]
        tokens = dict(await self._sessions.seat_roster(room, seats))
        head = LessonHead(str(plan.lesson_id), owner, game.id, "lobby", 0, 1, now, now, None, None, 0, config)
        head = head._replace(due_at=schedule.due_at(head, room.session, self._writer.idle.milliseconds))
        pupils = [Pupil(player, each.group) for player, each in zip(tokens, roster, strict=True)]
        return NewLesson(head, room, content, pupils, tokens)

    async def check(self, body: LessonCreate, owner: str | None, reader: Reader) -> LessonCheck:
        """Make a lesson that is thrown away, so that a check has no rules of its own."""
        lesson = (await self.prepare(body, owner, None)).state
        warnings, fewest = lesson_warnings(lesson, reader.translator), lesson.game.min_players
        return LessonCheck(
            self_paced=lesson.room.table.rules.apart,
            tables=[PlannedTable(pupils=size, bots=max(0, fewest - size)) for size in planned_sizes(lesson)],
            warnings=[each.detail for each in warnings],
            warning_details=warnings,
        )

    async def create(
        self, body: LessonCreate, owner: str | None, claim: IdempotencyClaim | None, reader: Reader
    ) -> bytes:
        """Store a lesson, and give the JSON of `LessonCreated`."""
        host_token, own_reply, base = new_token(), b"", reader.base_url
        try:
            new = await self.prepare(body, owner, hash_token(host_token))
        except Refusal as refusal:  # its pack may have been deleted since, or its closing time have passed
            return await self._idempotency.earlier_reply_or_raise(claim, refusal)

        def create(connection: Connection) -> CreatedReply:
            nonlocal own_reply
            lesson = new.insert(connection)
            created = LessonCreated(
                lesson=describe_lesson(lesson, reader, Sightings()),
                host_token=host_token,
                host_url=play_url(base, host_token),
                seats=[seat_with_token(base, lesson.room, player, token) for player, token in new.tokens.items()],
            )
            own_reply = to_json(created)
            return CreatedReply(own_reply, lesson.room.id)

        reply = await self._idempotency.create_within_quota(owner, Usage(open_sessions=1), claim, create)
        if reply == own_reply:  # and not that of a racing retry, which stored another lesson
            self._writer.adopt(new.room.session)
        return reply
