"""A lesson as the contract shapes it, with only what its reader may know."""

from collections import defaultdict
from typing import Any, NamedTuple

from app.contract.lessons import Lesson, LessonPlayer, LessonTable
from app.contract.times import optional_timestamp, timestamp
from app.engine.messages import Explanation, Message
from app.engine.seats import HOST, PlayerId
from app.plugins.translations import ENGLISH, Translator
from app.server.lessons.dealing import REPEATS_EARLIER, TABLES_OVERLAP
from app.server.lessons.schedule import MISSED_OPENING
from app.server.lessons.seating import tables_would_overlap
from app.server.lessons.state import LessonState, Sightings, TableEntry, bot_id
from app.server.sessions.service import join_url, session_warnings, visible_options

_ROUND_WARNINGS = {
    TABLES_OVERLAP: Message(
        "The pack is too small for every table to have secrets of its own. Seat tables apart, or use a larger one.",
        reason="tables_share_items",
    ),
    REPEATS_EARLIER: Message(
        "The pack has run out, so pupils will meet things that they have seen or been told. Use a larger one.",
        reason="items_repeat",
    ),
    MISSED_OPENING: Message(
        "The lesson could not start at its time, as when nobody is there. Start it yourself.", reason="missed_opening"
    ),
}
_OPEN_HOMEWORK = Message(
    "Anyone with the code can join this homework, and a new name is a new attempt. Use a roster, or close joining.",
    reason="homework_open_to_anyone",
)
_HOMEWORK_TOGETHER = Message(
    "This game is played together and its timers run from the start, so the pupils must all be there then.",
    reason="homework_played_together",
)


class Reader(NamedTuple):
    """Who a description is for, with the server's address and the language as their request gave them."""

    viewer: PlayerId
    base_url: str
    translator: Translator = ENGLISH


def lesson_warnings(lesson: LessonState, translator: Translator) -> list[Explanation]:
    own = [_ROUND_WARNINGS[each] for each in lesson.head.config.warnings if each in _ROUND_WARNINGS]
    if lesson.head.status == "lobby" and tables_would_overlap(lesson):
        own.append(_ROUND_WARNINGS[TABLES_OVERLAP])
    if lesson.is_homework and lesson.room.config.joining == "open":
        own.append(_OPEN_HOMEWORK)
    if lesson.is_homework and not lesson.can_be_played_alone:
        own.append(_HOMEWORK_TOGETHER)
    # Bots fill any table that is short of pupils, and before the start nobody knows whether one will be.
    expects_bots = lesson.head.status == "lobby" or any(table.bots for table in lesson.tables.values())
    return [*session_warnings(lesson.room, HOST, translator, expects_bots=expects_bots), *map(translator.explain, own)]


def describe_pupil(lesson: LessonState, player: PlayerId, viewer: PlayerId, seen: Sightings) -> LessonPlayer:
    seat, person = lesson.room.table.roster.seats[player], lesson.room.people.by_id[player]
    pupil = lesson.pupils[player]
    private: dict[str, Any] = {}
    if viewer == HOST:
        private.update(
            external_id=person.external_id,
            group=pupil.group_name,
            last_seen_at=optional_timestamp(seen.last_seen.get(player)),
            present=seen.is_present(player),
            phase=lesson.awaited_phase(player),
            percent_override=pupil.percent_override,
            time_factor=seat.time_factor,
            name_locked=person.name_locked,
            settings=seat.settings,
        )
    return LessonPlayer(
        player_id=player,
        name=person.name,
        status=lesson.status_in_round(player),
        session_id=None if seat.left else person.rematch or lesson.room.id,
        percent=pupil.percent,
        attempts_left=lesson.attempts_left(player),
        **private,
    )


def _describe_table(lesson: LessonState, entry: TableEntry, pupils: list[PlayerId], viewer: PlayerId) -> LessonTable:
    table = lesson.live[entry.session_id].table if entry.session_id in lesson.live else None
    return LessonTable(
        session_id=entry.session_id,
        round=entry.round,
        status=table.head.status if table else entry.status,
        phase=table.step(HOST).phase if table and not table.over else None,
        waiting_for=[*table.step(viewer).waiting] if table and table.head.status == "playing" else [],
        players=[*pupils, *map(bot_id, range(1, entry.bots + 1))],
    )


def describe_lesson(lesson: LessonState, reader: Reader, seen: Sightings) -> Lesson:
    head, config, room, viewer = lesson.head, lesson.head.config, lesson.room, reader.viewer
    listed, at_table = lesson.listed, defaultdict(list)
    for player in listed:
        for attempt in lesson.attempts.get(player, ()):
            at_table[attempt.session_id].append(player)
    tables = [each for each in lesson.tables.values() if viewer == HOST or viewer in at_table[each.session_id]]
    warnings = lesson_warnings(lesson, reader.translator) if viewer == HOST else []
    private: dict[str, Any] = {"metadata": room.config.metadata} if viewer == HOST else {}
    return Lesson(
        id=head.id,
        game=head.game,
        title=config.title,
        language=room.config.language,
        status=head.status,
        round=head.round,
        code=room.code,
        join_url=join_url(room, reader.base_url),
        waiting_room_id=room.id,
        options=visible_options(room, viewer),
        self_paced=room.table.rules.apart,
        claiming=room.config.claiming,
        table_size=config.table_size,
        joining=room.config.joining,
        naming=room.config.naming,
        opens_at=optional_timestamp(config.opens_at),
        closes_at=optional_timestamp(config.closes_at),
        attempts=config.attempts,
        grading=config.grading,
        players=[describe_pupil(lesson, each, viewer, seen) for each in listed if viewer in (HOST, each)],
        tables=[_describe_table(lesson, each, at_table[each.session_id], viewer) for each in tables],
        warnings=[each.detail for each in warnings],
        warning_details=warnings,
        created_at=timestamp(head.created_at),
        changed_at=timestamp(head.changed_at),
        ended_at=optional_timestamp(head.ended_at),
        **private,
    )
