"""A session being changed: the new state, and the rows that will store it."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import asdict, replace

from app.content.packs import pictures_of
from app.engine import codec, machine
from app.engine import commands as c
from app.engine.context import Event
from app.engine.errors import InvalidRequest, Unavailable
from app.engine.replay import Move, RecordingJudge
from app.engine.seats import PlayerId
from app.engine.shapes import Options
from app.engine.table import changed_players
from app.server.access.service import Receipt
from app.server.kit.database import Connection, Rows
from app.server.packs.service import ContentCache, Language, SessionContent, Snapshot, delete_unused_content
from app.server.sessions import queries
from app.server.sessions.queries import FINISH_EVENT
from app.server.sessions.queries.fast_store import Change, LoggedMove, Notice, SeatUpdate, SessionRowUpdate
from app.server.sessions.state import IdleLimit, Person, SessionState
from app.server.sessions.turn_ready import TURN_READY, turn_notices
from app.server.sessions.writing import move_limits

# The events that outside systems hear of. An aborted session has finished too.
_TOPICS = {
    "started": "session.started",
    FINISH_EVENT: "player.finished",
    "finished": "session.finished",
    "aborted": "session.finished",
}
REWIND_AFTER_MS = 30_000
Checkpoint = tuple[SessionState, int, int, int]
IsSubscribed = Callable[[str, str], bool]
"""Says, from memory, whether a key wants an opt-in topic. If not, no notice of it is made."""


class SessionEdit:
    """Changes to one session. `base` is the session as it was read, and `session` as it will be stored."""

    def __init__(
        self,
        base: SessionState,
        language: Language,
        content_cache: ContentCache,
        idle: IdleLimit,
        max_moves: int,
        may_rewind: bool,
        is_subscribed: IsSubscribed,
    ) -> None:
        self.base = self.session = base
        self.language = language
        self.judge = self.language.judge
        self.at = base.table.head.at  # when the request being applied arrived
        self.receipts: list[Receipt] = []
        self.keys_presumed_new: list[tuple[str, str]] = []
        self.writes: list[Callable[[Connection], None]] = []  # further SQL for the same transaction
        self._content_cache = content_cache
        self._idle = idle
        self._max_moves = max_moves
        self._may_rewind = may_rewind
        self._is_subscribed = is_subscribed
        self._moves: list[LoggedMove] = []
        self._notices: list[Notice] = []

    def checkpoint(self) -> Checkpoint:
        return self.session, len(self._moves), len(self._notices), len(self.writes)

    def roll_back(self, checkpoint: Checkpoint) -> None:
        self.session, moves, notices, writes = checkpoint
        del self._moves[moves:], self._notices[notices:], self.writes[writes:]

    def update(self, **changes: Any) -> None:
        """Change fields of the `SessionState`."""
        self.session = replace(self.session, version=self.session.version + 1, **changes)

    def configure(self, **changes: Any) -> None:
        """Change fields of the `SessionConfig`."""
        if (config := replace(self.session.config, **changes)) != self.session.config:
            self.update(config=config)

    def set_person(self, player: PlayerId, person: Person) -> None:
        if self.session.people.by_id.get(player) != person:
            self.update(people=self.session.people.with_changes({player: person}))

    def add_content(self, snapshots: Mapping[str, Snapshot]) -> None:
        session = self.session
        if not (new := {key: each for key, each in snapshots.items() if key not in session.config.content}):
            return
        self._require_room(
            [*map(self._content_cache.snapshot, session.config.content.values()), *new.values()], "settings"
        )
        self.set_content(new)

    def replace_content(self, content: Mapping[str, Snapshot]) -> None:
        """Make these a lobby's only packs."""
        self._require_room(content.values(), "options")
        dropped = {*self.session.config.content.values()} - {each.hash for each in content.values()}
        self.configure(content={}, outlines={})
        self.set_content(content)
        self.writes.append(partial(queries.unlink_contents, session_id=self.session.id, hashes=dropped))
        self.writes.append(partial(delete_unused_content, hashes=dropped))

    def _require_room(self, held: Iterable[Snapshot], field: str) -> None:
        if sum(each.memory_bytes for each in held) > self._content_cache.max_session_bytes:
            raise InvalidRequest(
                "needs more content than one session can hold; use smaller packs",
                field=field,
                reason="too_much_content",
            )

    def set_options(self, options: Options) -> None:
        """Change a lobby's options. Its content must then be replaced."""
        table = self.session.table
        self.configure(options=options.model_dump(mode="json"))
        self.update(table=replace(table, rules=dataclasses.replace(table.rules, options=options)))

    def stored_content(self, content_hash: str) -> Snapshot:
        return self._content_cache.snapshot(content_hash)

    def set_content(self, new: Mapping[str, Snapshot]) -> None:
        """Add packs, or replace those from which nothing has been dealt yet."""
        session, rules = self.session, self.session.table.rules
        hashes = {
            **session.config.content,
            **{key: self._content_cache.remember(each).hash for key, each in new.items()},
        }
        outlines = {**session.config.outlines, **{key: each.outline for key, each in new.items()}}
        self.configure(content=hashes, outlines=outlines)
        rules = dataclasses.replace(rules, content=SessionContent(self._content_cache, hashes), outlines=outlines)
        self.update(table=replace(session.table, rules=rules))
        self._hold(list(new.values()))

    def _hold(self, snapshots: Sequence[Snapshot]) -> None:
        """Keep content, and its pictures, for as long as the session is kept."""

        def keep(connection: Connection) -> None:
            for snapshot in snapshots:
                snapshot.keep(connection)
            queries.link_contents(connection, {self.base.id: [each.hash for each in snapshots]})

        self.writes.append(keep)

    def apply(self, command: c.Command, at: int | None = None) -> None:
        """Apply a command and log it, with the verdicts that it took."""
        session, judge = self.session, RecordingJudge(self.judge)
        table, events = machine.apply(session.table, command, self.at if at is None else at, judge)
        if table is session.table:
            return
        closes_at = session.config.closes_at
        if closes_at is not None and closes_at <= self.at and isinstance(command, c.Submit | c.Join):
            raise Unavailable(
                "The closing time has passed by a clock that may be wrong. Retry.",
                retry_after=10,
                reason="clock_in_doubt",
            )
        move_limits.require_room(session, command, self._max_moves)
        move = codec.to_text(Move(table.head.at, command, judge.verdicts or ()))
        size, spent = len(move.encode()), session.budgets_spent
        if isinstance(command, c.Submit):
            spent = move_limits.charge(session, command, table, size, self._max_moves)
            if pictures := pictures_of(command.action):
                self._hold([Snapshot.of(pictures)])
        self.session = after = replace(
            session,
            table=table,
            version=session.version + 1,
            move_count=session.move_count + 1,
            event_count=session.event_count + len(events),
            log_bytes=session.log_bytes + size,
            budgets_spent=spent,
        )
        public = codec.to_text(events) if events else None
        kind, has_finisher = str(command.__struct_config__.tag), FINISH_EVENT in [event.type for event in events]
        place = (session.id, after.move_count, after.version, table.head.at, after.event_count)
        self._moves.append(LoggedMove(*place, public, move, kind, has_finisher))
        # A lesson's gradebook follows its tables by their notices, so they have them even without a key.
        if (owner := session.owner or session.lesson_id) is not None and session.policy.sends_notices:
            self._notify(owner, events, session.event_count + 1)
            if self._is_subscribed(owner, TURN_READY):
                self._notices += turn_notices(owner, session.table, after)

    def _notify(self, owner: str, events: list[Event], first: int) -> None:
        session, at = self.session, self.session.table.head.at
        for seq, event in enumerate(events, start=first):
            if topic := _TOPICS.get(event.type):
                self._notices.append(Notice(session.id, seq, owner, topic, event.player_id, at))

    def catch_up(self, now: int) -> None:
        """Apply what was overdue when the request arrived. The next step's clock starts `now`."""
        if self._may_rewind and self.session.table.head.at > now + REWIND_AFTER_MS and not self.session.table.over:
            self.apply(c.Rewind(), now)
        session = self.session
        if move_limits.is_runaway(session, self._max_moves) and not session.policy.is_waiting_room:
            self.apply(c.Abort("idle"), now)
            return
        if not session.is_overdue(self._idle, self.at):
            return
        closed = session.closing_time(self._idle) <= self.at
        if closed and session.config.closes_at is not None:
            self.apply(c.Finish("closed"), now)
        elif overdue := session.table.overdue(self.at):
            self.apply(c.Timeout(overdue), now)
        else:
            self.apply(c.Abort("idle"), now)

    @property
    def changes_only_game(self) -> bool:
        """Does it change only the game, so that the fast store can store it?"""
        return self.session.config is self.base.config and self.session.people is self.base.people and not self.writes

    def change(self) -> Change:
        base, session = self.base, self.session
        if session is base:
            return Change(session.id, base.version, self.keys_presumed_new, receipts=self.receipts)
        changed = changed_players(base.table, session.table)
        for before, after in ((base.memories, session.memories), (base.budgets_spent, session.budgets_spent)):
            if after is not before:
                changed += [each for each, value in after.items() if before.get(each) != value and each not in changed]
        seats = [
            SeatUpdate(
                session.version,
                session.memories.get(player),
                session.budgets_spent.get(player, 0),
                codec.seat_text(session.table, player),
                session.id,
                player,
            )
            for player in changed
            if player in base.people.by_id
        ]
        state, head = codec.shared_text(session.table), session.table.head
        update = SessionRowUpdate(
            session.version,
            session.move_count,
            session.event_count,
            session.log_bytes,
            session.due_at(self._idle),
            state,
            session.ended_at,
            head.status,
            max(self.at, head.at),
        )
        rows = (seats, self._moves, self.receipts, self._notices)
        has_new_status = head.status != base.table.head.status
        return Change(session.id, base.version, self.keys_presumed_new, update, *rows, has_new_status)

    def write(self, connection: Connection) -> None:
        """Store all of it, in a transaction that has locked the session."""
        write_edits(connection, [self])


