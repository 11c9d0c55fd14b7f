"""Moves, and what only the host does to a session. Other features import what they need of sessions from here."""

from collections.abc import Awaitable, Callable
from functools import partial

from pydantic import ValidationError

from app.contract.sessions import SessionUpdate
from app.contract.turns import Submission
from app.engine import commands as c
from app.engine.errors import Forbidden, Refusal
from app.engine.machine import require_not_over
from app.engine.seats import HOST
from app.engine.text import NEW
from app.server.access.service import AccessService, IdempotencyClaim, Quotas, Usage
from app.server.kit.database import Database
from app.server.kit.validation import InvalidFields
from app.server.sessions import queries
from app.server.sessions.callers import Caller, Callers, only_the_host
from app.server.sessions.creating import SessionFactory, SessionPlan, free_code, future_closing_time, insert_new_session
from app.server.sessions.describing import (
    HIDDEN_PACK,
    describe_player,
    describe_session,
    join_url,
    placement,
    play_url,
    seat_with_token,
    session_warnings,
    visible_options,
)
from app.server.sessions.edit import SessionEdit, insert_edits, write_edits
from app.server.sessions.join_codes import read_code
from app.server.sessions.listening.rooms import Listener
from app.server.sessions.listening.waiting import HEARTBEAT_SECONDS, ListeningService
from app.server.sessions.options import already_started, largest_table, shortages, too_small
from app.server.sessions.players import PlayerService, require_self_or_host
from app.server.sessions.policy import SessionPolicy, forbid_if
from app.server.sessions.presence import URGENT_FLUSH_SECONDS, Presence
from app.server.sessions.queries import (
    BEING_DELETED,
    DELETED_VERSION,
    announce,
    lock_sessions,
    read_commands,
    read_finishers,
    read_moves,
    read_session,
)
from app.server.sessions.queries.deletion import hide_sessions
from app.server.sessions.queries.fast_store import FastStore, LoggedMove, Notice
from app.server.sessions.queries.lesson_seats import (
    copy_seat,
    sessions_of_lesson,
    set_rematches,
    show_answers,
    skip_in_rematches,
)
from app.server.sessions.queries.lists import ListFilter, page_of_ids
from app.server.sessions.rematches import deal_for_newcomers
from app.server.sessions.seating import (
    carry_over,
    numbered_name,
    reseat_player,
    seat_person,
    seat_player,
    set_token,
    unseat,
)
from app.server.sessions.state import Person, SessionState, waiting_room_id
from app.server.sessions.storage.cache import SessionCache, no_such_session
from app.server.sessions.storage.deleting import SessionDeleter
from app.server.sessions.storage.loader import SessionLoader
from app.server.sessions.storage.records import SessionRecords
from app.server.sessions.turn_ready import TURN_READY, OpenStep
from app.server.sessions.writing.jobs import Committed
from app.server.sessions.writing.writer import Writer

__all__ = [
    "BEING_DELETED",
    "DELETED_VERSION",
    "HEARTBEAT_SECONDS",
    "HIDDEN_PACK",
    "TURN_READY",
    "URGENT_FLUSH_SECONDS",
    "Caller",
    "Callers",
    "FastStore",
    "ListFilter",
    "Listener",
    "ListeningService",
    "LoggedMove",
    "Notice",
    "OpenStep",
    "Person",
    "PlayerService",
    "Presence",
    "SessionCache",
    "SessionDeleter",
    "SessionEdit",
    "SessionFactory",
    "SessionLoader",
    "SessionPlan",
    "SessionPolicy",
    "SessionRecords",
    "SessionState",
    "Writer",
    "already_started",
    "announce",
    "carry_over",
    "copy_seat",
    "describe_player",
    "describe_session",
    "forbid_if",
    "free_code",
    "future_closing_time",
    "hide_sessions",
    "insert_edits",
    "insert_new_session",
    "join_url",
    "largest_table",
    "lock_sessions",
    "no_such_session",
    "numbered_name",
    "only_the_host",
    "page_of_ids",
    "placement",
    "play_url",
    "read_code",
    "read_commands",
    "read_finishers",
    "read_moves",
    "read_session",
    "require_self_or_host",
    "reseat_player",
    "seat_person",
    "seat_player",
    "seat_with_token",
    "session_warnings",
    "sessions_of_lesson",
    "set_code",
    "set_rematches",
    "set_token",
    "shortages",
    "show_answers",
    "skip_in_rematches",
    "start_game",
    "too_small",
    "unseat",
    "visible_options",
    "waiting_room_id",
    "write_edits",
]

RefusalObserver = Callable[[Caller, object, Refusal, IdempotencyClaim | None], Awaitable[None]]
"""Told who sent a move that was refused, the step that it named, the refusal, and its idempotency key."""


