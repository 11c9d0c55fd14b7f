"""The one writer of a process: it takes whatever is queued, commits it together, and only then replies.

Jobs are first applied to the cached sessions and stored under a guard on each row's version. Where the guard
fails, or a job changes more than the game, its session is locked, read and applied again.
"""

import asyncio
import logging
from collections.abc import Callable, Collection, Mapping
from time import monotonic
from typing import NamedTuple

from sqlalchemy import Connection
from sqlalchemy.exc import IntegrityError

from app.engine.errors import Refusal, Unauthenticated, Unavailable
from app.runtime.clock import Clock
from app.runtime.draft import Draft
from app.runtime.house_bots import play_bots
from app.runtime.library import Library
from app.runtime.live import Live
from app.runtime.loading import Loader
from app.runtime.receipts import Retry
from app.runtime.sessions import Sessions, no_such_session
from app.settings import Settings
from app.store import sessions as stored
from app.store.changes import Change, Lane, Receipt
from app.store.database import Database, RolledBack, announce

log = logging.getLogger("parlour.runtime")

Work = Callable[[Draft], bytes | None]
"""Changes a draft, and may give a reply for a retry to repeat. It can be run more than once, and in a thread."""
Receipts = Mapping[tuple[str, str], Receipt]
_JOBS_A_BATCH = 500
_PLAYING_SECONDS = 30.0


class Done(NamedTuple):
    live: Live
    reply: bytes | None


class _Job:
    __slots__ = ("at", "future", "outcome", "retry", "session_id", "token_hash", "work")

    def __init__(self, session_id: str, work: Work, at: int, token_hash: str | None, retry: Retry | None) -> None:
        self.session_id = session_id
        self.work = work
        self.at = at
        self.token_hash = token_hash
        self.retry = retry
        self.outcome: bytes | Exception | None = None
        self.future: asyncio.Future[Done] = asyncio.get_running_loop().create_future()


Batch = dict[str, list[_Job]]


def dead_token() -> Unauthenticated:
    return Unauthenticated("This token is not valid. Join again, or ask the host for a new one.")


def _may_have_landed(error: Exception) -> bool:
    """Then the work must not be applied again: only the caller's retry, with its key, can tell."""
    return isinstance(error, Unavailable) and not isinstance(error, RolledBack)


