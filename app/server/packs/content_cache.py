"""The cache of content, which is loaded off the event loop when first needed and shared by all sessions.

A session names its content by hash and holds none of it, so the cache's bound in bytes covers every session.
"""

import asyncio
import hashlib
import logging
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from cachetools import LRUCache
from pydantic import TypeAdapter, ValidationError

from app.content import builtin
from app.content.packs import Content, Questions, media_ids
from app.engine.context import PackRef
from app.engine.errors import Damaged, InvalidRequest, NotFound, Unavailable
from app.server.kit.budget import TimeBudget
from app.server.kit.database import Connection, Database
from app.server.kit.single_flight import SingleFlight
from app.server.packs import queries
from app.server.packs.tables import PackRow

log = logging.getLogger("parlour.runtime")
_CONTENT: TypeAdapter[Content] = TypeAdapter(Content)
_BYTES_PER_ITEM = 900  # what a parsed question takes in memory, besides its text


def no_such_pack() -> NotFound:
    return NotFound("There is no such pack.", reason="no_such_pack")


class NotLoaded(Unavailable):
    """The event loop asked for content that has been evicted."""


class Snapshot(NamedTuple):
    """Content as it is stored: once, under the hash of its JSON."""

    hash: str
    body: str
    content: Content
    outline: dict[str, int]
    media_ids: frozenset[str]

    @classmethod
    def of(cls, content: Content) -> "Snapshot":
        body = content.__pydantic_serializer__.to_json(content)  # the union's own takes three times as long
        return cls(hashlib.sha256(body).hexdigest(), body.decode(), content, content.outline(), media_ids(content))

    @classmethod
    def read(cls, content_hash: str, body: str | None) -> "Snapshot":
        try:
            content = _CONTENT.validate_json(body or "")
        except ValidationError as error:
            log.error("stored content is %s", "unreadable" if body else "missing")
            raise Damaged(
                "The stored content cannot be read. Delete the session or the pack.", reason="content_damaged"
            ) from error
        return cls(content_hash, str(body), content, content.outline(), media_ids(content))

    @property
    def memory_bytes(self) -> int:
        """An estimate of what it takes in memory."""
        return 2 * len(self.body) + _BYTES_PER_ITEM * self.outline["size"]

    def keep(self, connection: Connection) -> None:
        queries.keep_content(connection, self.hash, self.body, self.media_ids)


@cache
def _built_in(kind: str, language: str) -> Snapshot:
    return Snapshot.of(builtin.content(kind, language))


def _tagged(snapshot: Snapshot, ref: PackRef, field: str) -> Snapshot:
    """Give the questions with the tags that a session asks for, as a pack of their own."""
    assert isinstance(snapshot.content, Questions)
    tagged = snapshot.content.tagged(ref.tags)
    if len(tagged.questions) < max(ref.at_least, 1):
        raise InvalidRequest(
            "This needs {needed} or more questions with these tags, not {found}.",
            field=field,
            reason="too_few_tagged",
            needed=max(ref.at_least, 1),
            found=len(tagged.questions),
        )
    return Snapshot.of(tagged)


def _on_event_loop() -> bool:
    with suppress(RuntimeError):
        return bool(asyncio.get_running_loop())
    return False


class SessionContent(Mapping[str, Content]):
    """A session's packs by key, looked up in the cache each time that one is used."""

    def __init__(self, content_cache: "ContentCache", hashes: Mapping[str, str]) -> None:
        self._content_cache = content_cache
        self._hashes = hashes

    def __getitem__(self, key: str) -> Content:
        return self._content_cache.snapshot(self._hashes[key]).content

    def __iter__(self) -> Iterator[str]:
        return iter(self._hashes)

    def __len__(self) -> int:
        return len(self._hashes)


