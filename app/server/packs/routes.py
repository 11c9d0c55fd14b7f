"""The routes of packs: importing a file, the question template, packs as JSON, and their pictures."""

import asyncio
from typing import Annotated, Literal

from fastapi import Depends, Query, Request, Response
from pydantic import AfterValidator, StringConstraints

from app.content.importers import Kind, UnusableFile, check_encoding, check_roles
from app.content.languages import DEFAULT_LANGUAGE, LANGUAGES
from app.contract.common import AnyLanguage, GivenLanguage
from app.contract.imports import PackImported, PackPreview
from app.contract.packs import Media, Pack, PackCreate, PackCreated, PackPage, PackUpdate
from app.engine.errors import InvalidRequest
from app.engine.messages import Message
from app.engine.text import Title
from app.server.access.routes import Creator, Key, Token, idempotency_claim
from app.server.access.service import Idempotency
from app.server.kit.http import paging
from app.server.kit.http.downloads import SPREADSHEET_CONTENT, download_headers
from app.server.kit.http.languages import reply_translator
from app.server.kit.http.problems import problem
from app.server.kit.http.routing import json_router, reply
from app.server.kit.http.services import get_service, provided
from app.server.kit.http.uploads import BYTES, FILE_BODY, Upload, read_upload
from app.server.packs.service import MediaService, PackService
from app.server.packs.tables import PackRow
from app.settings import Settings

router = json_router("Packs")
Packs = Annotated[PackService, provided(PackService)]
Pictures = Annotated[MediaService, provided(MediaService)]


def _with_known_roles(columns: str) -> str:
    return ",".join(check_roles(columns))


_Language = Annotated[GivenLanguage, Query(description="The language of the file.")]
_Encoding = Annotated[
    Annotated[str, StringConstraints(max_length=40), AfterValidator(check_encoding)] | None,
    Query(description="A text file's encoding, such as `windows-1252`, where it is detected wrongly."),
]
_Columns = Annotated[
    Annotated[str, StringConstraints(max_length=1000), AfterValidator(_with_known_roles)] | None,
    Query(
        description="The role of each column of a table of questions, from the left, as a reply's `columns` has them.",
        examples=["skip,question,option,option,option,option,answer"],
    ),
]


@router.post(
    "/packs/import",
    response_model=PackImported,
    status_code=201,
    responses={200: {"model": PackPreview, "description": "With `dry_run`: what would be stored."}},
    openapi_extra={"requestBody": FILE_BODY},
)
async def import_pack(
    request: Request,
    packs: Packs,
    owner: Creator,
    kind: Annotated[Kind, Query(description="What the file holds.")] = "questions",
    language: Annotated[
        AnyLanguage, Query(description="The language of the file: for questions any, such as `fr` or `pt-BR`.")
    ] = DEFAULT_LANGUAGE,
    title: Annotated[Title | None, Query(description="By default the name of the form's file.")] = None,
    dry_run: Annotated[
        bool, Query(description="Give a preview, and store no pack. Its pictures are kept for a day.")
    ] = False,
    encoding: _Encoding = None,
    columns: _Columns = None,
) -> Response:
    """Make a pack from a file, whose format is recognised by its content.

    Send the file as the body, or as the field `file` of a form. Where nothing in it can be used, the 422 has the
    cause in `detail`, and `skipped` and `columns` as a pack does.
    """
    if kind != "questions" and language not in LANGUAGES:  # the judge must know it
        raise InvalidRequest("must be one of {choices}", field="language", reason="not_one_of", choices=list(LANGUAGES))
    upload = await read_upload(request, get_service(request, Settings).max_upload_bytes)
    translator = reply_translator(request)
    claim = idempotency_claim(
        request, owner, holds_tokens=not dry_run, body=await asyncio.to_thread(upload.fingerprint)
    )
    if earlier := await get_service(request, Idempotency).earlier_reply(claim):
        return reply(earlier, 201)
    try:
        imported = await packs.read_file(upload.data, kind, language.partition("-")[0], owner, encoding, columns)
    except UnusableFile as error:
        skipped = await packs.report_skipped(error, owner, translator)
        return problem(
            request.scope,
            InvalidRequest.status,
            InvalidRequest.code,
            Message.of(error.detail, InvalidRequest.code),
            skipped=skipped,
            columns=[each.model_dump() for each in error.columns],
        )
    title = title or upload.name or "Untitled"
    if dry_run:
        return reply(await packs.preview(imported, language, title, owner, translator))
    _, created = await packs.store_imported(imported, language, title, owner, claim, translator)
    return reply(created, 201)


