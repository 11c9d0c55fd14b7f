"""Importing files as packs, and the question template."""

import asyncio
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response

from app.content.importers import FileTooLarge, Kind, UnusableFile, read_file
from app.content.languages import DEFAULT_LANGUAGE
from app.content.template import question_template
from app.contract.common import GivenLanguage
from app.contract.imports import PackImported, PackPreview
from app.engine.errors import InvalidRequest, TooLarge
from app.engine.text import Title
from app.server.access.idempotency import earlier_reply
from app.server.access.retries import retry_of
from app.server.access.routes import Creator, Service
from app.server.kit.http.bodies import json_router, read_body, reply, to_json
from app.server.kit.http.downloads import SPREADSHEET_CONTENT, download_headers
from app.server.kit.http.problems import problem
from app.server.kit.http.uploads import FIELD, read_upload
from app.server.kit.processes import in_another_process
from app.server.packs.service import NewPack, items_of, store_pack, summary

router = json_router("Packs")

_Language = Annotated[GivenLanguage, Query(description="The language of the file.")]
_BYTES = {"type": "string", "format": "binary"}
_FILE_BODY = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _BYTES},
        "multipart/form-data": {
            "schema": {
                "type": "object",
                "required": [FIELD],
                "properties": {FIELD: _BYTES},
                "additionalProperties": False,
            }
        },
    },
}


@router.post(
    "/packs/import",
    response_model=PackImported,
    status_code=201,
    responses={200: {"model": PackPreview, "description": "With `dry_run`: what would be stored."}},
    openapi_extra={"requestBody": _FILE_BODY},
)
async def import_pack(
    request: Request,
    runtime: Service,
    owner: Creator,
    kind: Annotated[Kind, Query(description="What the file holds.")] = "questions",
    language: _Language = DEFAULT_LANGUAGE,
    title: Annotated[Title | None, Query(description="By default the name of the form's file.")] = None,
    dry_run: Annotated[bool, Query(description="Give a preview, and store nothing.")] = False,
) -> Response:
    """Make a pack from a file, whose format is recognised by its content.

    Send the file as the body, or as the field `file` of a form. Where nothing in it can be used, the 422 has the
    cause in `detail`, and `skipped` as a pack does.
    """
    body = await read_body(request, runtime.settings.max_upload_bytes)
    upload = await asyncio.to_thread(read_upload, body, request.headers.get("content-type", ""))
    claim = retry_of(request, owner, holds_tokens=not dry_run, body=await asyncio.to_thread(upload.fingerprint))
    if earlier := await earlier_reply(runtime.database, claim):
        return reply(earlier, 201)
    try:
        imported = await in_another_process(runtime, partial(read_file, upload.data, kind=kind, language=language))
    except FileTooLarge as error:
        raise TooLarge(error.detail) from None
    except UnusableFile as error:
        skipped = [dict(each) for each in error.skipped]
        return problem(InvalidRequest.status, InvalidRequest.code, error.detail, skipped=skipped)

    name, items, now = title or upload.name or "Untitled", items_of(imported.content), runtime.clock.now()
    found: dict[str, Any] = {**items, **{field: value for field, value in imported if field != "content"}}
    if dry_run:
        preview = PackPreview.model_construct(kind=kind, language=language, title=name, size=len(items[kind]), **found)
        return reply(await runtime.budget.run(owner, partial(to_json, preview)))

    def prepare() -> tuple[NewPack, bytes]:
        pack = NewPack(imported.content, language=language, title=name, owner=owner, now=now)
        return pack, to_json(PackImported.model_construct(**dict(summary(pack.row)), **found, pack_token=pack.token))

    pack, answer = await runtime.budget.run(owner, prepare)
    return reply(await store_pack(runtime, pack, claim, answer), 201)


@router.get(
    "/packs/template",
    response_class=Response,
    responses={200: {"description": "The file to fill in.", "content": SPREADSHEET_CONTENT}},
)
async def get_pack_template(
    language: _Language = DEFAULT_LANGUAGE,
    format: Annotated[Literal["csv", "xlsx"], Query(description="The kind of file.")] = "csv",
) -> Response:
    """A form to fill with questions and import."""
    form = await asyncio.to_thread(question_template, language, format)
    return Response(form, headers=download_headers(f"questions-{language}", format))
