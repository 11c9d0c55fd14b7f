"""Storing a change to a lesson: one transaction, under the lock on its waiting room and then those on its tables."""

from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from app.engine.errors import Damaged, Forbidden
from app.server.access.service import AccessService, IdempotencyClaim, Quotas, Usage, dead_token, insert_receipt
from app.server.kit.database import Connection, Database
from app.server.lessons import queries, schedule
from app.server.lessons.edit import LessonEdit, Overtaken
from app.server.lessons.gradebook import Gradebook
from app.server.lessons.state import no_such_lesson
from app.server.sessions.service import (
    SessionCache,
    SessionEdit,
    SessionLoader,
    SessionState,
    Writer,
    announce,
    insert_edits,
    lock_sessions,
    set_rematches,
    write_edits,
)


class LessonWriter:
    def __init__(
        self,
        database: Database,
        access: AccessService,
        quotas: Quotas,
        loader: SessionLoader,
        cache: SessionCache,
        writer: Writer,
        gradebook: Gradebook,
    ) -> None:
        self._database = database
        self._access = access
        self._quotas = quotas
        self._loader = loader
        self._cache = cache
        self._writer = writer
        self._gradebook = gradebook

    async def commit(
        self, edit: LessonEdit, token_hash: str | None = None, claim: IdempotencyClaim | None = None
    ) -> None:
        """Store an edit, or raise `Overtaken`. It is refused if its caller's token has died by then."""
        owner = edit.head.owner if edit.new_sessions else None
        if owner and not await self._access.is_active(owner):
            raise Forbidden(
                "The key that made this lesson has been revoked, so it can have no new table.",
                reason="lesson_key_revoked",
            )
        async with self._quotas.room_for(owner, Usage(open_sessions=len(edit.new_sessions))):
            stored = await self._database.write(partial(self._store, edit=edit, token_hash=token_hash, claim=claim))
        for session in stored:
            self._writer.adopt(session)

    def _store(
        self, connection: Connection, edit: LessonEdit, token_hash: str | None, claim: IdempotencyClaim | None
    ) -> list[SessionState]:
        """Give the sessions that were stored: the new ones first, to be cached before anyone is sent there."""
        lesson = edit.lesson
        locked = lock_sessions(connection, [lesson.room.id])
        if not locked or (head := queries.read_head(connection, lesson.id)) is None:
            raise no_such_lesson()
        if head.version != lesson.head.version:
            raise Overtaken
        room = self._open(connection, lesson.room, locked[lesson.room.id], edit.now)
        if token_hash is not None and token_hash not in room.session.people.by_token:
            raise dead_token()
        for work in edit.room_work:
            work(room)
        edits = [*self._edit_tables(connection, edit), room]
        left_behind = self._send_pupils(room, edit)

        for snapshot in edit.new_content.values():
            snapshot.keep(connection)
        insert_edits(connection, edit.new_sessions)
        write_edits(connection, edits)
        announce(connection, {each.session.id: each.session.version for each in edits if each.session is not each.base})
        set_rematches(connection, left_behind)

        head = edit.head._replace(version=head.version + 1, changed_at=head.changed_at if edit.is_upkeep else edit.now)
        head = head._replace(due_at=schedule.due_at(head, room.session, self._writer.idle.milliseconds))
        queries.write_head(connection, head)
        queries.insert_tables(connection, lesson.id, edit.new_tables)
        queries.insert_attempts(connection, lesson.id, edit.new_attempts)
        for write in edit.writes:
            write(connection)
        if edit.to_regrade:
            self._gradebook.regrade(connection, head, edit.to_regrade)
        self._gradebook.announce(connection, head, edit.notices)
        if claim is not None:
            insert_receipt(connection, claim.receipt(edit.reply, lesson.room.id, edit.now))
        return [each.session for each in (*edit.new_sessions, *edits)]

    def _open(self, connection: Connection, known: SessionState, version: int, now: int) -> SessionEdit:
        """Begin an edit of a session that has been locked at this version."""
        session = known if known.version == version else self._loader.load(connection, known.id, known)
        assert session is not None
        opened = self._writer.edit(session)
        opened.at = now
        opened.catch_up(now)
        return opened

    def _edit_tables(self, connection: Connection, edit: LessonEdit) -> list[SessionEdit]:
        """Lock the tables that have work, and do it. One that is lost or damaged holds up no other."""
        edits, live = [], edit.lesson.live
        for table, version in lock_sessions(connection, edit.table_work.keys() & live.keys()).items():
            with suppress(Damaged):
                opened = self._open(connection, self._cache.known(table) or live[table], version, edit.now)
                for work in edit.table_work[table]:
                    work(opened)
                edits.append(opened)
        return edits

    def _send_pupils(self, room: SessionEdit, edit: LessonEdit) -> dict[tuple[str, str], str]:
        """Point each pupil's seat in the waiting room at their table. Gives the same for the seats that they leave."""
        left_behind = {}
        for player, table in edit.destinations.items():
            person = room.session.people.by_id[player]
            if person.rematch not in (None, table):
                left_behind[str(person.rematch), player] = table or room.session.id
            room.set_person(player, replace(person, rematch=table))
        return left_behind