class ContentCache:
    def __init__(self, database: Database, budget: TimeBudget, max_bytes: int) -> None:
        self.max_session_bytes = max_bytes // 2  # all of a session's content must fit at once
        self._database = database
        self._budget = budget
        self._snapshots: LRUCache[str, Snapshot] = LRUCache(
            max_bytes, lambda snapshot: min(snapshot.memory_bytes, self.max_session_bytes)
        )
        self._lock = threading.Lock()
        self._built_in: dict[tuple[str, str], Snapshot] = {}
        self._pinned: dict[str, Snapshot] = {}  # the same, by hash
        self._loads: SingleFlight[Snapshot] = SingleFlight()

    def _cached(self, content_hash: str) -> Snapshot | None:
        if pinned := self._pinned.get(content_hash):
            return pinned
        with self._lock:
            return self._snapshots.get(content_hash)

    def remember(self, snapshot: Snapshot) -> Snapshot:
        if snapshot.hash not in self._pinned:
            with self._lock:
                self._snapshots[snapshot.hash] = snapshot
        return snapshot

    def holds(self, hashes: Collection[str]) -> bool:
        return all(map(self._pinned.get, hashes)) or all(map(self._cached, hashes))

    def snapshot(self, content_hash: str) -> Snapshot:
        """Give content that has been loaded. If it was evicted, a thread reads it, and the event loop refuses."""
        if found := self._cached(content_hash):
            return found
        if _on_event_loop():
            raise NotLoaded(
                "The server is short of memory. Retry with the same Idempotency-Key.", reason="short_of_memory"
            )
        with self._database.transaction(writing=False) as connection:
            body = queries.read_body(connection, content_hash)
        return self.remember(Snapshot.read(content_hash, body))

    async def load(self, content_hash: str, tenant: str | None) -> Snapshot:
        """Bring stored content into the cache."""
        return self._cached(content_hash) or await self._loads.run(
            content_hash, partial(self._read, content_hash, tenant)
        )

    async def load_pack(self, pack: PackRow) -> tuple[PackRow, Snapshot]:
        """Load a pack's content. If an edit has just replaced that, give the pack as it is now."""
        if found := self._cached(pack.content_hash):
            return pack, found

        def read(connection: Connection) -> tuple[PackRow, str | None]:
            if (present := queries.read_pack(connection, pack.id)) is None:
                raise no_such_pack()
            return present, queries.read_body(connection, present.content_hash)

        present, body = await self._database.read(read)
        return present, await self.parse(present.content_hash, body, pack.owner)

    async def _read(self, content_hash: str, tenant: str | None) -> Snapshot:
        body = await self._database.read(lambda connection: queries.read_body(connection, content_hash))
        return await self.parse(content_hash, body, tenant)

    async def parse(self, content_hash: str, body: str | None, tenant: str | None) -> Snapshot:
        """Bring content into the cache from its JSON."""
        parse = partial(Snapshot.read, content_hash, body)
        return self.remember(await self._budget.run(tenant, parse, size=len(body or "")))

    async def gather(
        self, refs: Iterable[PackRef], language: str, owner: str | None, within: str = "options"
    ) -> dict[str, Snapshot]:
        """Load the content that a session needs, by key. A key's pack serves that key's sessions alone."""
        gathered = {}
        for ref in refs:
            if ref.id is not None:
                snapshot = await self._from_pack(ref, owner, f"{within}.{ref.field}")
            else:
                snapshot = await self._from_built_in(ref.kind, language)
            if ref.tags:
                narrow = partial(_tagged, snapshot, ref, f"{within}.tags")
                snapshot = self.remember(await self._budget.run(owner, narrow, size=len(snapshot.body)))
            gathered[ref.key] = snapshot
        return gathered

    async def _from_built_in(self, kind: str, language: str) -> Snapshot:
        if (kind, language) not in self._built_in:
            snapshot = await asyncio.to_thread(_built_in, kind, language)
            self._built_in[kind, language] = self._pinned[snapshot.hash] = snapshot
        return self._built_in[kind, language]

    async def _from_pack(self, ref: PackRef, owner: str | None, field: str) -> Snapshot:
        def read(connection: Connection) -> Snapshot | tuple[str, str | None]:
            pack = queries.read_pack(connection, str(ref.id))
            if pack is None or pack.owner not in (None, owner):
                raise NotFound("There is no pack with this id.", field=field, reason="unknown_pack")
            if pack.kind != ref.kind:
                raise InvalidRequest(
                    "This needs a pack of {needed}, and that is one of {found}.",
                    field=field,
                    reason="wrong_pack_kind",
                    needed=ref.kind,
                    found=pack.kind,
                )
            if pack.size < ref.at_least:
                raise InvalidRequest(
                    "This needs {needed} or more {kind}, not {found}.",
                    field=field,
                    reason="pack_too_small",
                    needed=ref.at_least,
                    kind=ref.kind,
                    found=pack.size,
                )
            content_hash = pack.content_hash
            return self._cached(content_hash) or (content_hash, queries.read_body(connection, content_hash))

        found = await self._database.read(read)
        return found if isinstance(found, Snapshot) else await self.parse(*found, owner)
