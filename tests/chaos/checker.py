"""Holds the database to the clients' records. Each finding has a kind, and a clean run has none."""

import json
from bisect import bisect_left
from collections import Counter
from itertools import accumulate, pairwise
from typing import NamedTuple

from sqlalchemy import select

from app.engine import codec, sight
from app.engine.errors import Damaged, Refusal
from app.engine.replay import LogMismatch, replay_steps
from app.engine.seats import HOST
from app.engine.table import Table
from app.games.registry import GAMES
from app.server.kit.budget import Activity, TimeBudget
from app.server.lessons import queries as lessons
from app.server.lessons.policies import TABLE_POLICY, WAITING_ROOM_POLICY
from app.server.matches.service import MATCH_POLICY
from app.server.packs.content_cache import ContentCache
from app.server.sessions import queries
from app.server.sessions.policy import Policies
from app.server.sessions.storage.loader import SessionLoader
from app.server.sessions.tables import SESSIONS
from tests.chaos.turns import check_streams, check_turns

_GAMES = {game.id: game for game in GAMES}
_POLICIES = Policies(MATCH_POLICY, TABLE_POLICY, WAITING_ROOM_POLICY)


class Finding(NamedTuple):
    kind: str
    detail: str


def check(database, connection, records):
    findings = [Finding("bad answer", each) for each in records.surprises]
    findings += [
        Finding("did not bite", str(each)) for each in records.stalls if each.got_through or not each.has_bitten
    ]
    loader = SessionLoader(_GAMES, ContentCache(database, TimeBudget(Activity()), 2**26), _POLICIES)
    strays = set(connection.scalars(select(SESSIONS.c.id))) - records.sessions.keys()
    findings += [Finding("never acknowledged", f"session {each}") for each in sorted(strays)]
    for session_id, record in records.sessions.items():
        found = _check_session(connection, loader, session_id, record)
        findings += [Finding(kind, f"{session_id}: {detail}") for kind, detail in found]
    for lesson_id, record in records.lessons.items():
        found = _check_lesson(connection, loader, lesson_id, record)
        findings += [Finding(kind, f"{lesson_id}: {detail}") for kind, detail in found]
    return findings


def _check_lesson(connection, loader, lesson_id, record):
    """Each pupil has one attempt a round, whose grade is that of its table and was shown in the gradebook."""
    for shown in record.half_done:
        yield "half done", f"it was shown as {shown['status']} with {shown['tables']}"
    attempts = lessons.read_attempts(connection, lesson_id)
    for row in record.rows or ():
        stored = attempts.get(row["player_id"], [])
        if [each.round for each in stored] != list(range(1, record.rounds + 1)):
            yield "half done", f"{row['player_id']} has {len(stored)} attempts in {record.rounds} rounds"
        earned = [_grade(connection, loader, each) for each in stored]
        if not earned == [each.grade for each in stored] == [each["grade"] for each in row["attempts"]]:
            yield "wrong grade", f"{row['player_id']} earned {earned}"


def _grade(connection, loader, attempt):
    table = loader.load(connection, attempt.session_id)
    return table and sight.results(table.table, table.people.names).seats[attempt.player_id].grade


def _check_session(connection, loader, session_id, record):
    try:
        live = loader.load(connection, session_id)
    except Damaged:
        yield "does not replay", "its state cannot be read"
        return
    if live is None:
        yield "lost", "the whole session"
        return
    log = queries.read_moves(connection, session_id)
    yield from _exactly_once(record, log)
    yield from _versions_never_go_back(record, live, log)
    yield from check_streams(record)
    yield from _replays(record, live, log)


def _identity(game, command):
    """What tells one request from another, the same for a request as sent and as logged."""
    action = command.get("action")
    if action is not None:
        action = game.action_adapter.validate_python(action).model_dump_json()
    return command["type"], command.get("player_id"), command.get("step"), action


def _exactly_once(record, log):
    game = _GAMES[record.game]
    acknowledged = Counter(_identity(game, sent.command) for sent in record.sent if sent.accepted)
    logged = Counter(
        _identity(game, command)
        for command in (json.loads(row.move)["command"] for row in log)
        if command["type"] != "timeout" and not (command["type"] == "submit" and command["player_id"] in record.bots)
    )
    for move in acknowledged - logged:
        yield "lost", move
    for move in logged - acknowledged:
        yield "doubled" if move in acknowledged else "never acknowledged", move


def _versions_never_go_back(record, live, log):
    """A reply is at least as new as every reply that anyone had received when it was asked for."""
    in_order = sorted(record.sightings, key=lambda each: each.received)
    received = [each.received for each in in_order]
    newest = [0, *accumulate((each.version for each in in_order), max)]
    for each in in_order:
        if each.version < (known := newest[bisect_left(received, each.asked)]):
            yield "went back", f"version {each.version} was served after {known}"
    if live.version < newest[-1]:
        yield "went back", f"version {live.version} is stored, and {newest[-1]} was served"
    if any(a.version >= b.version or a.at > b.at for a, b in pairwise(log)):
        yield "went back", "the log's versions or times are out of order"


def _texts(table):
    return codec.shared_text(table), {player: codec.seat_text(table, player) for player in table.roster.seats}


def _replays(record, live, log):
    """This also proves timeouts and house bots' moves: a second one would be refused, or would change nothing."""
    if [row.seq for row in log] != list(range(1, live.move_count + 1)):
        yield "does not replay", "the log is not numbered from 1 to the session's count of moves"
    table = Table(live.table.rules)
    tables, before, event_count = {0: table}, None, 0
    try:
        outcomes = replay_steps(live.table.rules, [codec.read_move(row.move) for row in log])
        for row, (table, events) in zip(log, outcomes, strict=True):
            event_count += len(events)
            if table is before:
                yield "doubled", f"move {row.seq} changes nothing"
            if (row.events, row.last_event) != (codec.to_text(events) if events else None, event_count):
                yield "does not replay", f"move {row.seq} has other events"
            before = tables[row.version] = table
    except (Refusal, LogMismatch) as error:
        yield "does not replay", f"a move is refused: {error}"
        return
    yield from check_turns(record, live, tables)
    if _texts(table) != _texts(live.table):
        yield "does not replay", "the log leads to another state than the stored one"
    if record.scores not in (None, sight.scores(table, HOST, live.people.names).model_dump(mode="json")):
        yield "does not replay", "the log leads to other scores than the host was shown"
