"""What a table gives each pupil, and how a pupil's attempts make one grade."""

import re
from collections.abc import Callable, Collection, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import msgspec

from app.contract.lessons import Grading
from app.engine import codec, sight
from app.engine.game import ERASED
from app.engine.model import Record
from app.engine.seats import PlayerId
from app.engine.shapes import Answer, Column, SeatResult, SeatStatus
from app.server.lessons.state import Attempt, LessonState
from app.server.packs.service import item_key
from app.server.results.service import headed_column
from app.server.sessions.service import SessionState

# A column can be named after a player. It is stored with their id between these marks, which no name can hold.
_NAME_MARK = "\0"
_MARKED_NAME = re.compile(f"{_NAME_MARK}(\\w+){_NAME_MARK}")
_COMBINE: dict[Grading, Callable[[Sequence[float]], float]] = {
    "best": max,
    "last": lambda percents: percents[-1],
    "first": lambda percents: percents[0],
    "mean": fmean,
}


class StoredAnswer(Record, frozen=True):
    """An answer with its question, which stands without the session."""

    title: str
    right_answer: str | None = None
    given: str | None = None
    right: bool | None = None
    points: int | None = None
    about: dict[str, Any] = {}  # the column's other fields, such as `question_id`

    @property
    def names_a_player(self) -> bool:
        return _NAME_MARK in self.title

    def title_with(self, name_of: Callable[[PlayerId], str]) -> str:
        return _MARKED_NAME.sub(lambda found: name_of(found[1]), self.title)


class Outcome(NamedTuple):
    """The columns of an attempt that its table decides."""

    status: SeatStatus
    grade: float | None = None
    out_of: float | None = None
    offered: float | None = None
    answers: str | None = None
    seen: str | None = None


def read_answers(text: str) -> list[StoredAnswer]:
    return msgspec.json.decode(text, type=list[StoredAnswer])


def without_words(text: str) -> str:
    """Rewrite an attempt's answers without what its pupil wrote. Their marks stand."""
    answers = read_answers(text)
    return codec.to_text([msgspec.structs.replace(each, given=each.given and ERASED) for each in answers])


def seen_keys(session: SessionState, player: PlayerId) -> list[str]:
    table = session.table
    return [*map(item_key, table.rules.game.seen(table.state, player, table.scene()))] if table.state else []


def has_been_played(lesson: LessonState) -> bool:
    """Say whether any pupil has a result, or has met an item at a table that is still open."""
    return any(
        each.status == "completed"
        or each.grade is not None
        or (each.session_id in lesson.live and bool(seen_keys(lesson.live[each.session_id], each.player_id)))
        for attempts in lesson.attempts.values()
        for each in attempts
    )


def _offered(session: SessionState, player: PlayerId, result: SeatResult) -> float | None:
    """Give what a grade is out of. A game that was cut short counts for what was played, if that was not their doing.

    So the whole game counts against whoever ended it by leaving, or let their own homework close half done.
    Nobody can play on through a pause, so a table that ends in one counts for what was played.
    """
    table, game = session.table, session.table.rules.game
    match table.head.end_reason:
        case None | "played":
            return result.out_of
        case "too_few_players" if result.status == "left":
            return result.out_of
        case "closed" | "idle" if game.min_players == 1 and not table.head.paused_at:
            return result.out_of
    played = game.offered(table.state, player, table.scene())
    return result.out_of if played is None else played


def changed_outcomes(session: SessionState, attempts: Collection[Attempt]) -> dict[PlayerId, Outcome]:
    """Give the outcome of each of a table's attempts that is no longer as it was recorded."""
    marked = {player: f"{_NAME_MARK}{player}{_NAME_MARK}" for player in session.people.by_id}
    results, outcomes = sight.results(session.table, marked), {}
    columns = {each.key: headed_column(session, each) for each in results.columns}
    for attempt in attempts:
        result = results.seats.get(attempt.player_id) or SeatResult(status="left")
        status = "absent" if result.status == "playing" and session.table.over else result.status
        if status == "playing":
            continue
        offered = None if result.grade is None else _offered(session, attempt.player_id, result)
        marks = (status, result.grade, result.out_of, offered)
        was = (attempt.status, attempt.grade, attempt.out_of, attempt.offered)
        if marks != was or (session.table.over and not session.table.rules.apart):
            answers = codec.to_text([_stored(columns[each.column], each) for each in result.answers])
            seen = " ".join(seen_keys(session, attempt.player_id))
            outcomes[attempt.player_id] = Outcome(*marks, answers, seen)
    return outcomes


def _stored(column: Column, answer: Answer) -> StoredAnswer:
    about = column.model_dump(exclude={"key", "title", "right_answer"}, exclude_defaults=True)
    return StoredAnswer(column.title, column.right_answer, answer.given, answer.right, answer.points, about)


def percent_of(attempts: Sequence[Attempt], grading: Grading, override: float | None) -> float | None:
    if override is not None:
        return override
    percents = [each.percent for each in attempts if each.percent is not None]
    return _COMBINE[grading](percents) if percents else None
