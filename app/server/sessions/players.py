"""Joining by a code, and the host's and the players' changes to seats. `seating` has the rules."""

from hmac import compare_digest
from typing import Literal, NamedTuple, Protocol

import msgspec

from app.contract.sessions import JoinRequest, Me, Player, PlayerCreate, PlayerUpdate, Seat
from app.engine import commands as c
from app.engine.errors import Conflict, Forbidden, InvalidRequest, NotFound, RateLimited
from app.engine.machine import present_seat
from app.engine.seats import HOST, PlayerId
from app.server.access.service import Idempotency, IdempotencyClaim, hash_token, new_token
from app.server.kit.clock import Clock
from app.server.kit.database import Database
from app.server.kit.replies import to_json
from app.server.kit.validation import validated
from app.server.packs.service import ContentCache
from app.server.sessions import queries, seating
from app.server.sessions.callers import Caller, only_the_host
from app.server.sessions.describing import describe_player, placement, seat_with_token
from app.server.sessions.edit import SessionEdit
from app.server.sessions.join_codes import invite_for, read_code
from app.server.sessions.options import changed_meanwhile
from app.server.sessions.policy import forbid_if
from app.server.sessions.state import Person, SessionState
from app.server.sessions.storage.cache import SessionCache
from app.server.sessions.writing.jobs import Work
from app.server.sessions.writing.writer import Writer


def require_self_or_host(caller: Caller, player_id: PlayerId) -> None:
    if not caller.is_host and caller.viewer != player_id:
        raise Forbidden("Only the host may do this to another's seat.", reason="not_your_seat")


def _no_such_code() -> NotFound:
    return NotFound("No open session has this code. Check it with the host.", field="code", reason="unknown_join_code")


def _not_on_roster() -> Conflict:
    return Conflict(
        "joining_closed",
        "That name is not on the class list. Type it in full as your teacher has it, or ask them.",
        reason="not_on_roster",
    )


class CodeLookUp(NamedTuple):
    """A join code's session, and why it would refuse a player or a spectator now, if it would."""

    session: SessionState
    player_refusal: Conflict | None
    spectator_refusal: Conflict | None


class LessonSeats(Protocol):
    """What a lesson does when one of its seats is taken, changed or left through a session's routes."""

    def enrol(self, room: SessionEdit, player: PlayerId) -> None:
        """Add to the edit in which someone joins the waiting room."""

    async def claim_seat(
        self, room: SessionState, player_id: PlayerId, claim: IdempotencyClaim | None, base: str
    ) -> bytes | None:
        """Give a seat on the roster its first token, and give the JSON of the `Seat`."""

    async def admit(self, seat: Seat) -> Seat:
        """Let a new pupil play at once if they can, and give their seat as it then is. It may be called again."""

    async def change(self, caller: Caller, player_id: PlayerId, body: PlayerUpdate) -> None: ...

    async def leave_table(self, caller: Caller, player_id: PlayerId) -> None: ...

    async def attempts_left(self, lesson_id: str, player_id: PlayerId) -> int: ...


