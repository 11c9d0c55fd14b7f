"""A caller's turn, as the JSON of `app.contract.turns.Turn`. It is put together from bytes, once a version."""

from hashlib import blake2b

import msgspec
from pydantic import BaseModel

from app.contract.times import timestamp
from app.engine.seats import HOST, PlayerId
from app.engine.sight import TurnView, turn_view
from app.plugins.turn_text import turn_text
from app.server.sessions.listening.rooms import Room, Rooms
from app.server.sessions.state import SessionState

_LOBBY = ""
_encode = msgspec.json.Encoder().encode


class RenderedTurn(msgspec.Struct, frozen=True):
    """The JSON of a turn, but for `version` and `server_time`. The cursor is its hash."""

    cursor: str
    fields: bytes

    def json(self, version: int, now: int) -> bytes:
        changing = f'{{"version":{version},"cursor":"{self.cursor}","server_time":"{timestamp(now)}",'
        return changing.encode() + self.fields

    def event(self, version: int, now: int) -> bytes:
        return b"data: %b\n\n" % self.json(version, now)


def encode_view(view: BaseModel) -> bytes:
    """Write a view as JSON. Of a part that is a subclass, pydantic writes only the fields that the view declares."""
    return view.__pydantic_serializer__.to_json(view, by_alias=True)


def _see(session: SessionState, viewer: PlayerId, room: Room | None) -> tuple[TurnView, msgspec.Raw]:
    """Give a turn, and its view as JSON. Where a game gives the very same view again, it is not written again."""
    seen, views = turn_view(session.table, viewer, session.people.names), room.views if room else {}
    last = views.get(kind := type(seen.view))
    if last is None or last[0] is not seen.view:
        last = views[kind] = seen.view, msgspec.Raw(encode_view(seen.view))
    return seen, last[1]


def render_turn(rooms: Rooms, session: SessionState, viewer: PlayerId) -> RenderedTurn:
    room = rooms.by_session.get(session.id)
    rendered = room.rendered if room is not None and room.session is session else {}
    turn: RenderedTurn | None = rendered.get(viewer)
    if turn is not None:
        return turn
    if session.table.state is None:  # all see the one list of players, which can be 300 long
        seen, view = rendered.get(_LOBBY) or rendered.setdefault(_LOBBY, _see(session, HOST, None))
    else:
        seen, view = _see(session, viewer, room)
    is_host = viewer == HOST
    fields = _encode(
        {
            "session_id": session.id,
            "game": session.config.game,
            "status": session.table.head.status,
            "phase": seen.phase,
            "step": seen.step,
            "you": {
                "player_id": None if is_host else viewer,
                "role": session.table.roster.seats[viewer].role,
                "name": None if is_host else session.people.names[viewer],
            },
            "waiting_for": seen.waiting_for,
            "deadline": None if seen.deadline is None else timestamp(seen.deadline),
            "actions": seen.actions,
            "rematch": session.rematch_for(viewer),
            "view": view,
        }
    )
    turn = rendered[viewer] = RenderedTurn(blake2b(fields, digest_size=8).hexdigest(), fields[1:])
    return turn


def render_turn_with_text(rooms: Rooms, session: SessionState, viewer: PlayerId) -> RenderedTurn:
    turn = render_turn(rooms, session, viewer)
    seen = turn_view(session.table, viewer, session.people.names)
    text = turn_text(session.table, viewer, seen, session.config.language)
    return RenderedTurn(turn.cursor, b'"text":%b,%b' % (_encode(text), turn.fields))
