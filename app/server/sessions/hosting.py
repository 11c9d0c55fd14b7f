"""Making sessions, and what only their host does to them."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from msgspec.structs import replace
from sqlalchemy import Connection

from app.engine import commands as c
from app.engine.errors import Conflict, InvalidRequest
from app.engine.game import AnyGame
from app.engine.machine import require_not_over
from app.engine.seats import HOST
from app.engine.shapes import Options
from app.engine.table import Table
from app.server.access import tokens
from app.server.packs.content_cache import Snapshot
from app.server.runtime import Runtime
from app.server.sessions.edit import SessionEdit
from app.server.sessions.queries import deletion
from app.server.sessions.queries import sessions as stored
from app.server.sessions.state import People, Person, SessionConfig, SessionState


@dataclass(frozen=True)
class Plan:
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


def game_named(runtime: Runtime, game_id: str) -> AnyGame:
    if game_id not in runtime.games:
        raise InvalidRequest(f"must be one of {', '.join(runtime.games)}", field="game")
    return runtime.games[game_id]


async def gather_content(runtime: Runtime, plan: Plan) -> dict[str, Snapshot]:
    """Load all that `new_session` needs."""
    content = await runtime.content_cache.gather(plan.game.packs(plan.options), plan.language, plan.owner)
    await runtime.content_cache.language(plan.language)
    return content


def new_session(
    runtime: Runtime, plan: Plan, content: Mapping[str, Snapshot], host_token_hash: str | None
) -> SessionEdit:
    """A lobby with its host. Seat players in it, `insert` it, and after the commit pass it to `open_session`."""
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
    )
    now = runtime.clock.now()
    session = SessionState(
        id=tokens.new_id("ses", now),
        config=config,
        table=Table(runtime.loader.rules(config, plan.options)),
        people=People({}),
        created_at=now,
        owner=plan.owner,
        match_id=plan.match_id,
    )
    edit = runtime.writer.edit(session)
    edit.at = now
    edit.set_person(HOST, Person("", token_hash=host_token_hash))
    return edit


def insert(connection: Connection, edit: SessionEdit, content: Mapping[str, Snapshot]) -> None:
    """Store a new session with its content, and give it a join code unless it is a game of a match."""
    for snapshot in content.values():
        snapshot.keep(connection)
    if edit.session.match_id is None:
        edit.session = replace(edit.session, code=free_code(connection))
    edit.insert(connection)


def open_session(runtime: Runtime, edit: SessionEdit) -> None:
    """Cache a session that has just been committed, so that its first move needs no read."""
    runtime.writer.wake_bots(runtime.sessions.install(edit.session))


def _new_secret() -> str:
    return secrets.token_hex(16)


def free_code(connection: Connection) -> str:
    while stored.id_by_code(connection, code := tokens.new_code()) is not None:
        pass
    return code


def start(edit: SessionEdit) -> None:
    """Start the game. A self-paced game also closes joining, so that nobody replays under a new name."""
    edit.apply(c.Start())
    if edit.session.table.rules.apart:
        edit.configure(joining="closed")


def replace_code(edit: SessionEdit, code: str) -> None:
    """Give the session another join code. The old one dies, with its QR code."""
    require_not_over(edit.session.table)
    edit.update(code=code)
    edit.configure(seats_before_code=len(edit.session.table.roster.seats))
    edit.writes.append(partial(stored.update_session, session_id=edit.session.id, code=code))


def rematch(runtime: Runtime, edit: SessionEdit, deleted: str | None) -> None:
    """The same table, options and tokens, with a new seed. Asking again gives the same one, unless `deleted`."""
    old, now = edit.session, runtime.clock.now()
    if not old.table.over:
        raise Conflict("not_over", "The game is still on. Finish or abort it first.")
    if old.config.rematch not in (None, deleted):
        return
    rules, closes_at = old.table.rules, old.config.closes_at
    has_passed = closes_at is not None and closes_at <= now
    config = replace(
        old.config,
        rules_version=rules.game.rules_version,
        seed=_new_secret(),
        salt=_new_secret(),
        seeded=False,
        closes_at=None if has_passed else closes_at,
        lost_closing_time=has_passed or old.config.lost_closing_time,
        rematch=None,
        seats_before_code=0,
    )
    table = Table(runtime.loader.rules(config, rules.options))
    new_id = tokens.new_id("ses", max(now, old.created_at + 1))
    edit.configure(rematch=new_id)

    def create(connection: Connection) -> None:
        new = runtime.writer.edit(SessionState(new_id, config, table, People({}), now, owner=old.owner))
        new.at = now
        _seat_again(new, old)
        insert(connection, new, {})

    edit.writes.append(create)


def _seat_again(new: SessionEdit, old: SessionState) -> None:
    for seat in old.table.roster.seats.values():
        person = old.people.by_id[seat.id]
        if seat.role == "host":
            new.set_person(HOST, person)
        elif not seat.left and (person.token_hash or seat.bot):
            new.apply(c.Join(seat.id, seat.role, seat.bot))
            new.set_person(seat.id, person)
            if seat.time_factor != 1:
                new.apply(c.SetTimeFactor(seat.id, seat.time_factor))
            if seat.settings:
                new.apply(c.SetSettings(seat.id, seat.settings))
    if old.table.head.referee in new.session.table.roster.seats:
        new.apply(c.Delegate(old.table.head.referee))


async def delete(runtime: Runtime, session_id: str) -> None:
    """Delete a session. It is gone for everyone at the first commit, and the rest of a long log follows."""
    left = await runtime.database.write(partial(deletion.delete_some, session_ids=[session_id]))
    runtime.sessions.forget(session_id)
    await delete_all(runtime, left, session_id)


async def delete_all(runtime: Runtime, session_ids: Sequence[str], tenant: str) -> None:
    """Delete sessions in the time budget."""
    left = session_ids
    while left:
        left = await runtime.write_paced(tenant, partial(deletion.delete_some, session_ids=left))
    for session_id in session_ids:
        runtime.sessions.forget(session_id)
