"""Making sessions, and what only their host does to them."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace
from sqlalchemy import Connection

from app.engine import commands as c
from app.engine.errors import Conflict, InvalidRequest
from app.engine.game import AnyGame
from app.engine.seats import HOST
from app.engine.shapes import Options
from app.engine.table import Rules, Table
from app.runtime import tokens
from app.runtime.draft import Draft
from app.runtime.library import Snapshot
from app.runtime.live import Config, Live, People, Person
from app.runtime.service import Runtime
from app.store import sessions as stored


@dataclass(frozen=True)
class Plan:
    """A session to be made."""

    game: AnyGame
    language: str
    options: Options
    owner: str | None = None
    seed: str | None = None
    joining: Literal["open", "closed"] = "open"
    closes_at: int | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    patience: int | None = None
    match_id: str | None = None


def game_named(runtime: Runtime, game_id: str) -> AnyGame:
    if game_id not in runtime.games:
        raise InvalidRequest(f"must be one of {', '.join(runtime.games)}", field="game")
    return runtime.games[game_id]


async def gather_content(runtime: Runtime, plan: Plan) -> dict[str, Snapshot]:
    """Load all that `new_session` needs."""
    content = await runtime.library.gather(plan.game.packs(plan.options), plan.language, plan.owner)
    await runtime.library.language(plan.language)
    return content


def new_session(
    runtime: Runtime, connection: Connection, plan: Plan, content: Mapping[str, Snapshot], host_token_hash: str | None
) -> Draft:
    """A lobby with its host. Seat players in it, `insert` it, and after the commit pass it to `open_session`."""
    for snapshot in content.values():
        snapshot.keep(connection)
    config = Config(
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
        patience=plan.patience,
    )
    dealt = {key: snapshot.content for key, snapshot in content.items()}
    now = runtime.clock.now()
    live = Live(
        id=tokens.new_id("ses", now),
        config=config,
        table=Table(Rules(plan.game, plan.options, config.seed, dealt, plan.patience)),
        people=People({}),
        created_at=now,
        code=None if plan.match_id else _free_code(connection),
        owner=plan.owner,
        match_id=plan.match_id,
    )
    draft = runtime.writer.draft(live)
    draft.at = now
    draft.set_person(HOST, Person("", token_hash=host_token_hash))
    return draft


def open_session(runtime: Runtime, draft: Draft) -> None:
    """Cache a session that has just been committed, so that its first move needs no read."""
    runtime.writer.wake_bots(runtime.sessions.install(draft.live))


def _new_secret() -> str:
    return secrets.token_hex(16)


def _free_code(connection: Connection) -> str:
    while stored.id_by_code(connection, code := tokens.new_code()) is not None:
        pass
    return code


def start(draft: Draft) -> None:
    """Where all play at once, a newcomer by code could be a pupil who has seen the questions."""
    draft.apply(c.Start())
    if draft.live.table.rules.apart:
        draft.configure(joining="closed")


def rematch(runtime: Runtime, draft: Draft, deleted: str | None) -> None:
    """The same table, options and tokens, with a new seed. Asking again gives the same one, unless `deleted`."""
    old, now = draft.live, runtime.clock.now()
    if not old.table.over:
        raise Conflict("not_over", "The game is still on. Finish or abort it first.")
    if old.config.rematch not in (None, deleted):
        return
    rules = old.table.rules
    config = replace(
        old.config,
        rules_version=rules.game.rules_version,
        seed=_new_secret(),
        salt=_new_secret(),
        seeded=False,
        closes_at=None,
    )
    table = Table(Rules(rules.game, rules.options, config.seed, rules.content, config.patience))
    new_id = tokens.new_id("ses", max(now, old.created_at + 1))
    draft.configure(rematch=new_id)

    def insert(connection: Connection) -> None:
        new = runtime.writer.draft(
            Live(new_id, config, table, People({}), now, code=_free_code(connection), owner=old.owner)
        )
        new.at = now
        _seat_again(new, old)
        new.insert(connection)

    draft.writes.append(insert)


def _seat_again(new: Draft, old: Live) -> None:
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
    if old.table.head.referee in new.live.table.roster.seats:
        new.apply(c.Delegate(old.table.head.referee))


async def delete(runtime: Runtime, session_id: str) -> None:
    await runtime.database.write(lambda connection: stored.delete_sessions(connection, [session_id]))
    runtime.sessions.forget(session_id)