class Writer:
    def __init__(
        self,
        settings: Settings,
        node: str,
        clock: Clock,
        database: Database,
        lane: Lane,
        loader: Loader,
        library: Library,
        sessions: Sessions,
    ) -> None:
        self.idle = round(settings.idle_hours * 3_600_000)
        self._settings = settings
        self._node = node
        self._clock = clock
        self._database = database
        self._lane = lane
        self._loader = loader
        self._library = library
        self._sessions = sessions
        self._queue: list[_Job] = []
        self._queued = asyncio.Event()
        self._ticks: dict[str, asyncio.Future[Done]] = {}
        self._draining = False
        self._person_moved_at = -_PLAYING_SECONDS

    def people_are_playing(self) -> bool:
        """Has this process lately taken a change to a session that is no game of a match?"""
        return monotonic() - self._person_moved_at < _PLAYING_SECONDS

    @property
    def queue_length(self) -> int:
        return len(self._queue)

    def draft(self, live: Live) -> Draft:
        language = self._library.languages[live.config.language]
        return Draft(live, language, self.idle, self._settings.max_moves_per_session)

    def submit(
        self,
        live: Live,
        work: Work,
        *,
        at: int | None = None,
        token_hash: str | None = None,
        retry: Retry | None = None,
    ) -> asyncio.Future[Done]:
        """Queue work on a session, timed `at` its arrival. It is refused if its token has died by its turn."""
        if self._draining:
            raise Unavailable("This server is shutting down. Retry with the same Idempotency-Key.")
        if len(self._queue) >= self._settings.max_queued_moves:
            raise Unavailable("The server's queue is full. Retry with the same Idempotency-Key.")
        if live.match_id is None and work is not play_bots:
            self._person_moved_at = monotonic()
        job = _Job(live.id, work, self._clock.now() if at is None else at, token_hash, retry)
        self._queue.append(job)
        self._queued.set()
        return job.future

    def tick(self, live: Live) -> asyncio.Future[Done]:
        """Queue whatever is due: deadlines, the closing time and the house bots' moves. Callers share the future."""
        if (future := self._ticks.get(live.id)) is None:
            future = self._ticks[live.id] = self.submit(live, play_bots)
            future.add_done_callback(asyncio.Future.exception)  # nobody need be waiting for it
        return future

    def wake_bots(self, live: Live) -> None:
        """Where this cannot be queued, the move is still due in the database, and a sweep finds it."""
        if live.awaited_bot() and not self._draining and len(self._queue) < self._settings.max_queued_moves:
            self.tick(live)

    async def run(self) -> None:
        """Write until `drain` has been called and the queue is empty."""
        while self._queue or not self._draining:
            if not self._queue:
                self._queued.clear()
                await self._queued.wait()
                continue
            batch: Batch = {}
            for job in self._queue[:_JOBS_A_BATCH]:
                batch.setdefault(job.session_id, []).append(job)
                if job.work is play_bots:
                    self._ticks.pop(job.session_id, None)
            del self._queue[:_JOBS_A_BATCH]
            with self._sessions.committing(batch):
                try:
                    await self._write_locked(await self._write_guarded(batch))
                except Exception as error:
                    self._fail(batch, error)

    def drain(self) -> None:
        self._draining = True
        self._queued.set()

    async def _write_guarded(self, batch: Batch) -> Batch:
        """Gives back the sessions that need the lock."""
        drafts: dict[str, Draft] = {}
        changes: list[Change] = []
        for session_id, jobs in batch.items():
            if (live := self._sessions.cached(session_id)) is None:
                continue
            try:
                if (draft := self._apply(live, jobs, {})).is_plain:
                    changes.append(draft.change())
                    drafts[session_id] = draft
            except Exception as error:
                self._fail({session_id: jobs}, error)
        for session_id in await self._commit(changes) if changes else ():
            self._reply(batch[session_id], drafts[session_id].live)
        return {session_id: jobs for session_id, jobs in batch.items() if not all(job.future.done() for job in jobs)}

    async def _commit(self, changes: list[Change]) -> Collection[str]:
        """Rows that the database will not take must fail their own session alone, which the locked path sees to."""
        try:
            return await self._lane.commit(changes)
        except Exception as error:
            if _may_have_landed(error):
                raise
            log.warning("a batch is written session by session after %s", type(error).__name__)
            return ()

    async def _write_locked(self, batch: Batch, retries: int = 1) -> None:
        if not batch:
            return
        known = {session_id: self._sessions.cached(session_id) for session_id in batch}
        try:
            results = await self._database.write(lambda connection: self._lock_and_apply(connection, batch, known))
        except Exception as error:
            if _may_have_landed(error):
                raise
            if len(batch) > 1:  # one session's trouble must not fail the others
                for session_id, jobs in batch.items():
                    await self._write_locked({session_id: jobs})
            elif retries and isinstance(error, IntegrityError | RolledBack):  # a racing request got in the way
                await self._write_locked(batch, retries - 1)
            else:
                self._fail(batch, error)
            return
        for session_id, jobs in batch.items():
            if (result := results.get(session_id)) is None:
                self._sessions.forget(session_id)
                self._fail({session_id: jobs}, no_such_session())
            else:
                self._reply(jobs, result)

    def _lock_and_apply(
        self, connection: Connection, batch: Batch, known: Mapping[str, Live | None]
    ) -> dict[str, Live]:
        versions = stored.lock(connection, batch)
        keys = [job.retry.address for jobs in batch.values() for job in jobs if job.retry]
        receipts = stored.read_receipts(connection, keys)
        results, reached_out = {}, False
        for session_id, version in versions.items():
            live = known[session_id]
            if live is None or live.version != version or reached_out:
                live = self._loader.load(connection, session_id, live)
            assert live is not None  # it is locked
            draft = self._apply(live, batch[session_id], receipts)
            draft.write(connection)
            results[session_id] = draft.live
            reached_out |= bool(draft.writes)  # such as a revocation, which changes other sessions of this batch
        moved = {each: live.version for each, live in results.items() if live.version != versions[each]}
        announce(connection, moved, self._node)
        return results

    def _apply(self, live: Live, jobs: list[_Job], receipts: Receipts) -> Draft:
        """A job that is refused or crashes is rolled back alone. What was overdue before it stays applied."""
        draft, now = self.draft(live), self._clock.now()
        for job in jobs:
            draft.at = job.at
            checkpoint = draft.checkpoint()
            try:
                draft.catch_up(now)
                checkpoint = draft.checkpoint()
                job.outcome = self._run(job, draft, receipts, now)
            except Exception as error:
                draft.roll_back(checkpoint)
                job.outcome = error
        return draft

    def _run(self, job: _Job, draft: Draft, receipts: Receipts, now: int) -> bytes | None:
        if job.token_hash is not None and job.token_hash not in draft.live.people.by_token:
            raise dead_token()
        if (retry := job.retry) is None:
            return job.work(draft)
        address = retry.address
        receipt = receipts.get(address)
        if receipt is None and address in draft.unused_keys:
            receipt = next((each for each in draft.receipts if each[:2] == address), None)
        if receipt is not None:
            return retry.reply_from(receipt)
        draft.unused_keys.append(address)
        reply = job.work(draft)
        draft.receipts.append(retry.receipt(reply, job.session_id, now))
        return reply

    def _reply(self, jobs: list[_Job], committed: Live) -> None:
        live = self._sessions.install(committed)
        stuck = False
        for job in jobs:
            if isinstance(job.outcome, Exception):
                stuck |= job.work is play_bots
                self._fail({job.session_id: [job]}, job.outcome)
            elif not job.future.done():
                job.future.set_result(Done(live, job.outcome))
        if not stuck:
            self.wake_bots(live)

    def _fail(self, batch: Batch, error: Exception) -> None:
        if not isinstance(error, Refusal):
            log.error("a write failed in %s", ", ".join(batch), exc_info=error)
        if isinstance(error, StopIteration):  # a future refuses it, and that would fail the rest of the batch
            error = RuntimeError("a write raised StopIteration")
        for jobs in batch.values():
            for job in jobs:
                if not job.future.done():
                    job.future.set_exception(error)
