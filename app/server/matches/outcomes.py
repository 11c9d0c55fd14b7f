"""What a game came to. It is read from the log alone, so it does not hang on when anyone looked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from app.contract.matches import TIMEOUTS_TO_FORFEIT
from app.engine import codec, sight
from app.engine import commands as c
from app.engine.context import Event
from app.engine.match_rules import role_counts
from app.engine.seats import HOST, PlayerId
from app.engine.shapes import ScoreRow, measured
from app.server.kit.database import Connection
from app.server.matches import queries
from app.server.matches.records import Outcome, SeatOutcome, Terms
from app.server.sessions.service import LoggedMove, SessionState, read_commands, read_moves

_EVENTS = msgspec.json.Decoder(list[Event])
_DEED_OF_EVENT = {"timed_out": "timeout", "skipped": "skip"}


class Deed(NamedTuple):
    """Something that a player did or failed to do: a `submit`, `timeout`, `skip` or `leave`."""

    player: PlayerId
    kind: str


def deeds_of(row: LoggedMove, command: c.Command) -> Iterator[Deed]:
    if isinstance(command, c.Submit | c.Leave):
        yield Deed(command.player_id, str(command.__struct_config__.tag))
    elif row.events:
        for event in _EVENTS.decode(row.events):
            if event.player_id and event.type in _DEED_OF_EVENT:
                yield Deed(event.player_id, _DEED_OF_EVENT[event.type])


class Conduct(NamedTuple):
    """Each entrant's deeds, up to the move at which the game was given up for a silent agent, if it was."""

    deeds: list[list[str]]
    given_up_at: int | None = None


class Report(NamedTuple):
    outcome: Outcome
    conduct: Conduct


def entrants_by_player(terms: Terms, number: int, session: SessionState) -> dict[PlayerId, int]:
    """Map players to entrants. Anyone whom the host seated later is no part of the match."""
    return dict(zip(session.table.roster.players, terms.seating(number), strict=False))


def read_conduct(connection: Connection, terms: Terms, number: int, session: SessionState) -> Conduct:
    entrant_of, agents = entrants_by_player(terms, number, session), terms.agents
    deeds: list[list[str]] = [[] for _ in terms.entrants]
    silence = ["timeout"] * TIMEOUTS_TO_FORFEIT
    for row in read_moves(connection, session.id):
        for player, kind in deeds_of(row, codec.read_move(row.move).command):
            if player in entrant_of:
                deeds[entrant_of[player]].append(kind)
        if any(deeds[agent][-TIMEOUTS_TO_FORFEIT:] == silence for agent in agents):
            return Conduct(deeds, row.seq)
    return Conduct(deeds)


def is_given_up(connection: Connection, terms: Terms, number: int, session: SessionState) -> bool:
    """Has an agent fallen silent in this game? The log is read only once it holds timeouts enough for that."""
    timeouts = read_commands(connection, session.id, "timeout")
    return (
        len(timeouts) >= TIMEOUTS_TO_FORFEIT
        and read_conduct(connection, terms, number, session).given_up_at is not None
    )


def timeouts_in_a_row(before: int, deeds: Sequence[str]) -> int:
    """Count the run of timeouts that these deeds end with, unless one was long enough to forfeit."""
    for kind in deeds:
        before = before + 1 if kind == "timeout" else 0
        if before >= TIMEOUTS_TO_FORFEIT:
            break
    return before


def _figures(row: ScoreRow) -> dict[str, float]:
    return {name: value for name, value in row if name != "rank" and type(value) in (int, float)}


def report(connection: Connection, terms: Terms, number: int, session: SessionState | None) -> Report:
    """Report on a game that is over. One whose session has been deleted, or cannot be read, was aborted."""
    if session is None:
        return Report(Outcome(False, (SeatOutcome(),) * len(terms.entrants)), Conduct([[] for _ in terms.entrants]))
    conduct = read_conduct(connection, terms, number, session)
    finished = session.table.head.status == "finished" and conduct.given_up_at is None
    refused = queries.invalid_moves(connection, session.id) if terms.agents else ()
    invalid = Counter(row.player_id for row in refused if row.after_seq < (conduct.given_up_at or session.move_count))
    measure, scores = session.table.rules.game.measure, sight.scores(session.table, HOST, session.people.names)
    rows = {row.player_id: row for row in scores.rows if finished and not row.left}
    seats = {}
    for player, entrant in entrants_by_player(terms, number, session).items():
        row, deeds = rows.get(player), conduct.deeds[entrant]
        seats[entrant] = SeatOutcome(
            score=measured(measure, scores, row) if row else None,
            rank=row.rank if row else 0,
            figures=_figures(row) if row else {},
            invalid_moves=invalid[player],
            skipped_moves=deeds.count("skip"),
            timeouts=deeds.count("timeout"),
            roles=role_counts(session.table, player) if row else {},
        )
    return Report(Outcome(finished, tuple(seats[entrant] for entrant in sorted(seats))), conduct)