def write_edits(connection: Connection, edits: Sequence[SessionEdit]) -> None:
    """Store edits of sessions that this transaction has locked, in a few statements however many they are."""
    queries.write(connection, [edit.change() for edit in edits])
    for edit in edits:
        if edit.session.config is not edit.base.config:
            queries.update_session(connection, edit.session.id, config=codec.to_text(edit.session.config))
    changed, joined = _people_rows(edits)
    queries.update_players(connection, changed)
    queries.insert_rows(connection, {"players": joined})
    _write_further(connection, edits)


def insert_edits(connection: Connection, edits: Sequence[SessionEdit]) -> None:
    """Store new sessions, whose bases have nobody in them."""
    queries.insert_rows(connection, new_rows(edits))
    _write_further(connection, edits)


def new_rows(edits: Sequence[SessionEdit]) -> Rows:
    """Give the rows of new sessions, but for those of their further SQL."""
    changes = [edit.change() for edit in edits]
    return {
        "sessions": [_new_row(*each) for each in zip(edits, changes, strict=True)],
        "session_contents": [
            {"session_id": edit.base.id, "hash": each}
            for edit in edits
            for each in {*edit.base.config.content.values()}
        ],
        "players": _people_rows(edits)[1],
        **queries.appended_rows(changes),
    }


