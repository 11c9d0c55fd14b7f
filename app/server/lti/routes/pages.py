"""What the LTI routes that face a browser share: reading forms, and answering with pages, errors too."""

import logging
import shlex
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from app.content.languages import accepted_language
from app.engine.errors import InvalidRequest, Refusal, TooLarge
from app.server.kit.http.bodies import read_body, reread
from app.server.lti import rendering
from app.server.lti.errors import LaunchError

log = logging.getLogger("parlour.lti")
FORM_BYTES = 128 * 1024
# With `no-referrer`, a form's Origin header would be null.
_HEADERS = {"Referrer-Policy": "strict-origin"}


class File(NamedTuple):
    name: str
    data: bytes


class Form(NamedTuple):
    values: dict[str, str]
    files: dict[str, File]


async def read_form(request: Request, limit: int = FORM_BYTES) -> Form:
    """The query of a GET, or the body of a POST."""
    if request.method == "GET":
        return Form(dict(request.query_params), {})
    await read_body(request, limit)
    form = Form({}, {})
    try:
        async with reread(request).form(max_files=20, max_fields=500) as given:
            for name, value in given.multi_items():
                if isinstance(value, str):
                    form.values[name] = value
                elif value.filename:
                    form.files[name] = File(value.filename, await value.read())
        if any(b"\0" in value.encode() for value in form.values.values()):
            raise ValueError
    except (HTTPException, ValueError):
        raise InvalidRequest("The form cannot be read.", reason="form_unreadable") from None
    return form


def speak(request: Request, *wishes: str | None) -> str:
    """Settle the language of this request's page: the platform's wish where there is one, or the browser's."""
    wanted = (*wishes, getattr(request.state, "language", None), request.headers.get("accept-language"))
    language = accepted_language(",".join(filter(None, wanted)))  # it also reads a locale such as `es_mx`
    request.state.language = language
    return language


def page(request: Request, name: str, status: int = 200, *, posts_away: bool = False, **values: Any) -> Response:
    headers = {**_HEADERS, "Content-Security-Policy": rendering.policy(posts_away=posts_away)}
    return HTMLResponse(rendering.render(name, speak(request), **values), status, headers)


def redirect(url: str, status: int = 303) -> Response:
    return RedirectResponse(url, status, _HEADERS)


def refusal_page(request: Request, error: LaunchError) -> Response:
    log.info("an LTI request was refused: %s", error.reason)
    command = None
    if error.reason == "unknown_deployment":
        command = shlex.join(["parlour", "lti", "add-deployment", *error.facts.values()])
    return page(request, "refused", error.status, reason=error.reason, facts=error.facts, command=command)


def _as_launch_error(refusal: Refusal) -> LaunchError:
    if isinstance(refusal, TooLarge):
        return LaunchError("too_large", refusal.status, cause=refusal.detail)
    reason = "not_a_launch" if isinstance(refusal, InvalidRequest) else "trouble"
    return LaunchError(reason, refusal.status, cause=refusal.detail)


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_with_pages(request: Request) -> Response:
            try:
                return await handle(request)
            except LaunchError as error:
                return refusal_page(request, error)
            except Refusal as refusal:
                return refusal_page(request, _as_launch_error(refusal))

        return handle_with_pages


def page_router() -> APIRouter:
    return APIRouter(prefix="/lti", route_class=_PageRoute, include_in_schema=False)
