"""Where someone who has been launched sits: as host, in their own seat, or among the spectators."""

import hashlib
import secrets
from typing import Literal

from app.content.wording import wording
from app.engine.errors import Conflict
from app.engine.messages import Message
from app.engine.seats import HOST, Seat
from app.server.access.service import SEAT_PREFIX, hash_token, new_token
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.lti import grades, links, queries, roster
from app.server.lti.activities import Activity
from app.server.lti.claims import Role
from app.server.lti.errors import LaunchError
from app.server.lti.links import Destination, LinkService
from app.server.lti.platform_api import PlatformApi
from app.server.lti.roster import Roster
from app.server.lti.tables import PlatformRow
from app.server.sessions.service import (
    Person,
    SessionCache,
    SessionEdit,
    SessionState,
    Writer,
    seat_person,
    set_token,
    start_game,
    unseat,
)

HOST_SHARED_MS = 12 * 3_600_000


class _Overtaken(Conflict):
    """Another teacher's launch changed the host's token first."""

    def __init__(self) -> None:
        super().__init__("overtaken", "Read the link again.")


def _host_token(seed: str) -> str:
    return SEAT_PREFIX + hashlib.sha256(f"host {seed}".encode()).hexdigest()[:40]


def _room(session: SessionState) -> int:
    table, game = session.table, session.table.rules.game
    admits = not table.over and (table.state is None or game.seats_late)
    return game.max_players - len(table.roster.active) if admits else 0


def _seats_of(session: SessionState, user_id: str) -> list[Seat]:
    return [
        seat for seat in session.table.roster.seats.values() if session.people.by_id[seat.id].external_id == user_id
    ]


def _admit(edit: SessionEdit, user_id: str, name: str | None, role: Role, token_hash: str) -> None:
    seats = _seats_of(edit.session, user_id)
    present = next((seat for seat in seats if not seat.left), None)
    # Whoever has left a game under way stays out of it, since a new seat would be a second attempt.
    has_left = any(seat.left and seat.role == "player" and not seat.withdrawn for seat in seats)
    can_play = role == "pupil" and not has_left and _room(edit.session) > 0
    if present and present.role == "spectator" and can_play:
        unseat(edit, present.id)
    elif present:
        set_token(edit, present.id, token_hash)
        return
    elif has_left:
        raise Conflict("removed", "This player has left the game, or was removed from it.", reason="player_removed")
    _seat(edit, user_id, name, "player" if can_play else "spectator", token_hash)


def _seat(
    edit: SessionEdit,
    user_id: str,
    name: str | None,
    role: Literal["player", "spectator"],
    token_hash: str | None = None,
) -> None:
    number = edit.session.table.roster.next_id(role)[1:]
    name = name or wording("forms", edit.session.config.language)["unnamed"][role].format(number=number)
    seat_person(edit, Person(name, user_id, token_hash), role=role, tell_apart=True)


def _waits_for_class(session: SessionState) -> bool:
    """Say whether the class may be seated now. A game that goes by turns must not wait for absentees."""
    return _room(session) > 0 and (session.table.state is None or session.table.rules.apart)


def _seat_class(edit: SessionEdit, listed: Roster | None) -> None:
    """Seat the whole roster or nobody. If the class is larger than the table, the first to come get the seats."""
    if listed is None or not _waits_for_class(edit.session):
        return
    known = {person.external_id for person in edit.session.people.by_id.values()}
    new = [pupil for pupil in listed.pupils if pupil.user_id not in known]
    trouble = listed.trouble
    if len(new) > _room(edit.session):
        new = []
        trouble = Message(
            "Pupils are seated as they come. The class is larger than this game's {seats} seats.",
            reason="class_too_large",
            seats=edit.session.table.rules.game.max_players,
        )
    edit.configure(
        host_warning=str(trouble) if trouble else None,
        host_warning_reason=trouble.reason if trouble else None,
        host_warning_params=trouble.flat_params() if trouble else {},
    )
    for pupil in new:
        _seat(edit, pupil.user_id, pupil.shown_name, "player")


