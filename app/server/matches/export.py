"""Every move of a match as JSON Lines, in the shape of `MatchMove`. It is read a few games at a time."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from sqlalchemy import Connection

from app.contract.times import timestamp
from app.engine import codec, sight
from app.engine import commands as c
from app.engine.errors import Damaged
from app.engine.replay import replay_steps
from app.engine.seats import HOST, PlayerId
from app.engine.table import Table
from app.server.matches import queries as stored
from app.server.matches.outcomes import deeds_of
from app.server.matches.records import Match
from app.server.runtime import Runtime
from app.server.sessions.queries import sessions
from app.server.sessions.state import SessionState

_GAMES_PER_READ = 100
_encode_lines = msgspec.json.Encoder().encode_lines


async def export(runtime: Runtime, match: Match, numbers: range, views: bool) -> AsyncIterator[bytes]:
    def read(connection: Connection, numbers: range) -> tuple[int, bytes]:
        """The games that fit in a slice of time, and the number of the last."""
        last, lines = numbers[-1], []
        for game in runtime.budget.timed(stored.games(connection, match.id, numbers[0], last)):
            last = game.number
            with suppress(Damaged):
                if session := runtime.loader.load(connection, game.session_id):
                    about = {"game_number": game.number, "session_id": session.id}
                    lines += [
                        about | line for line in sorted(_lines(connection, session, views), key=lambda x: x["seq"])
                    ]
        return last, _encode_lines(lines)

    while numbers:
        async with runtime.budget.slice(match.tenant):
            last, text = await runtime.database.read(partial(read, numbers=numbers[:_GAMES_PER_READ]))
        numbers = range(last + 1, numbers.stop)
        yield text


def _lines(connection: Connection, session: SessionState, views: bool) -> Iterator[dict[str, Any]]:
    names, rows = session.people.names, sessions.read_moves(connection, session.id)
    moves = [codec.read_move(row.move) for row in rows]

    def line(seq: int, at: int, kind: str, player: PlayerId) -> dict[str, Any]:
        return {"seq": seq, "at": timestamp(at), "type": kind, "player_id": player, "name": names[player]}

    table, steps = Table(session.table.rules), replay_steps(session.table.rules, moves)
    for row, move in zip(rows, moves, strict=True):
        for player, kind in deeds_of(row, move.command):
            fields = line(row.seq, row.at, kind, player)
            if isinstance(move.command, c.Submit):
                fields["action"] = move.command.action
            if move.verdicts:
                fields["verdicts"] = move.verdicts
            if views:
                fields["view"] = sight.turn_view(table, player, names).view.model_dump(mode="json")
            yield fields
        if views:
            table = next(steps).table
    for row in stored.invalid_moves(connection, session.id):
        yield line(row.after_seq, row.at, "invalid", row.player_id) | {"detail": row.detail}
    yield {
        "seq": session.move_count,
        "at": timestamp(session.table.head.at),
        "type": "end",
        "status": session.table.head.status,
        "seed": session.config.seed,
        "scores": sight.scores(session.table, HOST, names).model_dump(mode="json"),
    }
