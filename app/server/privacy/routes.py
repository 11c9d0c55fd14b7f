"""Erasing a pupil. The id is sent in a body, since proxies log addresses."""

import logging
from collections.abc import Awaitable, Callable

from fastapi import Request, Response

from app.contract.erasure import ErasedSeat, Erasure, ErasureRequest, SessionErasureRequest
from app.engine.errors import Damaged
from app.engine.seats import PlayerId
from app.server.access.idempotency import CreatedReply, IdempotencyClaim, create_once, earlier_reply
from app.server.access.retries import retry_of
from app.server.access.routes import Host, Key, Service
from app.server.kit.http.bodies import json_router, reply, to_json
from app.server.privacy import erasure
from app.server.privacy.retention import clear_old_pages
from app.server.runtime import Runtime
from app.server.sessions.state import Person

log = logging.getLogger("parlour.api")
router = json_router("Players")


async def _once(
    runtime: Runtime, claim: IdempotencyClaim | None, erase: Callable[[], Awaitable[erasure.Seats]]
) -> Response:
    if (answer := await earlier_reply(runtime.database, claim)) is not None:
        return reply(answer)
    try:
        seats = await erase()
    except Damaged:  # the sound sessions were erased all the same
        await clear_old_pages(runtime.database)
        raise
    if seats:
        await clear_old_pages(runtime.database)
        log.info("erased a person", extra={"fields": {"seats": seats}})
    made = CreatedReply(to_json(Erasure(seats=[ErasedSeat(session_id=each, player_id=seat) for each, seat in seats])))
    if claim is None:
        return reply(made.reply)
    return reply(await create_once(runtime.database, claim, runtime.clock.now(), lambda _: made))


@router.post("/erasures", response_model=Erasure)
async def erase_person(request: Request, runtime: Service, key: Key, body: ErasureRequest) -> Response:
    """Erase someone from all of the key's sessions.

    They leave any game that is still on, and their token dies. Their name and `external_id` go, and so do their
    notes, drafts, clues and guesses, from the state and the log. Scores stay as they were.
    """
    return await _once(
        runtime, retry_of(request, key), lambda: erasure.erase_everywhere(runtime, key, body.external_id)
    )


@router.post("/sessions/{session_id}/erasures", response_model=Erasure)
async def erase_player(request: Request, runtime: Service, host: Host, body: SessionErasureRequest) -> Response:
    """Erase someone from this session alone, as `POST /v1/erasures` does. A rematch is another session."""

    def whom(seat: PlayerId, person: Person) -> bool:
        return seat == body.player_id if body.external_id is None else person.external_id == body.external_id

    return await _once(runtime, retry_of(request, host), lambda: erasure.erase(runtime, host.session.id, whom))
