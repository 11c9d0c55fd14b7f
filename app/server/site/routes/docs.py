"""The OpenAPI document, and a page to try it in that loads nothing from another host."""

import asyncio
from importlib.resources import files
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, JSONResponse

from app.engine.errors import NotFound
from app.server.kit.http.addresses import base_url

router = APIRouter(include_in_schema=False)
_ASSETS = ("swagger-ui-bundle.js", "swagger-ui.css", "favicon-32x32.png")


@router.get("/openapi.json")
async def get_openapi(request: Request) -> Response:
    document = await asyncio.to_thread(request.app.openapi)
    if urlsplit(base_url(request)).path:  # under a sub-path, calls must go beside the document and not to the root
        document = {**document, "servers": [{"url": "."}]}
    return JSONResponse(document)


@router.get("/docs")
async def get_docs() -> Response:
    script, style, icon = (f"docs/{name}" for name in _ASSETS)
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Parlour API",
        swagger_js_url=script,
        swagger_css_url=style,
        swagger_favicon_url=icon,
        swagger_ui_parameters={"validatorUrl": None},
    )


@router.get("/docs/{name}")
async def get_docs_asset(name: str) -> Response:
    if name not in _ASSETS:
        raise NotFound("There is no such file.", reason="no_such_docs_file")
    return FileResponse(str(files("fastapi_swagger.resources") / name), headers={"Cache-Control": "max-age=86400"})
