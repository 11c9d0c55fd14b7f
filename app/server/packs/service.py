"""Storing, reading, editing, deleting and importing packs."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

import msgspec

from app.content import importers
from app.content.importers import FileTooLarge, Imported, Kind, UnusableFile, read_file
from app.content.packs import Content, Objects, Questions, Words, media_id, with_ids
from app.content.template import question_template
from app.contract.imports import PackImported, PackPreview, Skipped
from app.contract.packs import PackCreate, PackCreated, PackPage, PackSummary, PackUpdate
from app.contract.times import timestamp
from app.engine.errors import Conflict, InvalidRequest, TooLarge
from app.engine.messages import Message
from app.plugins.translations import ENGLISH, Translator
from app.server.access.service import (
    PACK_PREFIX,
    AccessService,
    CreatedReply,
    Idempotency,
    IdempotencyClaim,
    Usage,
    hash_token,
    new_token,
)
from app.server.kit.budget import TimeBudget
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.server.kit.processes import ProcessPool
from app.server.kit.replies import cut_page, to_json
from app.server.packs import queries
from app.server.packs.capacity import enough_for_players
from app.server.packs.content_cache import ContentCache, NotLoaded, SessionContent, Snapshot, no_such_pack
from app.server.packs.languages import Language, LanguageCache
from app.server.packs.media import MediaService, no_such_picture
from app.server.packs.queries import delete_unused_content
from app.server.packs.shares import Stock, item_key, item_keys
from app.server.packs.tables import PackRow

__all__ = [
    "ContentCache",
    "Language",
    "LanguageCache",
    "MediaService",
    "NotLoaded",
    "PackService",
    "SessionContent",
    "Snapshot",
    "Stock",
    "delete_unused_content",
    "item_key",
    "item_keys",
    "no_such_picture",
]


class _NewPack:
    """A pack that is ready to be stored. Making one reads all its content, so do that off the event loop."""

    def __init__(self, content: Content, *, language: str, title: str, owner: str | None, now: int) -> None:
        self.snapshot = snapshot = Snapshot.of(with_ids(content))
        self.token = new_token(PACK_PREFIX)
        self.row = PackRow(
            id=new_id("pak", now),
            owner=owner,
            token_hash=hash_token(self.token),
            kind=content.kind,
            language=language,
            title=title,
            size=snapshot.outline["size"],
            content_hash=snapshot.hash,
            created_at=now,
        )


def _summary(pack: PackRow) -> PackSummary:
    shown = {"created_at": timestamp(pack.created_at), "version": pack.version}
    return PackSummary.model_validate(pack.model_dump() | shown)


def _content_of(given: Words | Questions | Objects) -> Content:
    """A request's content, without its other fields."""
    plain = next(kind for kind in (Words, Questions, Objects) if isinstance(given, kind))
    return plain.model_construct(**_items_of(given))


def _require_pictures(connection: Connection, snapshot: Snapshot) -> None:
    """Refuse a picture that is not stored. An object's `image` may be any other address, as in release 1.0."""
    stored, content = queries.lock_media(connection, snapshot.media_ids), snapshot.content
    for place, item in enumerate(() if isinstance(content, Words) else getattr(content, content.kind)):
        must_be_stored = item.image and (isinstance(content, Questions) or media_id(item.image))
        if must_be_stored and item.image.startswith("/") and media_id(item.image) not in stored:
            raise InvalidRequest(
                "There is no such picture here. One that no pack uses is kept for a day. Upload it again.",
                field=f"{content.kind}.{place}.image",
                reason="unknown_picture",
            )


def _version_conflict(pack: PackRow) -> Conflict:
    return Conflict(
        "version_conflict",
        "The pack is now at version {version}. Read it again, and make your changes to that.",
        reason="version_conflict",
        version=pack.version,
    )


def _items_of(content: Content) -> dict[str, Any]:
    """A pack's content, in the field that its kind names."""
    return {content.kind: getattr(content, content.kind)}


def _with_items(pack_json: bytes, snapshot: Snapshot) -> bytes:
    """Add a pack's items to its JSON. They are copied from the stored text, since encoding them holds up every move."""
    kind = snapshot.content.kind
    items = msgspec.json.decode(snapshot.body, type=dict[str, msgspec.Raw])[kind]
    return msgspec.json.encode({**msgspec.json.decode(pack_json), kind: items})


