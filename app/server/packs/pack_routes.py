"""Packs of words, questions and objects."""

from functools import partial
from typing import Annotated

from fastapi import Depends, Request, Response

from app.content.packs import Objects, Questions, Words
from app.contract.packs import Pack, PackCreate, PackCreated, PackPage
from app.engine.errors import NotFound
from app.server.access import routes as auth
from app.server.access import tokens
from app.server.access.retries import retry_of
from app.server.access.routes import Creator, Key, Service, Token
from app.server.kit.http import paging
from app.server.kit.http.bodies import json_router, reply, to_json
from app.server.packs import queries as contents
from app.server.packs.service import NewPack, items_of, store_pack, summary, with_items
from app.server.sessions.tables import PackRow

router = json_router("Packs")


async def _own_pack(pack_id: str, runtime: Service, token: Token) -> PackRow:
    token = auth.required(token)
    key, token_hash = await auth.key_id(runtime, token), tokens.hash_token(token)
    pack = await runtime.database.read(lambda connection: contents.read_pack(connection, pack_id))
    if pack is not None and (pack.owner == key if key else pack.token_hash == token_hash):
        return pack
    if pack is not None and key is None:
        await auth.require_alive(runtime, token_hash)
    raise NotFound("There is no such pack.")


OwnPack = Annotated[PackRow, Depends(_own_pack)]


@router.post("/packs", response_model=PackCreated, status_code=201)
async def create_pack(request: Request, runtime: Service, owner: Creator, body: PackCreate) -> Response:
    """Store words, questions or objects of your own, to name in a session's options."""
    given, now = body.root, runtime.clock.now()
    plain = next(kind for kind in (Words, Questions, Objects) if isinstance(given, kind))
    content = plain.model_construct(**items_of(given))

    prepare = partial(NewPack, content, language=given.language, title=given.title, owner=owner, now=now)
    pack = await runtime.budget.run(owner, prepare, size=len(await request.body()))
    # A retry brings the items again, so its receipt need not hold a second copy of them.
    created = to_json(PackCreated(**dict(summary(pack.row)), pack_token=pack.token))
    created = await store_pack(runtime, pack, retry_of(request, owner, holds_tokens=True), created)
    return reply(with_items(created, pack.snapshot), 201)


@router.get("/packs")
async def list_packs(
    runtime: Service, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> PackPage:
    """The key's own packs."""
    found = await runtime.database.read(lambda connection: contents.packs_of_owner(connection, key, after, limit + 1))
    packs, following = paging.cut(found, limit, lambda pack: pack.id)
    return PackPage(items=[summary(pack) for pack in packs], next=following)


@router.get("/packs/{pack_id}", response_model=Pack)
async def get_pack(runtime: Service, pack: OwnPack) -> Response:
    """A pack with its content, right answers included."""
    snapshot = await runtime.content_cache.load(pack.content_hash, pack.owner)
    return reply(with_items(to_json(summary(pack)), snapshot))


@router.delete("/packs/{pack_id}", status_code=204)
async def delete_pack(runtime: Service, pack: OwnPack) -> None:
    """Delete a pack. The sessions that were dealt from it play on unchanged."""
    await runtime.database.write(lambda connection: contents.delete_pack(connection, pack))