def _unseat_teacher(edit: SessionEdit, user_id: str) -> None:
    """Remove a teacher whom the roster seated. Moodle's calls a non-editing teacher a learner."""
    session, table = edit.session, edit.session.table
    if table.over or (table.state is not None and len(table.roster.active) <= table.rules.game.min_players):
        return  # one player fewer would end it
    for seat in _seats_of(session, user_id):
        if not seat.left and session.people.by_id[seat.id].token_hash is None:
            unseat(edit, seat.id)


def _run_homework(edit: SessionEdit, activity: Activity) -> None:
    """Start homework, or its rematch, as soon as someone is seated, with no teacher there."""
    table = edit.session.table
    if not activity.homework or table.over:
        return
    if edit.session.config.closes_at is None:
        edit.configure(closes_at=links.closing_time(activity, edit.at), reopened_at=edit.at)
    if table.head.status == "lobby" and len(table.roster.active) >= table.rules.game.min_players:
        start_game(edit)


class ArrivalService:
    """Seats whoever has been launched, and gives their token."""

    def __init__(
        self,
        clock: Clock,
        database: Database,
        cache: SessionCache,
        writer: Writer,
        api: PlatformApi,
        links: LinkService,
    ) -> None:
        self._clock = clock
        self._database = database
        self._cache = cache
        self._writer = writer
        self._api = api
        self._links = links

    async def as_teacher(self, platform: PlatformRow, link_id: str, user_id: str | None = None) -> str:
        """Give the host's token. Teachers who launch within 12 hours share one, so none shuts another out."""
        place = await self._links.destination(platform, link_id)
        listed = await self._class_to_seat(platform, place)
        while True:
            try:
                return await self._become_host(place, listed, user_id)
            except _Overtaken:
                continue

    async def _become_host(self, place: Destination, listed: Roster | None, user_id: str | None) -> str:
        session, now = await self._cache.current(place.session.id), self._clock.now()
        link = await self._database.read(lambda connection: queries.read_link(connection, place.link.id)) or place.link
        seen, seed = session.people.by_id[HOST].token_hash, link.host_seed
        if not seed or now - (link.hosted_at or 0) > HOST_SHARED_MS or hash_token(_host_token(seed)) != seen:
            seed = secrets.token_hex(24)
        token = _host_token(seed)

        def note(connection: Connection) -> None:
            queries.update_link(connection, link.id, host_seed=seed, hosted_at=now)
            queries.reopen_failed(connection, grades.KIND, session.id, now)

        def host(edit: SessionEdit) -> None:
            if edit.session.people.by_id[HOST].token_hash != seen:
                raise _Overtaken
            set_token(edit, HOST, hash_token(token))
            _seat_class(edit, listed)
            if user_id is not None:
                _unseat_teacher(edit, user_id)
            _run_homework(edit, place.activity)
            edit.writes.append(note)

        await self._writer.submit(session, host)
        return token

    async def as_member(self, platform: PlatformRow, link_id: str, user_id: str, name: str | None, role: Role) -> str:
        """Seat someone, and give a fresh token for their seat. The one before it dies."""
        place, token = await self._links.destination(platform, link_id), new_token()
        listed = await self._class_to_seat(platform, place) if place.is_new else None

        def arrive(edit: SessionEdit) -> None:
            _admit(edit, user_id, name, role, hash_token(token))
            _seat_class(edit, listed)
            _run_homework(edit, place.activity)

        try:
            await self._writer.submit(place.session, arrive)
        except Conflict as conflict:
            raise LaunchError(
                conflict.code if conflict.code in ("removed", "game_over") else "session_full", 409
            ) from None
        return token

    async def _class_to_seat(self, platform: PlatformRow, place: Destination) -> Roster | None:
        wanted = place.activity.seat_class and _waits_for_class(place.session)
        return await roster.read(self._api, platform, place.link) if wanted else None
