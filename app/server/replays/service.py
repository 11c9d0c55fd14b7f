"""Writing the replay of a session that is over. The host has one copy, and everyone else shares another.

The moves are streamed a page at a time, so a replay's memory does not grow with its log.
"""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from app.contract.replays import REPLAY_FORMAT
from app.contract.times import timestamp
from app.engine import codec, machine, sight
from app.engine import commands as c
from app.engine.errors import Conflict, Forbidden
from app.engine.random import seed_hash
from app.engine.replay import LoggedJudge, Move
from app.engine.seats import HOST, NOBODY, PlayerId
from app.engine.table import Table
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Connection, Database
from app.server.packs.service import ContentCache
from app.server.replays import checks
from app.server.sessions.service import (
    HIDDEN_PACK,
    LoggedMove,
    SessionRecords,
    SessionState,
    describe_player,
    read_commands,
)


async def _pieces(head: bytes, pages: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    yield head
    async for page in pages:
        yield page
    yield b"]}"


class _Replay:
    """One copy of a replay, written in order: its head, and then its moves, each chained to the one before."""

    def __init__(self, session: SessionState, for_host: bool, logged_settings: Sequence[c.Command]) -> None:
        self._live = session
        self._for_host = for_host
        # The session's content, and that of every seat that was ever given its own.
        rules = session.table.rules
        settings = [each.settings for each in logged_settings if isinstance(each, c.SetSettings)]
        self._packs = [ref for each in (None, *settings) for ref in rules.game.packs(rules.options, each)]
        custom = enumerate(dict.fromkeys(ref.id for ref in self._packs if ref.id), start=1)
        self._ids = {pack: pack if for_host else _stand_in(number) for number, pack in custom}
        self._fields = {ref.field for ref in self._packs}
        self._seq, self._check = 0, ""

    def _renamed(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self._ids.get(value, value) if name in self._fields else value for name, value in given.items()}

    def head(self, bodies: Mapping[str, str]) -> bytes:
        """Write all that comes before the first move."""
        session, config, table = self._live, self._live.config, self._live.table
        viewer, pack_ids = HOST if self._for_host else NOBODY, {ref.key: ref.id for ref in self._packs}
        # A pack that a seat gave up in the lobby may be gone. Nothing was dealt from it.
        dealt = [
            (self._ids.get(each or ""), msgspec.json.decode(bodies[key]))
            for key, each in pack_ids.items()
            if key in bodies
        ]
        document: dict[str, Any] = {
            "format": REPLAY_FORMAT,
            "session_id": session.id,
            "game": config.game,
            "rules_version": config.rules_version,
            "language": config.language,
            "status": table.head.status,
            "end_reason": table.head.end_reason,
            "seed": config.seed,
            "salt": config.salt,
            "seed_hash": seed_hash(config.salt, config.seed),
            "seeded": config.seeded,
            **({"metadata": config.metadata} if self._for_host else {}),
            "options": self._renamed(config.options),
            "players": [
                describe_player(session, each, viewer).model_dump(mode="json") for each in table.roster.players
            ],
            "scores": sight.scores(table, HOST, session.people.names).model_dump(mode="json"),
            "content": [{"pack_id": name, "digest": checks.digest(pack), "pack": pack} for name, pack in dealt],
        }
        document["checks"] = checks.part_checks(document)
        self._check = checks.first_check(document)
        return msgspec.json.encode({**document, "moves": []}).removesuffix(b"]}")

    def moves(self, rows: Sequence[LoggedMove]) -> bytes:
        return b"".join(map(self._line, _read(rows, with_time_factors=self._for_host)))

    def _line(self, move: Move) -> bytes:
        self._seq += 1
        command = move.command
        line = {"seq": self._seq, "at": timestamp(move.at), **msgspec.to_builtins(command), "verdicts": move.verdicts}
        if isinstance(command, c.SetSettings):
            line["settings"] = self._renamed(command.settings)
        line["check"] = self._check = checks.next_check(self._check, line)
        return (b"," if self._seq > 1 else b"") + msgspec.json.encode(line)


def _stand_in(number: int) -> str:
    return HIDDEN_PACK if number == 1 else f"{HIDDEN_PACK}-{number}"


def _read(rows: Sequence[LoggedMove], *, with_time_factors: bool) -> Iterator[Move]:
    moves = (codec.read_move(row.move) for row in rows)
    return (move for move in moves if with_time_factors or not isinstance(move.command, c.SetTimeFactor))


class ReplayService:
    """Gives each reader the copy that they may have."""

    def __init__(
        self, database: Database, budget: TimeBudget, content_cache: ContentCache, records: SessionRecords
    ) -> None:
        self._database = database
        self._budget = budget
        self._content_cache = content_cache
        self._records = records

    async def stream(self, session: SessionState, viewer: PlayerId) -> AsyncIterator[bytes]:
        """Refuse, or give the pieces of the replay's JSON."""
        if viewer != HOST and session.policy.why_no_replay_for_players:
            raise Forbidden(session.policy.why_no_replay_for_players)
        if viewer != HOST and not session.table.rules.game.replay_for_players:
            raise Forbidden(
                "This game's replay holds answers that others may still be asked. Only the host may read it.",
                reason="replay_holds_answers",
            )
        if not session.table.over:
            raise Conflict(
                "not_over",
                "The game is still on, and its replay holds its secrets. Ask again after the end.",
                reason="replay_not_ready",
            )

        def read(connection: Connection) -> tuple[Sequence[c.Command], Sequence[c.Command]]:
            find = partial(read_commands, connection, session.id)
            return find("settings"), () if viewer == HOST else find("time_factor")

        # Players have a share of the time budget to themselves, so they cannot crowd out their teachers.
        tenant = session.tenant if viewer == HOST else f"players of {session.tenant}"
        settings, time_factors = await self._database.read_paced(tenant, read)
        if time_factors:
            await self._require_same_scores_without_time_factors(session, tenant)
        bodies = {
            key: (await self._content_cache.load(each, session.tenant)).body
            for key, each in session.config.content.items()
        }
        replay = _Replay(session, viewer == HOST, settings)
        head = await self._budget.run(tenant, partial(replay.head, bodies))
        return _pieces(head, self._records.map_log(session, tenant, replay.moves))

    async def _require_same_scores_without_time_factors(self, session: SessionState, tenant: str) -> None:
        """Refuse a copy whose scores need the time factors, which are private. Only unused time can differ."""
        table, names = Table(session.table.rules), session.people.names

        def play(rows: Sequence[LoggedMove]) -> None:
            nonlocal table
            for move in _read(rows, with_time_factors=False):
                table = machine.apply(table, move.command, move.at, LoggedJudge(move.verdicts)).table

        async for _ in self._records.map_log(session, tenant, play):
            pass
        if sight.scores(table, HOST, names) != sight.scores(session.table, HOST, names):
            raise Forbidden(
                "These scores depend on settings that are private, so only the host may read the replay.",
                reason="replay_holds_settings",
            )
