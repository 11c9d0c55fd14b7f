"""A caller's turn, as the JSON of `app.contract.turns.Turn`. It is put together from bytes, once a version."""

from hashlib import blake2b

import msgspec
from pydantic import BaseModel

from app.contract.times import timestamp
from app.engine.seats import HOST, PlayerId
from app.engine.sight import Turns, turn_view
from app.plugins.turn_text import turn_text
from app.server.sessions.state import SessionState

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


class Renderer:
    """Renders the turns of one version of a session, each of them once, for a reply and the streams alike."""

    __slots__ = ("_rendered", "_turns", "_views", "session")

    def __init__(self, session: SessionState, earlier: "Renderer | None" = None) -> None:
        self.session = session
        self._turns: Turns | None = None
        self._rendered: dict[PlayerId, RenderedTurn] = {}
        # The last view of each kind, with its JSON. Where a game gives the very same view again, that is used again.
        self._views: dict[type, tuple[BaseModel, msgspec.Raw]] = earlier._views if earlier else {}

    def turn(self, viewer: PlayerId) -> RenderedTurn:
        if (turn := self._rendered.get(viewer)) is not None:
            return turn
        session = self.session
        if self._turns is None:
            self._turns = Turns(session.table, session.people.names)
        seen = self._turns.of(viewer)
        last = self._views.get(type(seen.view))
        if last is None or last[0] is not seen.view:
            last = self._views[type(seen.view)] = seen.view, msgspec.Raw(encode_view(seen.view))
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
                "view": last[1],
            }
        )
        turn = self._rendered[viewer] = RenderedTurn(blake2b(fields, digest_size=8).hexdigest(), fields[1:])
        return turn

    def turn_with_text(self, viewer: PlayerId) -> RenderedTurn:
        session, turn = self.session, self.turn(viewer)
        text = turn_text(
            session.table, viewer, turn_view(session.table, viewer, session.people.names), session.config.language
        )
        return RenderedTurn(turn.cursor, b'"text":%b,%b' % (_encode(text), turn.fields))
