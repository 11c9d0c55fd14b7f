"""Writing the replay of a session that is over. The host has one copy, and everyone else shares another."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection

from app.contract.replays import REPLAY_FORMAT
from app.contract.times import timestamp
from app.engine import codec, sight
from app.engine import commands as c
from app.engine.context import PackRef
from app.engine.errors import Conflict, Forbidden
from app.engine.random import seed_hash
from app.engine.replay import Move, replay
from app.engine.seats import HOST, PlayerId
from app.runtime import replay_checks as checks
from app.runtime.describing import HIDDEN_PACK, describe_player
from app.runtime.live import Live
from app.runtime.service import Runtime
from app.runtime.sessions import no_such_session
from app.store import contents
from app.store import sessions as stored

_ANYONE = ""  # a viewer who is neither the host nor any player


async def replay_json(runtime: Runtime, live: Live, viewer: PlayerId) -> bytes:
    if viewer != HOST and live.match_id:
        raise Forbidden("Other games of this match have the same deal, so only its host may read the replay.")
    if viewer != HOST and not live.table.rules.game.replay_for_players:
        raise Forbidden("This game's replay holds answers that others may still be asked. Only the host may read it.")
    if not live.table.over:
        raise Conflict("not_over", "The game is still on, and its replay holds its secrets. Ask again after the end.")

    def read(connection: Connection) -> tuple[list[str], dict[str, str]]:
        log = [row.move for row in stored.read_moves(connection, live.id)]
        bodies = {key: contents.read_body(connection, each) or "" for key, each in live.config.content.items()}
        if len(log) < live.move_count or not all(bodies.values()):
            raise no_such_session()  # it has just been deleted
        return log, bodies

    log, bodies = await runtime.database.read(read)
    return await asyncio.to_thread(lambda: msgspec.json.encode(_document(live, viewer == HOST, log, bodies)))


def _document(live: Live, for_host: bool, log: Sequence[str], bodies: Mapping[str, str]) -> dict[str, Any]:
    config, table = live.config, live.table
    moves = [codec.read_move(text) for text in log]
    if not for_host:
        moves = _without_time_factors(live, moves)
    packs = _packs(live, moves)
    custom = dict.fromkeys(ref.id for ref in packs if ref.id)
    ids = {pack: pack if for_host else _stand_in(number) for number, pack in enumerate(custom, start=1)}
    fields = {ref.field for ref in packs}

    def renamed(given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: ids.get(value, value) if name in fields else value for name, value in given.items()}

    viewer = HOST if for_host else _ANYONE
    dealt = {ref.key: (ids.get(ref.id or ""), msgspec.json.decode(bodies[ref.key])) for ref in packs}
    document: dict[str, Any] = {
        "format": REPLAY_FORMAT,
        "session_id": live.id,
        "game": config.game,
        "rules_version": config.rules_version,
        "language": config.language,
        "status": table.head.status,
        "end_reason": table.head.end_reason,
        "seed": config.seed,
        "salt": config.salt,
        "seed_hash": seed_hash(config.salt, config.seed),
        "seeded": config.seeded,
        **({"metadata": config.metadata} if for_host else {}),
        "options": renamed(config.options),
        "players": [describe_player(live, each, viewer).model_dump(mode="json") for each in table.roster.players],
        "scores": sight.scores(table, HOST, live.people.names).model_dump(mode="json"),
        "content": [{"pack_id": name, "digest": checks.digest(pack), "pack": pack} for name, pack in dealt.values()],
    }
    document["checks"] = checks.part_checks(document)
    document["moves"], check = [], checks.first_check(document)
    for seq, move in enumerate(moves, start=1):
        line = {"seq": seq, "at": timestamp(move.at), **msgspec.to_builtins(move.command), "verdicts": move.verdicts}
        if isinstance(move.command, c.SetSettings):
            line["settings"] = renamed(move.command.settings)
        line["check"] = check = checks.next_check(check, line)
        document["moves"].append(line)
    return document


def _stand_in(number: int) -> str:
    return HIDDEN_PACK if number == 1 else f"{HIDDEN_PACK}-{number}"


def _packs(live: Live, moves: Sequence[Move]) -> list[PackRef]:
    """The session's content, and that of every seat that was ever given its own."""
    rules = live.table.rules
    settings = [move.command.settings for move in moves if isinstance(move.command, c.SetSettings)]
    return [ref for each in (None, *settings) for ref in rules.game.packs(rules.options, each)]


def _without_time_factors(live: Live, moves: list[Move]) -> list[Move]:
    """Who had more time is private. Timeouts are logged, so it matters only to a game that scores unused time."""
    kept = [move for move in moves if not isinstance(move.command, c.SetTimeFactor)]
    if len(kept) < len(moves):
        names = live.people.names
        if sight.scores(replay(live.table.rules, kept), HOST, names) != sight.scores(live.table, HOST, names):
            raise Forbidden("These scores depend on settings that are private, so only the host may read the replay.")
    return kept
