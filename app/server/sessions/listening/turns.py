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
_TURN = b'{"version":%d,"cursor":"%b","server_time":"%b",%b,"view":%b}'
_EVENT = b"data: %b\n\n" % _TURN


class _You(msgspec.Struct, gc=False):
    player_id: PlayerId | None
    role: str
    name: str | None


class _Fields(msgspec.Struct, gc=False):
    session_id: str
    game: str
    status: str
    phase: str | None
    step: str | None
    you: _You
    waiting_for: tuple[PlayerId, ...]
    deadline: str | None
    actions: tuple[str, ...]
    rematch: str | None


class RenderedTurn(msgspec.Struct, frozen=True, gc=False):
    """The JSON of a turn, but for `version` and `server_time`. The cursor is its hash."""

    cursor: str
    fields: bytes
    view: bytes

    def json(self, version: int, now: int) -> bytes:
        return _TURN % (version, self.cursor.encode(), timestamp(now).encode(), self.fields, self.view)

    def event(self, version: int, now: int) -> bytes:
        return _EVENT % (version, self.cursor.encode(), timestamp(now).encode(), self.fields, self.view)


def encode_view(view: BaseModel) -> bytes:
    """Write a view as JSON. Of a part that is a subclass, pydantic writes only the fields that the view declares."""
    return view.__pydantic_serializer__.to_json(view, by_alias=True)


class _EncodedView:
    __slots__ = ("hash", "json", "view")

    def __init__(self, view: BaseModel) -> None:
        self.view = view
        self.json = encode_view(view)
        self.hash = blake2b(self.json, digest_size=8)


class Renderer:
    """Renders the turns of one version of a session, each of them once, for a reply and the streams alike."""

    __slots__ = ("_rendered", "_turns", "_views", "session")

    def __init__(self, session: SessionState, earlier: "Renderer | None" = None) -> None:
        self.session = session
        self._turns: Turns | None = None
        self._rendered: dict[PlayerId, RenderedTurn] = {}
        # The last view of each kind. Where a game gives the very same view again, it is not encoded again.
        self._views: dict[type, _EncodedView] = earlier._views if earlier else {}

    def turn(self, viewer: PlayerId) -> RenderedTurn:
        if (turn := self._rendered.get(viewer)) is not None:
            return turn
        session = self.session
        if self._turns is None:
            self._turns = Turns(session.table, session.people.names)
        seen = self._turns.of(viewer)
        encoded = self._views.get(type(seen.view))
        if encoded is None or encoded.view is not seen.view:
            encoded = self._views[type(seen.view)] = _EncodedView(seen.view)
        role = session.table.roster.seats[viewer].role
        fields = _encode(
            _Fields(
                session.id,
                session.config.game,
                session.table.head.status,
                seen.phase,
                seen.step,
                _You(None, role, None) if viewer == HOST else _You(viewer, role, session.people.names[viewer]),
                seen.waiting_for,
                None if seen.deadline is None else timestamp(seen.deadline),
                seen.actions,
                session.rematch_for(viewer),
            )
        )
        (whole := encoded.hash.copy()).update(fields)
        turn = self._rendered[viewer] = RenderedTurn(whole.hexdigest(), fields[1:-1], encoded.json)
        return turn

    def turn_with_text(self, viewer: PlayerId) -> RenderedTurn:
        session, turn = self.session, self.turn(viewer)
        seen = turn_view(session.table, viewer, session.people.names)
        text = turn_text(session.table, viewer, seen, session.config.language)
        return RenderedTurn(turn.cursor, b'"text":%b,%b' % (_encode(text), turn.fields), turn.view)
