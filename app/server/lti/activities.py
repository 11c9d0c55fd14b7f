"""What a teacher chose for a link. Nothing here knows a game by name: all comes from its options."""

from typing import Any, get_args

import msgspec
from msgspec.structs import replace
from pydantic import ValidationError

from app.content.importers import Kind
from app.contract.lessons import Grading, LessonCreate
from app.contract.times import optional_timestamp
from app.engine.game import AnyGame
from app.engine.model import Record
from app.server.kit.clock import DAY_MS
from app.server.kit.database import Connection
from app.server.kit.ids import new_id
from app.server.lti import queries
from app.server.lti.tables import ActivityRow

HOMEWORK = {"pace": "together", "keep_open": True}
OUT_OF = 100  # of a gradebook's column
_OF_THE_LESSON = ("title", "game", "language", "table_size", "attempts", "grading")
_OPEN_ENDED_MS = 365 * DAY_MS  # for homework with no date, since a lesson with no closing time is a live one


class Activity(Record, frozen=True):
    title: str
    game: str
    language: str
    options: dict[str, Any]
    homework: bool = False
    closes_at: int | None = None
    graded: bool = True
    seat_class: bool = True
    table_size: int | None = None  # version 1.0 stored none
    attempts: int = 1
    grading: Grading = "best"
    seat_groups: bool = True
    afresh: bool = False  # a link that is given this choice opens a new lesson, even if it has been played

    def plays_as(self, other: "Activity", game: AnyGame) -> bool:
        """Say whether two choices differ only in what a lesson can change once it is under way."""
        if (self.game, self.language, self.homework) != (other.game, other.language, other.homework):
            return False
        return bool(game.options_type.model_validate(self.options) == game.options_type.model_validate(other.options))

    @property
    def table_options(self) -> dict[str, Any]:
        """A lesson keeps homework open by itself, so none of its tables need stay open."""
        return {**self.options, "keep_open": False} if self.homework else self.options

    def closing_time(self, now: int) -> int | None:
        return (self.closes_at or now + _OPEN_ENDED_MS) if self.homework else None

    def as_lesson(self, now: int, metadata: dict[str, Any]) -> LessonCreate:
        closes_at = self.closing_time(now)
        request = {name: getattr(self, name) for name in _OF_THE_LESSON}
        request |= {"options": self.table_options, "closes_at": optional_timestamp(closes_at), "metadata": metadata}
        return LessonCreate.model_validate({**request, "joining": "closed"})  # whoever came by code would have no grade


def with_lesson_defaults(activity: Activity, game: AnyGame) -> Activity:
    """Give a choice that version 1.0 stored a lesson's defaults, where it has the table's that its form suggested."""
    if activity.table_size is not None:
        return activity
    defaults = game.options_type().model_dump(mode="json")
    changed = {key: each for key, each in game.lesson_options.items() if activity.options.get(key) == defaults[key]}
    return replace(activity, options=activity.options | changed, table_size=game.table_size_for_lessons)


def can_be_homework(game: AnyGame) -> bool:
    try:
        game.options_type.model_validate(HOMEWORK)
    except ValidationError:
        return False
    return True


def pack_kind(game: AnyGame) -> Kind | None:
    """The kind of file that a game can be dealt from. The option that takes its pack has the same name."""
    return next((kind for kind in get_args(Kind) if kind in game.options_type.model_fields), None)


def keep(connection: Connection, activity: Activity, owner: str, now: int, awaited_in: str | None = None) -> str:
    body = msgspec.json.encode(activity).decode()
    row = ActivityRow(id=new_id("act", now), owner=owner, body=body, created_at=now, awaited_in=awaited_in)
    queries.insert_activity(connection, row)
    return row.id


def read(connection: Connection, activity_id: str | None, owner: str) -> Activity | None:
    body = queries.read_activity(connection, activity_id, owner) if activity_id else None
    return msgspec.json.decode(body, type=Activity) if body else None
