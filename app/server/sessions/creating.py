"""Making sessions: from a request, from a plan, or as a rematch."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Literal

from msgspec.structs import replace

from app.contract.sessions import PlayerCreate, SessionCheck, SessionCreate, SessionCreated
from app.contract.times import milliseconds
from app.engine import commands as c
from app.engine.errors import Conflict, InvalidRequest, NotFound, Refusal
from app.engine.game import AnyGame
from app.engine.seats import HOST, PlayerId
from app.engine.shapes import Options
from app.engine.table import Table
from app.plugins.translations import ENGLISH, Translator
from app.server.access.service import CreatedReply, Idempotency, IdempotencyClaim, Usage, hash_token, new_token
from app.server.kit.budget import TimeBudget
from app.server.kit.clock import Clock
from app.server.kit.database import Connection
from app.server.kit.ids import new_id
from app.server.kit.replies import to_json
from app.server.kit.validation import validated
from app.server.packs.service import ContentCache, LanguageCache, Snapshot
from app.server.sessions import queries, seating
from app.server.sessions.describing import describe_session, play_url, seat_with_token, session_warnings
from app.server.sessions.edit import SessionEdit, insert_edits, new_rows
from app.server.sessions.join_codes import new_code
from app.server.sessions.options import (
    NewOptions,
    already_started,
    changed_meanwhile,
    check_options,
    largest_table,
    seats_packs,
    shortages,
    too_small,
)
from app.server.sessions.rematches import Redeal, packs_in_use, redeal
from app.server.sessions.state import People, Person, SessionConfig, SessionState, waiting_room_id
from app.server.sessions.storage.loader import SessionLoader
from app.server.sessions.writing.writer import Writer

_SEATS_ON_LOOP = 12  # a larger table is stored by a thread


@dataclass(frozen=True)
class SessionPlan:
    """A session to be made."""

    game: AnyGame
    language: str
    options: Options
    owner: str | None = None
    seed: str | None = None
    joining: Literal["open", "closed"] = "open"
    spectating: Literal["open", "closed"] = "open"
    naming: Literal["anyone", "host"] = "anyone"
    closes_at: int | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    move_limit_ms: int | None = None
    match_id: str | None = None
    origin_id: str | None = None
    lesson_id: str | None = None
    is_waiting_room: bool = False
    hides_answers: bool = False


def _new_secret() -> str:
    return secrets.token_hex(16)


def free_code(connection: Connection) -> str:
    while queries.id_by_code(connection, code := new_code()) is not None:
        pass
    return code


def insert_new_session(connection: Connection, edit: SessionEdit, content: Mapping[str, Snapshot]) -> None:
    """Store a new session with its content, and give it a join code if its policy allows one."""
    for snapshot in content.values():
        snapshot.keep(connection)
    if edit.session.policy.why_no_code is None:
        edit.session = replace(edit.session, code=free_code(connection))
    insert_edits(connection, [edit])


def _seat_again(new: SessionEdit, old: SessionState) -> None:
    for seat in old.table.roster.seats.values():
        person = old.people.by_id[seat.id]
        if seat.role == "host":
            new.set_person(HOST, person)
        elif not seat.left and (person.token_hash or seat.bot):
            new.apply(c.Join(seat.id, seat.role, seat.bot))
            new.set_person(seat.id, person)
            seating.carry_over(new, seat)
    if old.table.head.referee in new.session.table.roster.seats:
        new.apply(c.Delegate(old.table.head.referee))


def future_closing_time(closes_at: datetime | None, now: int) -> int | None:
    if closes_at is not None and milliseconds(closes_at) <= now:
        raise InvalidRequest(
            "must be in the future; to end a session now, finish it", field="closes_at", reason="closing_time_passed"
        )
    return None if closes_at is None else milliseconds(closes_at)


class SessionFactory:
    """Makes sessions for `POST /v1/sessions`, and for the features that open their own."""

    def __init__(
        self,
        games: Mapping[str, AnyGame],
        clock: Clock,
        budget: TimeBudget,
        idempotency: Idempotency,
        languages: LanguageCache,
        content_cache: ContentCache,
        loader: SessionLoader,
        writer: Writer,
    ) -> None:
        self._games = games
        self._clock = clock
        self._budget = budget
        self._idempotency = idempotency
        self._languages = languages
        self._content_cache = content_cache
        self._loader = loader
        self._writer = writer

    def game_named(self, game_id: str) -> AnyGame:
        if game_id not in self._games:
            raise InvalidRequest(
                "must be one of {choices}", field="game", reason="not_one_of", choices=list(self._games)
            )
        return self._games[game_id]

    async def gather_content(self, plan: SessionPlan) -> dict[str, Snapshot]:
        """Load all that `new_session` needs."""
        content = await self._content_cache.gather(plan.game.packs(plan.options), plan.language, plan.owner)
        await self._languages.load(plan.language)
        return content

    def _known_to_bots(self, game: AnyGame, options: Options, language: str, content: Mapping[str, Snapshot]) -> int:
        vocabulary = self._languages.loaded[language].vocabulary
        packs = (ref.whole(content).content for ref in game.bot_packs(options))
        return min((game.known_to_bots(pack, vocabulary) for pack in packs), default=100)

    def new_session(
        self, plan: SessionPlan, content: Mapping[str, Snapshot], host_token_hash: str | None
    ) -> SessionEdit:
        """Make a lobby. Seat players, store it with `insert_new_session`, and hand it to `Writer.adopt`."""
        config = SessionConfig(
            game=plan.game.id,
            rules_version=plan.game.rules_version,
            language=plan.language,
            options=plan.options.model_dump(mode="json"),
            content={key: snapshot.hash for key, snapshot in content.items()},
            seed=_new_secret() if plan.seed is None else plan.seed,
            salt=_new_secret(),
            seeded=plan.seed is not None,
            joining=plan.joining,
            closes_at=plan.closes_at,
            metadata=plan.metadata,
            move_limit_ms=plan.move_limit_ms,
            outlines={key: snapshot.outline for key, snapshot in content.items()},
            spectating=plan.spectating,
            naming=plan.naming,
            known_to_bots=self._known_to_bots(plan.game, plan.options, plan.language, content),
        )
        now = self._clock.now()
        session = SessionState(
            id=waiting_room_id(str(plan.lesson_id)) if plan.is_waiting_room else new_id("ses", now),
            config=config,
            table=Table(
                self._loader.rules(
                    config, plan.options, hides_answers=plan.hides_answers, is_waiting_room=plan.is_waiting_room
                )
            ),
            people=People({}),
            created_at=now,
            owner=plan.owner,
            match_id=plan.match_id,
            origin_id=plan.origin_id,
            lesson_id=plan.lesson_id,
            policy=self._loader.policies.of(plan.match_id, plan.lesson_id, plan.is_waiting_room),
        )
        edit = self._writer.edit(session)
        edit.at = now
        edit.set_person(HOST, Person("", token_hash=host_token_hash))
        return edit

    async def plan_options(self, lobby: SessionState, changes: Mapping[str, Any]) -> Callable[[SessionEdit], None]:
        """Refuse changes to a lobby's options, or give the work that makes them."""
        return partial(self._set_options, new=await check_options(self._content_cache, lobby, changes))

    def _set_options(self, edit: SessionEdit, new: NewOptions) -> None:
        old, game = edit.session, edit.session.table.rules.game
        if old.table.head.status != "lobby":
            raise already_started()
        own = seats_packs(old, new.options)
        if (old.config.options, own) != (new.base.config.options, seats_packs(new.base, new.options)):
            raise changed_meanwhile()
        edit.set_options(new.options)
        content = {
            pack.key: new.content.get(pack.key) or edit.stored_content(pack.whole(old.config.content)) for pack in own
        }
        # A rematch is still dealt what its table has not seen. Any other lobby gets its packs whole.
        content |= redeal(edit.session, old.config.seed, new.content, edit.stored_content).content
        edit.replace_content(content)
        edit.configure(known_to_bots=self._known_to_bots(game, new.options, old.config.language, content))

    async def redeal(self, old: SessionState) -> Redeal:
        """Choose the content of a session's rematch: from its packs as they are now, unless they can serve no more."""
        edited: dict[str, Snapshot] = {}
        for pack in packs_in_use(old.table):
            if pack.id is not None:
                with suppress(NotFound, InvalidRequest):
                    edited |= await self._content_cache.gather([pack], old.config.language, old.owner)
        choose = partial(redeal, old, _new_secret(), edited, self._content_cache.snapshot)
        return await self._budget.run(old.tenant, choose)

    def rematch(self, edit: SessionEdit, deleted_rematch_id: str | None, deal: Redeal | None) -> None:
        """Make a rematch, unless there is one that is not deleted: the same table and tokens, and a new seed."""
        old, now = edit.session, self._clock.now()
        if not old.table.over:
            raise Conflict("not_over", "The game is still on. Finish or abort it first.", reason="rematch_too_early")
        if old.config.rematch not in (None, deleted_rematch_id):
            return
        rules, closes_at = old.table.rules, old.config.closes_at
        has_passed = closes_at is not None and closes_at <= now
        deal = deal or redeal(old, _new_secret(), {}, edit.stored_content)  # its game has ended only now
        content = {key: self._content_cache.remember(each) for key, each in deal.content.items()}
        config = replace(
            old.config,
            content={key: each.hash for key, each in content.items()},
            outlines={key: each.outline for key, each in content.items()},
            seen=deal.seen,
            known_to_bots=self._known_to_bots(rules.game, rules.options, old.config.language, content),
            rules_version=rules.game.rules_version,
            seed=deal.seed,
            salt=_new_secret(),
            seeded=False,
            closes_at=None if has_passed else closes_at,
            lost_closing_time=has_passed or old.config.lost_closing_time,
            rematch=None,
            seats_before_code=0,
        )
        table = Table(self._loader.rules(config, rules.options))
        rematch_id = new_id("ses", max(now, old.created_at + 1))
        edit.configure(rematch=rematch_id)

        def create(connection: Connection) -> None:
            new = self._writer.edit(
                SessionState(rematch_id, config, table, People({}), now, owner=old.owner, origin_id=old.origin_id)
            )
            new.at = now
            _seat_again(new, old)
            insert_new_session(connection, new, content)

        edit.writes.append(create)

    def _plan(self, body: SessionCreate, owner: str | None) -> SessionPlan:
        game = self.game_named(body.game)
        return SessionPlan(
            game=game,
            language=body.language,
            options=validated(game.options_type, body.options, "options", game.package),
            owner=owner,
            seed=body.seed,
            joining=body.joining or ("open" if body.players is None else "closed"),
            spectating=body.spectating,
            naming=body.naming,
            closes_at=future_closing_time(body.closes_at, self._clock.now()),
            metadata=body.metadata,
        )

    async def check(self, body: SessionCreate, owner: str | None, translator: Translator) -> SessionCheck:
        """Make a lobby that is thrown away, and refuse one whose packs are too small for it ever to start."""
        plan = self._plan(body, owner)
        edit = self.new_session(plan, await self.gather_content(plan), None)
        await self.seat_roster(edit, body.players or [])
        players = max(plan.game.min_players, len(edit.session.table.roster.active))
        for pack, needed, count in shortages(edit.session, players):
            raise InvalidRequest(too_small(pack, players, needed, count), field=f"options.{pack.field}")
        warnings = session_warnings(edit.session, HOST, translator, expects_bots=body.players is None)
        return SessionCheck(
            max_players=largest_table(edit.session),
            warnings=[each.detail for each in warnings],
            warning_details=warnings,
        )

    async def create(
        self,
        body: SessionCreate,
        owner: str | None,
        claim: IdempotencyClaim | None,
        base: str,
        translator: Translator = ENGLISH,
    ) -> bytes:
        """Open a lobby with the players that the request names, and give the JSON of `SessionCreated`."""
        try:
            plan = self._plan(body, owner)
            content = await self.gather_content(plan)
        except Refusal as refusal:  # its pack may have been deleted since, or its closing time have passed
            return await self._idempotency.earlier_reply_or_raise(claim, refusal)
        host_token, own_reply = new_token(), b""
        edit = self.new_session(plan, content, hash_token(host_token))
        seated = await self.seat_roster(edit, body.players or [])

        def describe() -> CreatedReply:
            nonlocal own_reply
            created = SessionCreated(
                session=describe_session(edit.session, HOST, base, translator, seen={}),
                host_token=host_token,
                host_url=play_url(base, host_token),
                seats=[seat_with_token(base, edit.session, player, token) for player, token in seated],
            )
            own_reply = to_json(created)
            return CreatedReply(own_reply, edit.session.id)

        def create(connection: Connection) -> CreatedReply:
            insert_new_session(connection, edit, content)
            return describe()

        ready = None
        if len(seated) <= _SEATS_ON_LOOP and not edit.writes:  # most often its code is free, and its content stored
            edit.session = replace(edit.session, code=new_code())
            ready = new_rows([edit]), describe()
        reply = await self._idempotency.create_within_quota(owner, Usage(open_sessions=1), claim, create, ready)
        if reply == own_reply:  # and not that of a racing retry, which stored another session
            self._writer.adopt(edit.session)
        return reply

    async def seat_roster(
        self, edit: SessionEdit, players: Sequence[PlayerCreate]
    ) -> list[tuple[PlayerId, str | None]]:
        """Seat the players of a new session, and give the id and the token of each."""
        seated: list[tuple[PlayerId, str | None]] = []

        def seat(player: PlayerCreate) -> None:
            try:
                seated.append(seating.seat_player(edit, player, tell_apart=True))
            except InvalidRequest as refusal:
                moved = InvalidRequest(refusal.message, field=f"players.{len(seated)}.{refusal.field}")
                moved.package = refusal.package
                raise moved from None

        await self._budget.run_steps(edit.session.tenant, map(seat, players))
        return seated
