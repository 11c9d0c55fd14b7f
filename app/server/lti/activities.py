"""What a teacher chose for a link. Nothing here knows a game by name: all comes from its options."""

from typing import Any, get_args

import msgspec
from pydantic import ValidationError

from app.content.importers import Kind
from app.engine.game import AnyGame
from app.engine.model import Record
from app.server.kit.database import Connection
from app.server.kit.ids import new_id
from app.server.lti import queries
from app.server.lti.tables import ActivityRow

HOMEWORK = {"pace": "together", "keep_open": True}
OUT_OF = 100  # of a gradebook's column; the platform scales each game's own grade to it


class Activity(Record, frozen=True):
    title: str
    game: str
    language: str
    options: dict[str, Any]
    homework: bool = False
    closes_at: int | None = None
    graded: bool = True
    seat_class: bool = True


def can_be_homework(game: AnyGame) -> bool:
    try:
        game.options_type.model_validate(HOMEWORK)
    except ValidationError:
        return False
    return True


def pack_kind(game: AnyGame) -> Kind | None:
    """The kind of file that a game can be dealt from. The option that takes its pack has the same name."""
    return next((kind for kind in get_args(Kind) if kind in game.options_type.model_fields), None)


def keep(connection: Connection, activity: Activity, owner: str, now: int) -> str:
    row = ActivityRow(id=new_id("act", now), owner=owner, body=msgspec.json.encode(activity).decode(), created_at=now)
    queries.insert_activity(connection, row)
    return row.id


def read(connection: Connection, activity_id: str | None, owner: str) -> Activity | None:
    body = queries.read_activity(connection, activity_id, owner) if activity_id else None
    return msgspec.json.decode(body, type=Activity) if body else None