def start_game(edit: SessionEdit) -> None:
    """Start the game. A self-paced game also closes joining, so that nobody replays under a new name."""
    deal_for_newcomers(edit)
    edit.apply(c.Start())
    if edit.session.table.rules.apart:
        edit.configure(joining="closed")


def set_code(edit: SessionEdit, code: str | None) -> None:
    """Give the session another join code, or none. The old one dies, with its QR code."""
    require_not_over(edit.session.table)
    edit.update(code=code)
    edit.configure(seats_before_code=len(edit.session.table.roster.seats))
    edit.writes.append(partial(queries.update_session, session_id=edit.session.id, code=code))


class SessionService:
    def __init__(
        self,
        database: Database,
        fast_store: FastStore,
        access: AccessService,
        quotas: Quotas,
        cache: SessionCache,
        writer: Writer,
        factory: SessionFactory,
    ) -> None:
        self._database = database
        self._fast_store = fast_store
        self._access = access
        self._quotas = quotas
        self._cache = cache
        self._writer = writer
        self._factory = factory
        self.refusal_observers: list[RefusalObserver] = []

    def move(
        self, caller: Caller, submission: Submission, at: int, claim: IdempotencyClaim | None
    ) -> Awaitable[Committed]:
        """Check a move's shape, and queue it with its time of arrival. It is done once it has been committed."""
        game = caller.session.table.rules.game
        try:
            action = game.action_adapter.validate_python(submission.action, context=NEW)
        except ValidationError as error:
            tags = [str(submission.action.get("type"))] if isinstance(submission.action, dict) else []
            raise InvalidFields.of(error, "action", tags, game.package) from None
        command = c.Submit(caller.viewer, submission.step, action)
        return self._writer.submit(
            caller.session, lambda edit: edit.apply(command), at=at, token_hash=caller.token_hash, claim=claim
        )

    async def report_refusal(
        self, caller: Caller, step: object, refusal: Refusal, claim: IdempotencyClaim | None
    ) -> None:
        if caller.session.policy.reports_refused_moves:
            for observer in self.refusal_observers:
                await observer(caller, step, refusal, claim)

    async def start(self, host: Caller, claim: IdempotencyClaim | None) -> SessionState:
        forbid_if(host.session.policy.why_no_hosting)
        return (await self._writer.submit_for(host, start_game, claim)).session

    async def command(self, host: Caller, command: c.Command, claim: IdempotencyClaim | None) -> SessionState:
        """Apply one of the engine's commands, such as a pause."""
        forbid_if(host.session.policy.why_no_hosting)
        return (await self._writer.submit_for(host, lambda edit: edit.apply(command), claim)).session

    async def update(self, host: Caller, body: SessionUpdate) -> SessionState:
        forbid_if(host.session.policy.why_no_hosting)
        set_options = None if body.options is None else await self._factory.plan_options(host.session, body.options)

        def update(edit: SessionEdit) -> None:
            require_not_over(edit.session.table)
            if set_options:
                set_options(edit)
            edit.configure(**body.model_dump(include={"joining", "spectating", "naming"}, exclude_none=True))
            if "closes_at" in body.model_fields_set:
                forbid_if(edit.session.policy.why_no_closing_time)
                edit.configure(closes_at=future_closing_time(body.closes_at, edit.at), reopened_at=edit.at)
                edit.configure(lost_closing_time=False)
            if "referee" in body.model_fields_set:
                edit.apply(c.Delegate(body.referee or HOST))

        return (await self._writer.submit_for(host, update)).session

    async def replace_code(self, host: Caller, claim: IdempotencyClaim | None) -> SessionState:
        forbid_if(host.session.policy.why_no_code)
        code = await self._database.read(free_code)
        return (await self._writer.submit_for(host, partial(set_code, code=code), claim)).session

    async def rematch(self, host: Caller, claim: IdempotencyClaim | None) -> SessionState:
        """Give the session's rematch. It is made unless there is one already."""
        forbid_if(host.session.policy.why_no_rematch)
        earlier, deleted_rematch_id = host.session.config.rematch, None
        if earlier and (await self._fast_store.versions([earlier])).get(earlier, DELETED_VERSION) == DELETED_VERSION:
            deleted_rematch_id = earlier
        owner = host.session.owner if earlier == deleted_rematch_id else None  # asking again makes nothing
        if owner and not await self._access.is_active(owner):
            raise Forbidden(
                "The key that made this session has been revoked, so it can have no rematch.",
                reason="rematch_key_revoked",
            )
        is_due = earlier == deleted_rematch_id and host.session.table.over
        deal = await self._factory.redeal(host.session) if is_due else None
        async with self._quotas.room_for(owner, Usage(open_sessions=1)):
            committed = await self._writer.submit_for(
                host, partial(self._factory.rematch, deleted_rematch_id=deleted_rematch_id, deal=deal), claim
            )
        return await self._cache.current(str(committed.session.config.rematch))
