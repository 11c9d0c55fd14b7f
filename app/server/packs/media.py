"""Users' pictures: storing, serving and purging them. Content holds its pictures for as long as it is stored itself."""

import asyncio
import secrets
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice

from app.content.packs import MEDIA_PATH
from app.contract.packs import Media
from app.engine.errors import NotFound, Refusal, TooLarge
from app.server.access.service import CreatedReply, Idempotency, IdempotencyClaim, Quotas, Usage
from app.server.kit.clock import DAY_MS, Clock
from app.server.kit.database import Connection, Database
from app.server.kit.processes import PROCESSES, ProcessPool
from app.server.kit.replies import to_json
from app.server.packs import queries
from app.server.packs.pictures import Picture, rewrite, rewrite_all
from app.server.packs.tables import MediaRow
from app.settings import MIB, Settings

_UNUSED_KEPT_MS = DAY_MS
_PICTURES_PER_BATCH = 20  # so that other people's files get their turn in the pool, and moves theirs in the database
_BYTES_PER_BATCH = MIB


def no_such_picture() -> NotFound:
    return NotFound("There is no such picture. Use the address in an `image` field.", reason="no_such_picture")


def _batches(files: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    for file in files:
        batch.append(file)
        if len(batch) == _PICTURES_PER_BATCH or sum(map(len, batch)) >= _BYTES_PER_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


class MediaService:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        clock: Clock,
        processes: ProcessPool,
        quotas: Quotas,
        idempotency: Idempotency,
    ) -> None:
        self._max_bytes = settings.max_upload_bytes
        self._database = database
        self._clock = clock
        self._processes = processes
        self._quotas = quotas
        self._idempotency = idempotency

    async def upload(self, file: bytes, owner: str | None, claim: IdempotencyClaim | None) -> bytes:
        """Store one picture, and give the JSON of `Media`."""
        picture = await self._processes.run(partial(rewrite, file))

        def create(connection: Connection) -> CreatedReply:
            return CreatedReply(to_json(Media(url=self._keep(connection, picture, owner))))

        return await self._idempotency.create_within_quota(owner, Usage(stored_bytes=len(picture.data)), claim, create)

    async def store(self, files: Sequence[bytes], owner: str | None) -> list[str | Refusal]:
        """Store many pictures. Gives, in their order, each one's `url`, or the refusal that says why it has none.

        It raises only what stops them all, such as a full quota. What no pack takes up within a day is purged.
        """
        outcomes: dict[bytes, str | Refusal] = {}
        batches = _batches(file for file in dict.fromkeys(files) if len(file) <= self._max_bytes)
        while some := list(islice(batches, PROCESSES)):
            stored = await asyncio.gather(*(self._store_batch(batch, owner) for batch in some))
            outcomes.update(zip(chain(*some), chain(*stored), strict=True))
        too_large = TooLarge(
            "A picture may have {limit} bytes. Make it smaller.", reason="picture_too_large", limit=self._max_bytes
        )
        return [outcomes.get(file, too_large) for file in files]

    async def _store_batch(self, files: Sequence[bytes], owner: str | None) -> list[str | Refusal]:
        results = await self._processes.run(partial(rewrite_all, files))

        def keep_all(connection: Connection) -> list[str | Refusal]:
            return [self._keep(connection, each, owner) if isinstance(each, Picture) else each for each in results]

        wanted = Usage(stored_bytes=sum(len(each.data) for each in results if isinstance(each, Picture)))
        async with self._quotas.room_for(owner, wanted):
            return await self._database.write_paced(owner, keep_all)

    def _keep(self, connection: Connection, picture: Picture, owner: str | None) -> str:
        """Store a picture unless its owner has it already. Its id tells nothing, not even the order of uploads."""
        now = self._clock.now()
        if (media_id := queries.renew_media(connection, owner, picture.digest, now)) is None:
            media_id = f"med_{secrets.token_hex(16)}"
            row = MediaRow(id=media_id, owner=owner, digest=picture.digest, size=len(picture.data), unused_since=now)
            queries.insert_media(connection, row, picture.media_type, picture.data)
        return MEDIA_PATH + media_id

    async def read(self, media_id: str) -> queries.MediaFile:
        if file := await self._database.read(partial(queries.read_media_file, media_id=media_id)):
            return file
        raise no_such_picture()

    async def purge(self) -> None:
        """Delete the pictures that nothing has used for a day."""
        now = self._clock.now()
        due_by = now - _UNUSED_KEPT_MS
        purge = partial(queries.purge_media, now=now, due_by=due_by, limit=_PICTURES_PER_BATCH)
        found = await self._database.read(partial(queries.has_media_due, due_by=due_by))
        while found:
            found = await self._database.write_paced("purge", purge)
