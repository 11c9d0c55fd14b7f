"""Erasing a person on request: once, and from the database's files too."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial

from app.contract.erasure import ErasedSeat, Erasure, SessionErasureRequest
from app.engine.errors import Damaged
from app.engine.seats import PlayerId
from app.server.access.service import CreatedReply, Idempotency, IdempotencyClaim
from app.server.kit.database import Database
from app.server.kit.replies import to_json
from app.server.privacy.erasure import Eraser, Seats
from app.server.privacy.retention import cutoff
from app.server.sessions.service import Person

__all__ = ["ErasureService", "cutoff"]

log = logging.getLogger("parlour.api")


class ErasureService:
    def __init__(self, database: Database, idempotency: Idempotency, eraser: Eraser) -> None:
        self._database = database
        self._idempotency = idempotency
        self._eraser = eraser

    async def erase_everywhere(self, key: str, external_id: str, claim: IdempotencyClaim | None) -> bytes:
        return await self._once(claim, partial(self._eraser.erase_everywhere, key, external_id))

    async def erase_from(self, session_id: str, body: SessionErasureRequest, claim: IdempotencyClaim | None) -> bytes:
        def whom(seat: PlayerId, person: Person) -> bool:
            return seat == body.player_id if body.external_id is None else person.external_id == body.external_id

        return await self._once(claim, partial(self._eraser.erase, session_id, whom))

    async def _once(self, claim: IdempotencyClaim | None, erase: Callable[[], Awaitable[Seats]]) -> bytes:
        """Erase unless this request has done so before, and give the JSON of `Erasure`."""
        if (earlier := await self._idempotency.earlier_reply(claim)) is not None:
            return earlier
        try:
            seats = await erase()
        except Damaged:  # the sound sessions were erased all the same
            await self._database.clear_old_pages()
            raise
        if seats:
            await self._database.clear_old_pages()
            log.info("erased a person", extra={"fields": {"seats": seats}})
        reply = to_json(Erasure(seats=[ErasedSeat(session_id=each, player_id=seat) for each, seat in seats]))
        return reply if claim is None else await self._idempotency.create_once(claim, lambda _: CreatedReply(reply))
