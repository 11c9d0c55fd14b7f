"""The group commit: the one writer of a process takes what is queued, commits it together, and only then replies.

Jobs are first applied to the cached sessions, and stored under an optimistic lock on each row's version. Where that
fails, or a job changes more than the game, its session is locked, read and applied again. A batch waits for no
one session: one whose row is held elsewhere is set aside to wait alone, and no tenant gets more than a slice of time.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from functools import partial
from time import monotonic

from app.engine.errors import Refusal, Unavailable, Unsupported
from app.server.access.service import IdempotencyClaim, read_receipts
from app.server.kit.budget import Activity, TimeBudget
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database, IntegrityError, Locked, RolledBack
from app.server.packs.service import ContentCache, LanguageCache
from app.server.sessions import queries
from app.server.sessions.callers import Caller
from app.server.sessions.edit import IsSubscribed, SessionEdit
from app.server.sessions.queries import announce
from app.server.sessions.queries.fast_store import Change, FastStore
from app.server.sessions.state import IdleLimit, SessionState
from app.server.sessions.storage.cache import SessionCache, no_such_session
from app.server.sessions.storage.loader import SessionLoader
from app.server.sessions.writing.house_bots import play_bots
from app.server.sessions.writing.jobs import BotQueue, Committed, Job, NoOps, Work, only_catch_up
from app.server.sessions.writing.paced_judge import NeedsThread
from app.settings import Settings

log = logging.getLogger("parlour.runtime")

_JOBS_PER_BATCH = 500
_JOBS_PER_LOAD = 20  # of a session that is not cached, whose jobs cannot be timed beforehand
_TENANT_SECONDS_PER_BATCH = 0.005
_MAX_QUEUED_SECONDS = 8
_JOBS_GATHERED = 64
_QUIET_PASSES = 8
_MAX_GATHER_SECONDS = 0.02  # a pass is long while other work runs in it

Batch = dict[str, list[Job]]


def _may_have_landed(error: Exception) -> bool:
    """Say whether a failed commit may have been stored. If so, only the caller's retry may apply the work again."""
    return isinstance(error, Unavailable) and not isinstance(error, RolledBack | Unsupported)


def _shutting_down() -> Unavailable:
    return Unavailable("This server is shutting down. Retry with the same Idempotency-Key.", reason="shutting_down")


