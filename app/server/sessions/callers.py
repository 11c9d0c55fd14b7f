"""Who is calling in a session."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from app.engine.errors import Forbidden, NotFound, Unauthenticated
from app.engine.seats import HOST, PlayerId
from app.server.access.service import AccessService, Bearer, hash_ticket, hash_token, required_token
from app.server.kit.database import Connection, Database
from app.server.sessions import queries
from app.server.sessions.policy import Policies, forbid_if
from app.server.sessions.presence import Presence
from app.server.sessions.state import SessionState, waiting_room_id
from app.server.sessions.storage.cache import SessionCache, no_such_session


class Caller(NamedTuple):
    """Someone in a session. A key that owns it is its host, and has no `token_hash` there."""

    session: SessionState
    viewer: PlayerId
    token_hash: str | None
    key: str | None = None
    key_hash: str | None = None  # of the secret that was sent, which a rotation can end before the key

    @property
    def is_host(self) -> bool:
        return self.viewer == HOST


def only_the_host() -> Forbidden:
    return Forbidden("Only the host may do this. Send the host's token.", reason="host_only")


def _stored_viewer(connection: Connection, session_id: str, bearer: Bearer) -> PlayerId | None:
    """Find whose token this is in a session from the rows alone, without loading it."""
    if bearer.key is None:
        seat = queries.newest_seat(connection, bearer.token_hash, session_id)
        return seat.id if seat else None
    row = queries.read_session(connection, session_id)
    return HOST if row and row.owner == bearer.key else None


class Callers:
    """Turns tokens into callers. A session that is somebody else's does not exist."""

    def __init__(
        self, database: Database, access: AccessService, cache: SessionCache, presence: Presence, policies: Policies
    ) -> None:
        self._database = database
        self._access = access
        self._cache = cache
        self._presence = presence
        self._policies = policies

    async def identify(self, session_id: str, token: str | None, *, fresh: bool = True) -> Caller:
        """Find the caller. Without `fresh` a cached session will do, for a write: the writer checks it again."""
        key, token_hash = await self._access.bearer(token)
        if key is None:
            return await self.seated(session_id, token_hash, fresh=fresh)
        session = await self._cache.current(session_id)
        if session.owner != key:
            raise no_such_session()
        return Caller(session, HOST, None, key, token_hash)

    async def seated(self, session_id: str, token_hash: str, *, fresh: bool = True) -> Caller:
        """As `identify`, for the hash of a seat's token."""
        session = None if fresh else await self._cache.presumed_current(session_id)
        if session is None or token_hash not in session.people.by_token:
            session = await self._cache.current(session_id)
        if (viewer := session.people.by_token.get(token_hash)) is None:
            await self._access.require_alive(token_hash)
            raise no_such_session()
        self._presence.note(session, viewer)
        return Caller(session, viewer, token_hash)

    async def newest_seat(self, token: str | None) -> tuple[str, str | None]:
        """Give the session and the lesson of a token's newest seat. It does not count as that seat being there."""
        token_hash = hash_token(required_token(token))
        seat = await self._database.read(lambda connection: queries.newest_seat(connection, token_hash))
        if seat is None:
            await self._access.valid_bearer(token)
            raise Forbidden(
                "This needs a session's token, and that is another kind of token.", reason="session_token_required"
            )
        return seat.session_id, seat.lesson_id

    async def holder(self, token: str | None) -> Caller:
        """Find whose token this is, in the newest session that it is good for, or where its lesson has put it."""
        session_id, lesson_id = await self.newest_seat(token)
        token_hash = hash_token(required_token(token))
        if lesson_id is None:
            return await self.seated(session_id, token_hash)
        waiting = await self.seated(waiting_room_id(lesson_id), token_hash)
        if table := waiting.session.rematch_for(waiting.viewer):
            with suppress(NotFound):
                return await self.seated(table, token_hash)
        return waiting

    async def require_may_delete(self, session_id: str, token: str | None) -> None:
        """Refuse all but the host. It reads the rows alone, so it works for a session whose state is damaged."""
        bearer = await self._access.bearer(token)
        viewer = await self._database.read(partial(_stored_viewer, session_id=session_id, bearer=bearer))
        find_session = partial(queries.read_session, session_id=session_id)
        if viewer is None:
            if bearer.key is None and await self._database.read(find_session) is not None:
                await self._access.require_alive(bearer.token_hash)
            raise no_such_session()
        if viewer != HOST:
            raise only_the_host()
        if row := await self._database.read(find_session):
            forbid_if(self._policies.of(row.match_id, row.lesson_id, row.is_waiting_room).why_no_hosting)

    async def is_valid(self, session_id: str, token: str, *, is_ticket: bool) -> bool:
        """Say whether a token or a stream ticket is valid: in the session if one is named, or else anywhere."""
        try:
            bearer = Bearer(None, hash_ticket(token)) if is_ticket else await self._access.bearer(token)
            if not session_id and bearer.key is None:
                await self._access.require_alive(bearer.token_hash)
        except Unauthenticated:
            return False
        find = partial(_stored_viewer, session_id=session_id, bearer=bearer)
        return not session_id or await self._database.read(find) is not None
