"""A session being changed: the new state, and the rows that will store it."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection

from app.engine import codec, machine
from app.engine import commands as c
from app.engine.context import Event
from app.engine.errors import InvalidRequest, Unavailable
from app.engine.replay import Move, RecordingJudge
from app.engine.seats import PlayerId
from app.engine.table import changed_players
from app.server.packs.content_cache import Library, SessionContent, Snapshot
from app.server.sessions.queries import sessions as stored
from app.server.sessions.queries.changes import Change, LoggedMove, Notice, Receipt, SeatUpdate, SessionRowUpdate
from app.server.sessions.state import IdleLimit, Live, Person
from app.server.sessions.writing import move_limits

# The events that outside systems hear of. An aborted session has finished too.
_TOPICS = {
    "started": "session.started",
    "player_finished": "player.finished",
    "finished": "session.finished",
    "aborted": "session.finished",
}
REWIND_AFTER_MS = 30_000
Checkpoint = tuple[Live, int, int, int]


class Draft:
    def __init__(self, base: Live, library: Library, idle: IdleLimit, max_moves: int, may_rewind: bool) -> None:
        self.base = self.live = base
        self.language = library.languages[base.config.language]
        self.judge = self.language.judge
        self.at = base.table.head.at  # when the request being applied arrived
        self.receipts: list[Receipt] = []
        self.unused_keys: list[tuple[str, str]] = []
        self.writes: list[Callable[[Connection], None]] = []  # further SQL for the same transaction
        self._library = library
        self._idle = idle
        self._max_moves = max_moves
        self._may_rewind = may_rewind
        self._moves: list[LoggedMove] = []
        self._notices: list[Notice] = []

    def checkpoint(self) -> Checkpoint:
        return self.live, len(self._moves), len(self._notices), len(self.writes)

    def roll_back(self, checkpoint: Checkpoint) -> None:
        self.live, moves, notices, writes = checkpoint
        del self._moves[moves:], self._notices[notices:], self.writes[writes:]

    def update(self, **changes: Any) -> None:
        self.live = replace(self.live, version=self.live.version + 1, **changes)

    def configure(self, **changes: Any) -> None:
        if (config := replace(self.live.config, **changes)) != self.live.config:
            self.update(config=config)

    def set_person(self, player: PlayerId, person: Person) -> None:
        if self.live.people.by_id.get(player) != person:
            self.update(people=self.live.people.with_changes({player: person}))

    def add_content(self, snapshots: Mapping[str, Snapshot]) -> None:
        live, rules = self.live, self.live.table.rules
        if not (new := {key: each for key, each in snapshots.items() if key not in live.config.content}):
            return
        held = [*map(self._library.snapshot, live.config.content.values()), *new.values()]
        if sum(each.memory_bytes for each in held) > self._library.max_session_bytes:
            raise InvalidRequest("needs more content than one session can hold; use smaller packs", field="settings")
        hashes = {**live.config.content, **{key: each.hash for key, each in new.items()}}
        outlines = {**live.config.outlines, **{key: each.outline for key, each in new.items()}}
        self.configure(content=hashes, outlines=outlines)
        rules = dataclasses.replace(rules, content=SessionContent(self._library, hashes), outlines=outlines)
        self.update(table=replace(live.table, rules=rules))

        def keep(connection: Connection) -> None:
            for snapshot in new.values():
                snapshot.keep(connection)
            stored.link_contents(connection, live.id, (each.hash for each in new.values()))

        self.writes.append(keep)

    def apply(self, command: c.Command, at: int | None = None) -> None:
        """Apply a command and log it, with the verdicts that it took."""
        live, judge = self.live, RecordingJudge(self.judge)
        table, events = machine.apply(live.table, command, self.at if at is None else at, judge)
        if table is live.table:
            return
        closes_at = live.config.closes_at
        if closes_at is not None and closes_at <= self.at and isinstance(command, c.Submit | c.Join):
            raise Unavailable("The closing time has passed by a clock that may be wrong. Retry.", retry_after=10)
        move_limits.require_room(live, command, self._max_moves)
        move = codec.to_text(Move(table.head.at, command, judge.verdicts or ()))
        size, spent = len(move.encode()), live.budgets_spent
        if isinstance(command, c.Submit):
            spent = move_limits.charge(live, command, table, size, self._max_moves)
        self.live = after = replace(
            live,
            table=table,
            version=live.version + 1,
            move_count=live.move_count + 1,
            event_count=live.event_count + len(events),
            log_bytes=live.log_bytes + size,
            budgets_spent=spent,
        )
        public = codec.to_text(events) if events else None
        self._moves.append(
            LoggedMove(live.id, after.move_count, after.version, table.head.at, after.event_count, public, move)
        )
        if live.owner is not None and live.match_id is None:
            self._notify(live.owner, events, live.event_count + 1)

    def _notify(self, owner: str, events: list[Event], first: int) -> None:
        live, at = self.live, self.live.table.head.at
        for seq, event in enumerate(events, start=first):
            if topic := _TOPICS.get(event.type):
                self._notices.append(Notice(live.id, seq, owner, topic, event.player_id, at))

    def catch_up(self, now: int) -> None:
        """Apply what was overdue when the request arrived. The next step's clock starts `now`."""
        if self._may_rewind and self.live.table.head.at > now + REWIND_AFTER_MS and not self.live.table.over:
            self.apply(c.Rewind(), now)
        live = self.live
        if move_limits.is_runaway(live, self._max_moves):
            self.apply(c.Abort("idle"), now)
            return
        if not live.is_overdue(self._idle, self.at):
            return
        closed = live.closing_time(self._idle) <= self.at
        if closed and live.config.closes_at is not None:
            self.apply(c.Finish("closed"), now)
        elif overdue := live.table.overdue(self.at):
            self.apply(c.Timeout(overdue), now)
        else:
            self.apply(c.Abort("idle"), now)

    @property
    def is_plain(self) -> bool:
        """Does it change only the game, so that the lane can store it?"""
        return self.live.config is self.base.config and self.live.people is self.base.people and not self.writes

    def change(self) -> Change:
        base, live = self.base, self.live
        if live is base:
            return Change(live.id, base.version, self.unused_keys, receipts=self.receipts)
        changed = changed_players(base.table, live.table)
        for before, after in ((base.memories, live.memories), (base.budgets_spent, live.budgets_spent)):
            if after is not before:
                changed += [each for each, value in after.items() if before.get(each) != value and each not in changed]
        seats = [
            SeatUpdate(
                live.version,
                live.memories.get(player),
                live.budgets_spent.get(player, 0),
                codec.seat_text(live.table, player),
                live.id,
                player,
            )
            for player in changed
            if player in base.people.by_id
        ]
        state = codec.shared_text(live.table)
        update = SessionRowUpdate(
            live.version,
            live.move_count,
            live.event_count,
            live.log_bytes,
            live.due_at(self._idle),
            state,
            live.ended_at,
        )
        return Change(live.id, base.version, self.unused_keys, update, seats, self._moves, self.receipts, self._notices)

    def write(self, connection: Connection) -> None:
        """Store all of it, in a transaction that has locked the session."""
        base, live = self.base, self.live
        stored.write(connection, self.change())
        if live.config is not base.config:
            stored.update_session(connection, live.id, config=codec.to_text(live.config))
        if live.people is not base.people:
            self._write_people(connection)
        for write in self.writes:
            write(connection)

    def insert(self, connection: Connection) -> None:
        """Store a new session, whose base has nobody in it."""
        live, change = self.live, self.change()
        assert change.update is not None
        fixed = {name: getattr(live, name) for name in ("id", "created_at", "code", "owner", "match_id")}
        stored.insert_session(connection, {**fixed, **change.update._asdict(), "config": codec.to_text(live.config)})
        stored.link_contents(connection, live.id, self.base.config.content.values())
        self._write_people(connection)
        stored.append(connection, change)
        for write in self.writes:
            write(connection)

    def _write_people(self, connection: Connection) -> None:
        live, before, joined = self.live, self.base.people.by_id, []
        for position, (player, person) in enumerate(live.people.by_id.items()):
            if before.get(player) is person:
                continue
            values = {**msgspec.structs.asdict(person), "version": live.version}
            if player in before:
                stored.update_player(connection, live.id, player, **values)
            else:
                seat = {"state": codec.seat_text(live.table, player), "memory": live.memories.get(player)}
                joined.append({"session_id": live.id, "id": player, "position": position, **values, **seat})
        stored.insert_players(connection, joined)