class Writer:
    def __init__(
        self,
        settings: Settings,
        process_id: str,
        clock: Clock,
        activity: Activity,
        database: Database,
        fast_store: FastStore,
        loader: SessionLoader,
        languages: LanguageCache,
        content_cache: ContentCache,
        cache: SessionCache,
    ) -> None:
        self.queue_length = 0
        self.is_subscribed: IsSubscribed = lambda owner, topic: False  # webhooks supply it
        self._settings = settings
        self._process_id = process_id
        self._clock = clock
        self._activity = activity
        self._database = database
        self._fast_store = fast_store
        self._loader = loader
        self._languages = languages
        self._content_cache = content_cache
        self._cache = cache
        self._queue: Batch = {}
        self._bots = BotQueue()
        self._bot_budget = TimeBudget(activity)
        self._marking_budget = TimeBudget(activity)
        self._no_ops = NoOps()
        self._set_aside: dict[str, asyncio.Task[None]] = {}
        self._woken = asyncio.Event()
        self._draining = False

    @property
    def idle(self) -> IdleLimit:
        return IdleLimit(round(self._settings.idle_hours * 3_600_000), self._clock.trusted_from)

    def edit(self, session: SessionState) -> SessionEdit:
        """Begin an edit of a session whose language has been loaded."""
        language = self._languages.loaded[session.config.language]
        return SessionEdit(
            session,
            language,
            self._content_cache,
            self.idle,
            self._settings.max_moves_per_session,
            self._clock.is_steady,
            self.is_subscribed,
        )

    def submit(
        self,
        session: SessionState,
        work: Work,
        *,
        at: int | None = None,
        token_hash: str | None = None,
        claim: IdempotencyClaim | None = None,
    ) -> asyncio.Future[Committed]:
        """Queue work on a session, timed `at` its arrival. It is refused if its token has died by its turn."""
        if self._draining:
            raise _shutting_down()
        if self.queue_length >= self._settings.max_queued_moves:
            raise Unavailable("The server's queue is full. Retry with the same Idempotency-Key.", reason="queue_full")
        job = Job(session, work, self._clock.now() if at is None else at, token_hash, claim)
        if session.policy.is_played_by_people and not job.by_server:
            self._activity.note_move()
        self._enqueue(job)
        return job.future

    def submit_for(
        self, caller: Caller, work: Work, claim: IdempotencyClaim | None = None
    ) -> asyncio.Future[Committed]:
        """Queue a caller's work on their session."""
        return self.submit(caller.session, work, token_hash=caller.token_hash, claim=claim)

    async def up_to_date(self, session: SessionState) -> SessionState:
        """Apply any deadline that has passed, and give the session after it."""
        if not session.is_overdue(self.idle, self._clock.now()):
            return session
        return (await asyncio.shield(self.tick(session))).session

    def adopt(self, session: SessionState) -> None:
        """Take a version that was committed outside the writer: cache it, and wake its listeners and its bots."""
        self.wake_bots(self._cache.install(session))

    def _enqueue(self, job: Job) -> None:
        self._queue.setdefault(job.session_id, []).append(job)
        self.queue_length += 1
        self._woken.set()

    def tick(self, session: SessionState) -> asyncio.Future[Committed]:
        """Queue whatever time has made due: deadlines and the closing time. Callers share the future."""
        if queued := next((job for job in self._queue.get(session.id, ()) if job.work is only_catch_up), None):
            return queued.future
        future = self.submit(session, only_catch_up)
        future.add_done_callback(asyncio.Future.exception)  # nobody need be waiting for it
        return future

    def wake_bots(self, session: SessionState) -> asyncio.Future[Committed] | None:
        """Queue the house bots' moves, if any are due. They are due in the database too, so a sweep finds them."""
        if self._draining or not session.awaited_bot():
            return None
        self._woken.set()
        return self._bots.add(session).future

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Write within the block. On the way out, everything that was queued is committed and answered."""
        writing = asyncio.create_task(self._run())
        try:
            yield
        finally:
            self._drain()
            await writing

    async def _run(self) -> None:
        sessions_moving = 0
        while self._queue or self._set_aside or not self._draining:
            if sessions_moving > 1:
                await self._gather()
            self._woken.clear()
            batch: Batch = {}
            edits: dict[str, SessionEdit] = {}
            self._take_queued(batch, edits)
            self._take_bots(batch, edits)
            if batch:
                sessions_moving = len(batch)
                await self._write(batch, edits)
            elif self._bots:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), self._bot_budget.rest_seconds)
            elif self._queue or self._set_aside or not self._draining:
                await self._woken.wait()

    async def _gather(self) -> None:
        """Let requests that are already arriving join the batch, since a larger one costs less a move.

        It waits for no clock, only for passes of the event loop, until a few in a row have brought nothing.
        """
        quiet_passes, until = 0, monotonic() + _MAX_GATHER_SECONDS
        while (
            0 < (length := self.queue_length) < _JOBS_GATHERED and quiet_passes < _QUIET_PASSES and monotonic() < until
        ):
            await asyncio.sleep(0)
            quiet_passes = quiet_passes + 1 if self.queue_length == length else 0

    def _drain(self) -> None:
        self._draining = True
        self._woken.set()
        while self._bots:
            self._bots.pop().future.set_exception(_shutting_down())

    def _take_queued(self, batch: Batch, edits: dict[str, SessionEdit]) -> None:
        """Move jobs to the batch, each session's in order. A session with some left goes to the back."""
        spent: dict[str, float] = {}
        room, now = _JOBS_PER_BATCH, self._clock.now()
        for session_id, jobs in list(self._queue.items()):
            tenant, taken, began = jobs[0].tenant, 0, monotonic()
            until = began + _TENANT_SECONDS_PER_BATCH - spent.get(tenant, 0)
            if session_id in self._set_aside:
                continue
            if until <= began:
                self._woken.set()
                continue
            for job in jobs[:room]:
                taken += 1
                if began - job.queued_at > _MAX_QUEUED_SECONDS:
                    self._fail(
                        [job],
                        Unavailable(
                            "The move waited too long. Retry with the same Idempotency-Key.",
                            reason="move_waited_too_long",
                        ),
                    )
                elif not self._try(job, batch, edits, now) and taken >= _JOBS_PER_LOAD:
                    break
                if monotonic() >= until:
                    break
            spent[tenant] = spent.get(tenant, 0) + monotonic() - began
            self.queue_length -= taken
            del self._queue[session_id]
            if taken < len(jobs):
                self._queue[session_id] = jobs[taken:]
                self._woken.set()
            if (room := room - taken) <= 0:
                self._woken.set()
                return

    def _take_bots(self, batch: Batch, edits: dict[str, SessionEdit]) -> None:
        """Give the house bots a slice of time, unless they are resting from the last."""
        if not self._bots or self._bot_budget.rest_seconds:
            return
        began, now = monotonic(), self._clock.now()
        until = began + self._bot_budget.slice_seconds
        while self._bots:
            job = self._bots.pop()
            job.work, job.at, job.queued_at = partial(play_bots, seconds=until - monotonic()), now, began
            if job.session_id in self._set_aside or job.session_id in self._queue:
                self._enqueue(job)
            else:
                self._try(job, batch, edits, now, timed=True)
            if monotonic() >= until:
                break
        self._bot_budget.charge(monotonic() - began)

    def _try(self, job: Job, batch: Batch, edits: dict[str, SessionEdit], now: int, *, timed: bool = False) -> bool:
        """Add a job to the batch, and apply it to the cached session. Gives whether that could be done.

        A job that is `timed` stops by itself, so it may mark any note here.
        """
        if job.session_id not in batch and (session := self._cache.cached(job.session_id)):
            edits[session.id] = self.edit(session)
        batch.setdefault(job.session_id, []).append(job)
        if (edit := edits.get(job.session_id)) is not None:
            try:
                # No receipts are read here. A retry fails the commit, and is recognised on the locked path.
                job.apply(edit, {}, self._no_ops, now, on_loop=not timed)
            except NeedsThread:
                del edits[job.session_id]
        return job.session_id in edits

    async def _write(self, batch: Batch, edits: Mapping[str, SessionEdit]) -> None:
        for session_id in batch.keys() - edits.keys():
            self._write_aside(session_id, batch.pop(session_id))
        with self._cache.committing(batch):
            try:
                await self._write_optimistically(batch, edits)
                await self._write_locked(batch)
            except Exception as error:
                self._fail([job for jobs in batch.values() for job in jobs], error)

    async def _write_optimistically(self, batch: Batch, edits: Mapping[str, SessionEdit]) -> None:
        """Store the edits that change only the game, and take their sessions out of the batch."""
        changes: list[Change] = []
        for session_id, edit in edits.items():
            try:
                if edit.changes_only_game:
                    changes.append(edit.change())
            except Exception as error:
                self._fail(batch.pop(session_id), error)
        for session_id in await self._commit(changes) if changes else ():
            self._reply(batch.pop(session_id), edits[session_id].session)

    async def _commit(self, changes: list[Change]) -> Collection[str]:
        """Commit changes, and give the sessions stored. A bad row leaves all to the locked path, to fail alone."""
        try:
            return await self._fast_store.commit(changes)
        except Exception as error:
            if _may_have_landed(error):
                raise
            log.warning("a batch is written session by session after %s", type(error).__name__)
            return ()

    async def _write_locked(self, batch: Batch) -> None:
        """Store the rest in one transaction. Whatever stands in its way is met by each session alone."""
        if not batch:
            return
        known = {session_id: self._cache.cached(session_id) for session_id in batch}
        work = partial(self._lock_and_apply, batch=batch, known=known, skip_locked=True)
        try:
            results = await self._database.write(work, wait_for_locks=False)
        except Exception as error:
            if _may_have_landed(error):
                raise
            results = {}
        for session_id, jobs in batch.items():
            if session_id in results:
                self._reply(jobs, results[session_id])
            else:
                self._write_aside(session_id, jobs)

    def _write_aside(self, session_id: str, jobs: list[Job]) -> None:
        """Store one session's jobs in a task of their own. Its later jobs stay queued until that ends."""

        async def write() -> None:
            try:
                self._reply(jobs, await self._write_alone(session_id, jobs))
            except Exception as error:
                self._fail(jobs, error)
            finally:
                del self._set_aside[session_id]
                self._woken.set()

        self._set_aside[session_id] = asyncio.create_task(write())

    async def _write_alone(self, session_id: str, jobs: list[Job]) -> SessionState:
        session = await self._cache.current(session_id)
        if any(job.needs_thread for job in jobs):
            await self._marking_budget.run(session.tenant, partial(self._rehearse, session, jobs))
        work = partial(self._lock_and_apply, batch={session_id: jobs}, known={session_id: session}, skip_locked=False)
        try:
            results = await self._database.write(work)
        except Locked:
            raise
        except (IntegrityError, RolledBack):  # a racing request got in the way
            results = await self._database.write(work)
        if session_id not in results:
            self._cache.forget(session_id)
            raise no_such_session()
        return results[session_id]

    def _rehearse(self, session: SessionState, jobs: list[Job]) -> None:
        """Apply jobs to an edit that is thrown away, so that their notes are marked before any lock is taken."""
        edit, now = self.edit(session), self._clock.now()
        for job in jobs:
            job.apply(edit, {}, self._no_ops, now)

    def _lock_and_apply(
        self, connection: Connection, batch: Batch, known: Mapping[str, SessionState | None], skip_locked: bool
    ) -> dict[str, SessionState]:
        versions = queries.lock_sessions(connection, batch, skip_locked=skip_locked)
        keys = [job.claim.address for jobs in batch.values() for job in jobs if job.claim]
        receipts = read_receipts(connection, keys)
        results, others_may_be_stale, now = {}, False, self._clock.now()
        for session_id, version in versions.items():
            session = known[session_id]
            if session is None or session.version != version or others_may_be_stale:
                session = self._loader.load(connection, session_id, session)
            assert session is not None  # it is locked
            edit = self.edit(session)
            for job in batch[session_id]:
                job.apply(edit, receipts, self._no_ops, now)
            edit.write(connection)
            results[session_id] = edit.session
            others_may_be_stale |= bool(edit.writes)  # such as a revocation, which changes other sessions of this batch
        moved = {each: session.version for each, session in results.items() if session.version != versions[each]}
        announce(connection, moved, self._process_id)
        return results

    def _reply(self, jobs: list[Job], committed: SessionState) -> None:
        session = self._cache.install(committed)
        stuck = False
        for job in jobs:
            if isinstance(job.outcome, Exception):
                stuck |= job.by_server
                self._fail([job], job.outcome)
            elif not job.future.done():
                job.future.set_result(Committed(session, job.outcome))
        if not stuck:
            self.wake_bots(session)

    def _fail(self, jobs: list[Job], error: Exception) -> None:
        if not isinstance(error, Refusal):
            log.error("a write failed in %s", ", ".join({job.session_id for job in jobs}), exc_info=error)
        if isinstance(error, StopIteration):  # a future refuses it, and that would fail the rest of the batch
            error = RuntimeError("a write raised StopIteration")
        for job in jobs:
            if not job.future.done():
                job.future.set_exception(error)