class PlayerService:
    lessons: LessonSeats  # lessons supply it

    def __init__(
        self,
        clock: Clock,
        database: Database,
        idempotency: Idempotency,
        content_cache: ContentCache,
        cache: SessionCache,
        writer: Writer,
    ) -> None:
        self._clock = clock
        self._database = database
        self._idempotency = idempotency
        self._content_cache = content_cache
        self._cache = cache
        self._writer = writer

    async def join(
        self, body: JoinRequest, claim: IdempotencyClaim | None, base: str, over_limit: RateLimited | None
    ) -> Seat:
        """Seat someone by a code. `over_limit` is raised unless they are invited."""
        seat = Seat.model_validate_json(await self._join(body, claim, base, over_limit) or b"")
        return await self.lessons.admit(seat) if seat.lesson_id else seat

    async def _join(
        self, body: JoinRequest, claim: IdempotencyClaim | None, base: str, over_limit: RateLimited | None
    ) -> bytes | None:
        code = read_code(body.code)
        try:
            session = await self._session_of(code, body.invite, over_limit)
        except (RateLimited, NotFound) as refusal:  # the game may have ended since, or have a new code
            return await self._idempotency.earlier_reply_or_raise(claim, refusal)
        if session.config.claiming and body.role == "player":
            if listed := seating.seat_named(session, body.name):
                return await self.lessons.claim_seat(session, listed, claim, base)
            if session.config.joining == "closed":
                return await self._idempotency.earlier_reply_or_raise(claim, _not_on_roster())  # if renamed since
        token = new_token()
        person = Person(body.name, token_hash=hash_token(token))

        def join(edit: SessionEdit) -> bytes:
            if edit.session.code not in (code, None):
                raise _no_such_code()
            player = seating.seat_by_code(edit, person, body.role)
            if edit.session.lesson_id:
                self.lessons.enrol(edit, player)
            return to_json(seat_with_token(base, edit.session, player, token))

        return (await self._writer.submit(session, join, claim=claim)).reply

    async def look_up(self, typed: str, invite: str | None, over_limit: RateLimited | None) -> CodeLookUp:
        """Say what a join by this code would meet. `over_limit` is raised unless the caller is invited."""
        session = await self._writer.up_to_date(await self._session_of(read_code(typed), invite, over_limit))
        if session.table.over:
            raise _no_such_code()
        return CodeLookUp(session, self._try_joining(session, "player"), self._try_joining(session, "spectator"))

    def _try_joining(self, session: SessionState, role: Literal["player", "spectator"]) -> Conflict | None:
        """Join in an edit that is thrown away, so that a look-up has no rules of its own. Gives the refusal."""
        unclaimed = (each for each in session.table.roster.active if session.people.by_id[each].token_hash is None)
        if role == "player" and session.config.claiming and any(unclaimed):
            return None
        edit = self._writer.edit(session)
        edit.at = self._clock.now()
        try:
            seating.seat_by_code(edit, Person(name=new_token()), role)  # a name that nobody has
        except Conflict as refusal:
            return refusal
        return None

    async def _session_of(self, code: str, invite: str | None, over_limit: RateLimited | None) -> SessionState:
        if over_limit and not await self._is_invite(code, invite):
            raise over_limit  # for a right code too, or the refusals would tell which codes are wrong
        session_id = await self._database.read(lambda connection: queries.id_by_code(connection, code))
        if session_id is None:
            raise _no_such_code()
        return await self._cache.current(session_id)

    async def _is_invite(self, code: str, invite: str | None) -> bool:
        """Check an invite. Only the session's row is read, so the time taken says little about the code."""
        if not invite or not (config := await self._database.read(lambda c: queries.config_by_code(c, code))):
            return False
        return compare_digest(invite_for(code, msgspec.json.decode(config)["salt"]).encode(), invite.encode())

    async def describe_caller(self, caller: Caller) -> Me:
        session, viewer = caller.session, caller.viewer
        is_pupil = session.lesson_id and not caller.is_host
        return Me(
            session_id=session.id,
            player_id=None if caller.is_host else viewer,
            role=session.table.roster.seats[viewer].role,
            lesson_id=session.lesson_id,
            attempts_left=await self.lessons.attempts_left(str(session.lesson_id), viewer) if is_pupil else None,
            placement=placement(session, viewer),
        )

    async def add(self, host: Caller, body: PlayerCreate, claim: IdempotencyClaim | None, base: str) -> bytes | None:
        """Seat a player or a house bot, and give the JSON of their `Seat`."""
        forbid_if(host.session.policy.why_no_seating)

        def add(edit: SessionEdit) -> bytes:
            player, token = seating.seat_player(edit, body, tell_apart=body.external_id is not None)
            return to_json(seat_with_token(base, edit.session, player, token))

        return (await self._writer.submit_for(host, add, claim)).reply

    async def admit(self, host: Caller, player_id: PlayerId, claim: IdempotencyClaim | None) -> bytes | None:
        """Let a spectator or an absent player play, and give the JSON of their `Player`."""
        forbid_if(host.session.policy.why_no_seating)

        def admit(edit: SessionEdit) -> bytes:
            player = seating.admit(edit, player_id)
            return to_json(describe_player(edit.session, player, HOST))

        return (await self._writer.submit_for(host, admit, claim)).reply

    async def update(self, caller: Caller, player_id: PlayerId, body: PlayerUpdate) -> Player:
        """Change a seat. In a lesson a name is the same everywhere, and the waiting room's seat stands for all."""
        work, session = await self.plan_update(caller, player_id, body), caller.session
        if session.lesson_id and (session.policy.is_waiting_room or body.model_fields_set & {"name", "name_locked"}):
            present_seat(session.table, player_id)
            await self.lessons.change(caller, player_id, body)
            session = await self._cache.current(session.id)
        else:
            session = (await self._writer.submit_for(caller, work)).session
        return describe_player(session, player_id, caller.viewer)

    async def plan_update(self, caller: Caller, player_id: PlayerId, body: PlayerUpdate) -> Work:
        """Refuse a change to a seat, or give the work that makes it."""
        require_self_or_host(caller, player_id)
        if not caller.is_host and any(each is not None for each in (body.time_factor, body.settings, body.name_locked)):
            raise only_the_host()
        session, settings, content = caller.session, None, {}
        if body.settings is not None:
            game, options = session.table.rules.game, session.table.rules.options
            if game.settings_type is None:
                raise InvalidRequest(
                    "{game} has no settings for a seat.", field="settings", reason="no_seat_settings", game=game.id
                )
            settings = validated(game.settings_type, body.settings, "settings", game.package).model_dump(
                mode="json", exclude_unset=True
            )
            new = [ref for ref in game.packs(options, settings) if ref.key not in session.config.content]
            content = await self._content_cache.gather(new, session.config.language, session.owner, "settings")

        def update(edit: SessionEdit) -> None:
            seat = present_seat(edit.session.table, player_id)
            if body.name is not None:
                seating.rename(edit, player_id, body.name, by_host=caller.is_host)
            if body.name_locked is not None:
                seating.lock_name(edit, player_id, body.name_locked)
            if body.time_factor is not None:
                edit.apply(c.SetTimeFactor(player_id, body.time_factor))
            if settings is not None:
                if edit.session.table.rules.options.model_dump() != session.table.rules.options.model_dump():
                    raise changed_meanwhile()
                edit.add_content(content)
                merged = {**(seat.settings or {}), **settings}
                edit.apply(
                    c.SetSettings(player_id, {name: value for name, value in merged.items() if value is not None})
                )

        return update

    async def remove(self, caller: Caller, player_id: PlayerId) -> None:
        require_self_or_host(caller, player_id)
        if caller.session.lesson_id:
            await self.lessons.leave_table(caller, player_id)
        else:
            await self._writer.submit_for(caller, lambda edit: seating.unseat(edit, player_id))

    async def replace_token(
        self, host: Caller, player_id: PlayerId, claim: IdempotencyClaim | None, base: str
    ) -> bytes | None:
        """Give a seat a new token, and give the JSON of the `Seat`."""
        forbid_if(host.session.policy.why_no_seating)
        work = self.plan_token(host, player_id, base)
        return (await self._writer.submit_for(host, work, claim)).reply

    def plan_token(self, host: Caller, player_id: PlayerId, base: str) -> Work:
        if player_id == HOST and not host.key:
            raise Forbidden(
                "Only the key that owns a session may replace its host's token.", reason="host_token_needs_key"
            )
        token = new_token()

        def replace(edit: SessionEdit) -> bytes:
            if player_id != HOST and present_seat(edit.session.table, player_id).bot:
                raise InvalidRequest("A house bot has no token.", field="player_id", reason="bot_has_no_token")
            seating.set_token(edit, player_id, hash_token(token))
            return to_json(seat_with_token(base, edit.session, player_id, token))

        return replace