def _describe_skipped(skipped: Iterable[importers.Skipped], translator: Translator) -> list[Skipped]:
    explained = ((each, translator.explain(Message.of(each.reason, each.code))) for each in skipped)
    return [
        Skipped(line=each.line, reason=said.detail, code=each.code, reason_details=said) for each, said in explained
    ]


def _report(imported: Imported, translator: Translator) -> dict[str, Any]:
    """The fields that an import's reply has beside those of its pack."""
    warnings = [translator.explain_warning(each) for each in imported.warnings]
    return {
        **_items_of(with_ids(imported.content)),
        "format": imported.format,
        "enough_for_players": enough_for_players(imported.content),
        "skipped": _describe_skipped(imported.skipped, translator),
        "warnings": [each.detail for each in warnings],
        "warning_details": warnings,
        "columns": imported.columns,
    }


class PackService:
    def __init__(
        self,
        database: Database,
        clock: Clock,
        budget: TimeBudget,
        processes: ProcessPool,
        access: AccessService,
        idempotency: Idempotency,
        content_cache: ContentCache,
        media: MediaService,
    ) -> None:
        self._database = database
        self._clock = clock
        self._budget = budget
        self._processes = processes
        self._access = access
        self._idempotency = idempotency
        self._content_cache = content_cache
        self._media = media
        self._xlsx_templates: dict[str, bytes] = {}

    async def template(self, language: str, format: Literal["csv", "xlsx"]) -> bytes:
        """Give the form for questions. Anyone may ask for it, so a workbook takes the pool's time only once."""
        write = partial(question_template, language, format)
        if format == "csv":
            return await asyncio.to_thread(write)
        if language not in self._xlsx_templates:
            self._xlsx_templates[language] = await self._processes.run(write)
        return self._xlsx_templates[language]

    async def create(self, body: PackCreate, size: int, owner: str | None, claim: IdempotencyClaim | None) -> bytes:
        """Store a pack that was sent as `size` bytes of JSON, and give the JSON of `PackCreated`."""
        given = body.root
        pack = await self._prepare(_content_of(given), given.language, given.title, owner, size)
        # A retry brings the items again, so its receipt need not hold a second copy of them.
        created = to_json(PackCreated(**dict(_summary(pack.row)), pack_token=pack.token))
        return _with_items(await self._store(pack, claim, created), pack.snapshot)

    async def read_file(
        self,
        data: bytes,
        kind: Kind,
        language: str,
        owner: str | None,
        encoding: str | None = None,
        columns: str | None = None,
    ) -> Imported:
        """Read a teacher's file in another process, and store its pictures. Raises `UnusableFile` or `TooLarge`."""
        read = partial(read_file, data, kind=kind, language=language, encoding=encoding, columns=columns)
        try:
            imported = await self._processes.run(read)
        except FileTooLarge as error:
            raise TooLarge(error.detail) from None
        if not imported.pictures:
            return imported
        stored = await self._media.store([each.data for each in imported.pictures], owner)
        outcomes = [each if isinstance(each, str) else each.message for each in stored]
        return await self._budget.run(owner, partial(imported.with_images, outcomes))

    async def report_skipped(self, error: UnusableFile, owner: str | None, translator: Translator) -> list[Any]:
        """Give what was left out of a file that cannot be used, as JSON's values. There may be thousands."""
        return await self._budget.run(
            owner, lambda: [each.model_dump() for each in _describe_skipped(error.skipped, translator)]
        )

    async def preview(
        self, imported: Imported, language: str, title: str, owner: str | None, translator: Translator
    ) -> bytes:
        """Give the JSON of `PackPreview`, and store no pack."""

        def describe() -> bytes:
            kind, report = imported.content.kind, _report(imported, translator)
            return to_json(
                PackPreview.model_construct(kind=kind, language=language, title=title, size=len(report[kind]), **report)
            )

        return await self._budget.run(owner, describe)

    async def store_imported(
        self,
        imported: Imported,
        language: str,
        title: str,
        owner: str | None,
        claim: IdempotencyClaim | None = None,
        translator: Translator = ENGLISH,
    ) -> tuple[str, bytes]:
        """Store what was read from a file. Gives the new pack's id, and the JSON of `PackImported`."""
        pack = await self._prepare(imported.content, language, title, owner)

        def describe() -> bytes:
            fields = dict(_summary(pack.row)) | _report(imported, translator)
            return to_json(PackImported.model_construct(**fields, pack_token=pack.token))

        return pack.row.id, await self._store(pack, claim, await self._budget.run(owner, describe))

    async def _prepare(
        self, content: Content, language: str, title: str, owner: str | None, size: int | None = None
    ) -> _NewPack:
        prepare = partial(_NewPack, content, language=language, title=title, owner=owner, now=self._clock.now())
        return await self._budget.run(owner, prepare, size=size)

    async def _store(self, pack: _NewPack, claim: IdempotencyClaim | None, reply: bytes) -> bytes:
        """Store a pack once, and give the reply that its first request got."""

        def create(connection: Connection) -> CreatedReply:
            _require_pictures(connection, pack.snapshot)
            pack.snapshot.keep(connection)
            queries.insert_pack(connection, pack.row)
            return CreatedReply(reply)

        self._content_cache.remember(pack.snapshot)  # a new pack is seldom left unused
        wanted = Usage(stored_bytes=len(pack.snapshot.body))
        return await self._idempotency.create_within_quota(pack.row.owner, wanted, claim, create)

    async def owned(self, pack_id: str, token: str | None) -> PackRow:
        """Find a pack for its own token, or for the key that owns it."""
        bearer = await self._access.bearer(token)
        pack = await self._database.read(lambda connection: queries.read_pack(connection, pack_id))
        if pack is not None and bearer.owns(pack.owner, pack.token_hash):
            return pack
        if pack is not None and bearer.key is None:
            await self._access.require_alive(bearer.token_hash)
        raise no_such_pack()

    async def read(self, pack: PackRow) -> bytes:
        """Give the JSON of `Pack`."""
        pack, snapshot = await self._content_cache.load_pack(pack)
        if isinstance(content := snapshot.content, Questions) and not all(each.id for each in content.questions):
            snapshot = await self._budget.run(pack.owner, lambda: Snapshot.of(content.with_ids()))  # stored by 1.0
        return _with_items(to_json(_summary(pack)), snapshot)

    async def update(self, pack: PackRow, body: PackUpdate, claim: IdempotencyClaim | None) -> bytes:
        """Replace a pack's content under an optimistic lock, and give the JSON of `Pack`."""
        given = body.root
        if given.kind != pack.kind:
            raise InvalidRequest("must stay {kind}", field="kind", reason="pack_kind_fixed", kind=pack.kind)
        pack, earlier = await self._content_cache.load_pack(pack)
        snapshot = await self._budget.run(
            pack.owner, lambda: Snapshot.of(with_ids(_content_of(given), earlier.content))
        )
        changes: dict[str, Any] = given.model_dump(include={"title", "language"}, exclude_unset=True)
        changes |= {"size": snapshot.outline["size"], "content_hash": snapshot.hash, "edits": given.version}
        edited = PackRow(**pack.model_dump() | changes)

        def replace(connection: Connection) -> CreatedReply:
            _require_pictures(connection, snapshot)
            snapshot.keep(connection)
            if not queries.replace_pack(connection, pack, edited):
                present = queries.read_pack(connection, pack.id)
                raise _version_conflict(present) if present else no_such_pack()
            return CreatedReply(to_json(_summary(edited)))

        try:
            if given.version != pack.version:
                raise _version_conflict(pack)
            growth = len(snapshot.body) - len(earlier.body)
            charged = pack.owner if growth > 0 else None  # a key that is over its quota may still shorten a pack
            summary = await self._idempotency.create_within_quota(charged, Usage(stored_bytes=growth), claim, replace)
        except Conflict as conflict:
            summary = await self._idempotency.earlier_reply_or_raise(claim, conflict)
        return _with_items(summary, self._content_cache.remember(snapshot))

    async def page(self, owner: str, after: str, limit: int) -> PackPage:
        found = await self._database.read(
            lambda connection: queries.packs_of_owner(connection, owner, after, limit + 1)
        )
        packs, following = cut_page(found, limit, lambda pack: pack.id)
        return PackPage(items=[_summary(pack) for pack in packs], next=following)

    async def delete(self, pack: PackRow) -> None:
        await self._database.write(lambda connection: queries.delete_pack(connection, pack))