@router.get(
    "/packs/template",
    response_class=Response,
    responses={200: {"description": "The file to fill in.", "content": SPREADSHEET_CONTENT}},
)
async def get_pack_template(
    packs: Packs,
    language: _Language = DEFAULT_LANGUAGE,
    format: Annotated[Literal["csv", "xlsx"], Query(description="The kind of file.")] = "csv",
) -> Response:
    """A form to fill with questions and import."""
    return Response(await packs.template(language, format), headers=download_headers(f"questions-{language}", format))


async def _own_pack(pack_id: str, packs: Packs, token: Token) -> PackRow:
    return await packs.owned(pack_id, token)


OwnPack = Annotated[PackRow, Depends(_own_pack)]


@router.post("/packs", response_model=PackCreated, status_code=201)
async def create_pack(request: Request, packs: Packs, owner: Creator, body: PackCreate) -> Response:
    """Store words, questions or objects of your own, to name in a session's options."""
    claim = idempotency_claim(request, owner, holds_tokens=True)
    return reply(await packs.create(body, len(await request.body()), owner, claim), 201)


@router.get("/packs")
async def list_packs(
    packs: Packs, key: Key, after: paging.After = "", limit: paging.Limit = paging.DEFAULT_LIMIT
) -> PackPage:
    """The key's own packs."""
    return await packs.page(key, after, limit)


@router.get("/packs/{pack_id}", response_model=Pack)
async def get_pack(packs: Packs, pack: OwnPack) -> Response:
    """A pack with its content, right answers included."""
    return reply(await packs.read(pack))


@router.put("/packs/{pack_id}", response_model=Pack)
async def update_pack(request: Request, packs: Packs, pack: OwnPack, body: PackUpdate) -> Response:
    """Replace a pack's content. Send the `version` that was read: a stale one gets 409 `version_conflict`.

    Sessions that were opened before keep what they were dealt.
    """
    return reply(await packs.update(pack, body, idempotency_claim(request, pack.id)))


@router.delete("/packs/{pack_id}", status_code=204)
async def delete_pack(packs: Packs, pack: OwnPack) -> None:
    """Delete a pack. The sessions that were dealt from it play on unchanged."""
    await packs.delete(pack)


_PICTURE_CONTENT = {f"image/{format}": {"schema": BYTES} for format in ("png", "jpeg", "webp")}
_PICTURE_HEADERS = {
    "Cache-Control": "public, max-age=86400, immutable",
    "Content-Security-Policy": "default-src 'none'",
}


@router.post("/media", response_model=Media, status_code=201, openapi_extra={"requestBody": FILE_BODY})
async def upload_media(request: Request, media: Pictures, owner: Creator) -> Response:
    """Store a PNG, JPEG, GIF or WebP, for the `image` of a question or an object.

    Send it as the body, or as the field `file` of a form. It is written again without its metadata, at 1600 pixels
    a side or fewer.
    """
    file = (await read_upload(request, get_service(request, Settings).max_upload_bytes)).data
    claim = idempotency_claim(request, owner, body=await asyncio.to_thread(Upload(file).fingerprint))
    return reply(await media.upload(file, owner, claim), 201)


@router.get(
    "/media/{media_id}",
    response_class=Response,
    responses={200: {"description": "The picture.", "content": _PICTURE_CONTENT}},
)
async def get_media(media: Pictures, media_id: str) -> Response:
    """A stored picture. It needs no token, so that `<img>` can load it."""
    file = await media.read(media_id)
    return Response(file.data, headers=_PICTURE_HEADERS, media_type=file.media_type)
