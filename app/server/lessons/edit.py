"""A change to a lesson, as it is planned. `LessonWriter` stores all of it in one transaction, or none."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from app.engine import commands as c
from app.engine.seats import PlayerId
from app.server.kit.database import Connection
from app.server.lessons.gradebook import LessonNotice
from app.server.lessons.state import Attempt, LessonState, TableEntry
from app.server.packs.service import Snapshot
from app.server.sessions.service import SessionEdit

SessionWork = Callable[[SessionEdit], object]


class Overtaken(Exception):
    """The lesson changed while this was being planned, so it must be planned again."""


def _leave(table: SessionEdit, player: PlayerId) -> None:
    if not table.session.table.roster.seats[player].left:
        table.apply(c.Leave(player))


class LessonEdit:
    """`lesson` is what was read, and `head` what will be stored.

    Work on a session that exists is only noted, and done once that is locked, since people go on playing meanwhile.
    """

    def __init__(self, lesson: LessonState, now: int) -> None:
        self.lesson = lesson
        self.head = lesson.head
        self.now = now
        self.reply: bytes | None = None  # for a retry to repeat
        self.is_upkeep = False  # if so it is no change to its users, and the lesson is kept no longer for it
        self.room_work: list[SessionWork] = []
        self.table_work: dict[str, list[SessionWork]] = defaultdict(list)
        self.new_sessions: list[SessionEdit] = []
        self.new_content: dict[str, Snapshot] = {}
        self.new_tables: list[TableEntry] = []
        self.new_attempts: list[Attempt] = []
        self.destinations: dict[PlayerId, str | None] = {}  # a table, or None for the waiting room
        self.writes: list[Callable[[Connection], object]] = []
        self.to_regrade: set[PlayerId] = set()
        self.notices: list[LessonNotice] = []

    @property
    def round(self) -> int:
        """The round that a new table belongs to, as `LessonState.round` will give it after this edit."""
        return max(1, self.head.round)

    @property
    def changes_nothing(self) -> bool:
        return self.head == self.lesson.head and not any(
            (self.room_work, self.table_work, self.destinations, self.writes, self.to_regrade)
        )

    def update(self, **changes: Any) -> None:
        """Change fields of the `LessonHead`."""
        self.head = self.head._replace(**changes)

    def configure(self, **changes: Any) -> None:
        """Change fields of the `LessonConfig`."""
        self.update(config=replace(self.head.config, **changes))

    def warn(self, reason: str) -> None:
        self.configure(warnings=tuple(dict.fromkeys((*self.head.config.warnings, reason))))

    def at_open_table(self, table: str, work: SessionWork) -> None:
        """Do something at a table, unless it has ended by then."""
        self.table_work[table].append(lambda edit: edit.session.table.over or work(edit))

    def command_all(self, command: c.Command) -> None:
        for table in self.lesson.open_tables:
            self.at_open_table(table, lambda edit: edit.apply(command))

    def add_attempt(self, player: PlayerId, table: str, *, by_host: bool = False) -> None:
        """Note that a pupil plays at a table, and send them there."""
        number = len(self.lesson.attempts.get(player, ())) + 1
        self.new_attempts.append(Attempt(player, table, number, self.round, by_host))
        self.destinations[player] = table

    def leave_table(self, player: PlayerId) -> None:
        """Send a pupil to the waiting room. If they were still playing or watching, they give up that seat."""
        if (table := self.lesson.table_of(player)) is None:
            return
        self.destinations[player] = None
        attempts = self.lesson.attempts.get(player, ())
        if table in self.lesson.live and all(each.session_id != table or each.status == "playing" for each in attempts):
            self.at_open_table(table, partial(_leave, player=player))
