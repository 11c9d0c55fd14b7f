"""A game's moves as the lines of a match's export, in the shape of `MatchMove`."""

from collections.abc import Iterator
from typing import Any

from app.contract.times import timestamp
from app.engine import codec, sight
from app.engine import commands as c
from app.engine.replay import replay_steps
from app.engine.seats import HOST, PlayerId
from app.engine.table import Table
from app.server.kit.database import Connection
from app.server.matches import queries
from app.server.matches.outcomes import deeds_of
from app.server.sessions.service import SessionState, read_moves


def export_lines(connection: Connection, session: SessionState, views: bool) -> Iterator[dict[str, Any]]:
    names, rows = session.people.names, read_moves(connection, session.id)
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
    for invalid in queries.invalid_moves(connection, session.id):
        yield line(invalid.after_seq, invalid.at, "invalid", invalid.player_id) | {"detail": invalid.detail}
    yield {
        "seq": session.move_count,
        "at": timestamp(session.table.head.at),
        "type": "end",
        "status": session.table.head.status,
        "seed": session.config.seed,
        "scores": sight.scores(session.table, HOST, names).model_dump(mode="json"),
    }