def _new_row(edit: SessionEdit, change: Change) -> dict[str, Any]:
    session, fixed = edit.session, ("id", "created_at", "code", "owner", "match_id", "origin_id", "lesson_id")
    assert change.update is not None
    return {
        **{name: getattr(session, name) for name in fixed},
        **asdict(change.update),
        "config": codec.to_text(session.config),
        "game": session.config.game,
        "is_waiting_room": session.policy.is_waiting_room,
        "hides_answers": session.table.rules.hides_answers,
    }


def _people_rows(edits: Sequence[SessionEdit]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Give the rows of the people who have changed, and of those who are new."""
    changed, joined = [], []
    for edit in (each for each in edits if each.session.people is not each.base.people):
        session, before = edit.session, edit.base.people.by_id
        for position, (player, person) in enumerate(session.people.by_id.items()):
            if before.get(player) is person:
                continue
            row = {"session_id": session.id, "id": player, **asdict(person), "version": session.version}
            if player in before:
                changed.append(row)
            else:
                seat = {"state": codec.seat_text(session.table, player), "memory": session.memories.get(player)}
                joined.append({**row, "position": position, **seat})
    return changed, joined


def _write_further(connection: Connection, edits: Sequence[SessionEdit]) -> None:
    for write in (write for edit in edits for write in edit.writes):
        write(connection)
