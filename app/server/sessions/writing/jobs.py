"""Work on a session as it waits for the writer, and how one job is applied."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from time import monotonic
from typing import NamedTuple

from cachetools import LRUCache

from app.server.access.service import IdempotencyClaim, Receipt, dead_token
from app.server.sessions.edit import SessionEdit
from app.server.sessions.state import SessionState
from app.server.sessions.writing.paced_judge import Marks, NeedsThread, PacedJudge

Work = Callable[[SessionEdit], bytes | None]
"""Changes a session, and may give a reply for a retry to repeat. It can be run more than once, and in a thread."""
_MAX_NO_OP_CALLERS = 10_000
Receipts = Mapping[tuple[str, str], Receipt]


class Committed(NamedTuple):
    """The session after a job's commit, and the reply that its work gave."""

    session: SessionState
    reply: bytes | None


def only_catch_up(edit: SessionEdit) -> None:
    """Do nothing, for a job that is only there to apply what is overdue."""


class Job:
    __slots__ = (
        "at",
        "by_server",
        "claim",
        "future",
        "marks",
        "needs_thread",
        "outcome",
        "queued_at",
        "session_id",
        "tenant",
        "token_hash",
        "work",
    )

    def __init__(
        self,
        session: SessionState,
        work: Work,
        at: int,
        token_hash: str | None = None,
        claim: IdempotencyClaim | None = None,
    ) -> None:
        self.session_id = session.id
        self.tenant = session.tenant
        self.work = work
        self.at = at
        self.token_hash = token_hash
        self.claim = claim
        self.by_server = work is only_catch_up
        self.queued_at = monotonic()
        self.marks: Marks = {}
        self.needs_thread = False
        self.outcome: bytes | Exception | None = None
        self.future: asyncio.Future[Committed] = asyncio.get_running_loop().create_future()

    def apply(self, edit: SessionEdit, receipts: Receipts, no_ops: "NoOps", now: int, *, on_loop: bool = False) -> None:
        """Apply what is overdue, and then the work. If that is refused or crashes, it is rolled back alone.

        On the event loop it may raise `NeedsThread`, after which the edit is of no use.
        """
        edit.at, edit.judge = self.at, PacedJudge(edit.language.judge, self.marks, on_loop=on_loop)
        checkpoint = edit.checkpoint()
        try:
            edit.catch_up(now)
            checkpoint = edit.checkpoint()
            self.outcome = self._run_once(edit, receipts, no_ops, now)
        except NeedsThread:
            self.needs_thread = True
            raise
        except Exception as error:
            edit.roll_back(checkpoint)
            self.outcome = error

    def _run_once(self, edit: SessionEdit, receipts: Receipts, no_ops: "NoOps", now: int) -> bytes | None:
        """Run the work and make its receipt or, for a retry, give the reply that its receipt holds."""
        before = edit.session
        if self.token_hash is not None and self.token_hash not in before.people.by_token:
            raise dead_token()
        if (claim := self.claim) is None:
            return self.work(edit)
        address = claim.address
        receipt = receipts.get(address)
        if receipt is None and address in edit.keys_presumed_new:
            receipt = next((each for each in edit.receipts if (each.scope, each.key) == address), None)
        if receipt is not None:
            return claim.reply_from(receipt)
        edit.keys_presumed_new.append(address)
        reply = self.work(edit)
        if edit.session is not before or reply is not None or no_ops.is_first(self, before.version):
            edit.receipts.append(claim.receipt(reply, self.session_id, now))
        return reply


class NoOps:
    """Bounds the receipts of requests that change nothing, such as stale drafts: one for each caller and version."""

    def __init__(self) -> None:
        self._lock = threading.Lock()  # jobs are applied in threads too
        self._last: LRUCache[tuple[str, str | None], tuple[int, str | None]] = LRUCache(_MAX_NO_OP_CALLERS)

    def is_first(self, job: Job, version: int) -> bool:
        caller, this = (job.session_id, job.token_hash), (version, job.claim and job.claim.key)
        with self._lock:
            if self._last.get(caller, (None,))[0] != version:
                self._last[caller] = this
            return self._last[caller] == this


class BotQueue:
    """The sessions whose house bots are due. Tenants take turns, and so do each tenant's sessions."""

    def __init__(self) -> None:
        self._by_tenant: dict[str, dict[str, Job]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_tenant)

    def add(self, session: SessionState) -> Job:
        """Give the session's job, which all who ask share. It is given its work when its turn comes."""
        waiting = self._by_tenant.setdefault(session.tenant, {})
        if session.id not in waiting:
            waiting[session.id] = Job(session, only_catch_up, 0)
            waiting[session.id].future.add_done_callback(asyncio.Future.exception)  # nobody need be waiting for it
        return waiting[session.id]

    def pop(self) -> Job:
        waiting = self._by_tenant.pop(tenant := next(iter(self._by_tenant)))
        job = waiting.pop(next(iter(waiting)))
        if waiting:
            self._by_tenant[tenant] = waiting
        return job
