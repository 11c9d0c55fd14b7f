"""Content and judges, loaded off the event loop when first needed and then shared by all sessions."""

import asyncio
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection

from app.content import builtin
from app.content.packs import Content
from app.engine.codec import Unreadable
from app.engine.context import PackRef
from app.engine.errors import InvalidRequest, NotFound
from app.engine.judge import Judge
from app.engine.vocabulary import Vocabulary
from app.judge.language import LanguageJudge
from app.store import contents
from app.store.database import Database

_CONTENT: TypeAdapter[Content] = TypeAdapter(Content)
_CACHED_BYTES = 32 * 1024 * 1024


class Snapshot(NamedTuple):
    """Content as it is stored: once, under the hash of its JSON."""

    hash: str
    body: str
    content: Content

    @classmethod
    def of(cls, content: Content) -> "Snapshot":
        body = _CONTENT.dump_json(content)
        return cls(hashlib.sha256(body).hexdigest(), body.decode(), content)

    def keep(self, connection: Connection) -> None:
        contents.keep(connection, self.hash, self.body)


class Language(NamedTuple):
    judge: Judge
    vocabulary: Vocabulary


_loading = threading.Lock()


@cache
def _language(code: str) -> Language:
    vocabulary = builtin.vocabulary(code)
    return Language(LanguageJudge(vocabulary), vocabulary)


def _load_language(code: str) -> Language:
    with _loading:
        return _language(code)


@cache
def _built_in(kind: str, language: str) -> Snapshot:
    return Snapshot.of(builtin.content(kind, language))


class Library:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._snapshots: OrderedDict[str, Snapshot] = OrderedDict()
        self._cached_bytes = 0
        self._lock = threading.Lock()
        self._built_in: dict[tuple[str, str], Snapshot] = {}
        self._loads: dict[str, asyncio.Future[Language]] = {}
        self.languages: dict[str, Language] = {}

    async def language(self, code: str) -> Language:
        """Awaited before a session reaches the writer, so that no batch waits for a dictionary."""
        if code not in self.languages:
            if code not in self._loads:
                self._loads[code] = asyncio.ensure_future(asyncio.to_thread(_load_language, code))
                self._loads[code].add_done_callback(lambda _: self._loads.pop(code))  # a failure is not for ever
            self.languages[code] = await asyncio.shield(self._loads[code])
        return self.languages[code]

    def snapshot(self, connection: Connection, content_hash: str) -> Snapshot:
        with self._lock:
            if found := self._snapshots.get(content_hash):
                self._snapshots.move_to_end(content_hash)
                return found
        if (body := contents.read_body(connection, content_hash)) is None:
            raise Unreadable("its content is missing")
        snapshot = Snapshot(content_hash, body, _CONTENT.validate_json(body))
        with self._lock:
            if self._snapshots.setdefault(content_hash, snapshot) is snapshot:
                self._cached_bytes += len(body)
            while self._cached_bytes > _CACHED_BYTES:
                self._cached_bytes -= len(self._snapshots.popitem(last=False)[1].body)
        return snapshot

    async def gather(
        self, refs: Iterable[PackRef], language: str, owner: str | None, within: str = "options"
    ) -> dict[str, Snapshot]:
        """The content that a session needs, by key. A key's pack serves that key's sessions alone."""
        gathered = {}
        for ref in refs:
            if ref.id is not None:
                gathered[ref.key] = await self._from_pack(ref, owner, f"{within}.{ref.field}")
                continue
            if (ref.kind, language) not in self._built_in:
                self._built_in[ref.kind, language] = await asyncio.to_thread(_built_in, ref.kind, language)
            gathered[ref.key] = self._built_in[ref.kind, language]
        return gathered

    async def _from_pack(self, ref: PackRef, owner: str | None, field: str) -> Snapshot:
        def read(connection: Connection) -> Snapshot:
            pack = contents.read_pack(connection, str(ref.id))
            if pack is None or pack.owner not in (None, owner):
                raise NotFound("There is no pack with this id.", field=field)
            if pack.kind != ref.kind:
                raise InvalidRequest(f"This needs a pack of {ref.kind}, and that is one of {pack.kind}.", field=field)
            if pack.size < ref.at_least:
                raise InvalidRequest(f"This needs {ref.at_least} or more {ref.kind}, not {pack.size}.", field=field)
            return self.snapshot(connection, pack.content_hash)

        return await self._database.read(read)
