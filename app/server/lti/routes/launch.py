"""The login and the launch. A launch counts only in the browser that began it.

That browser is known by a partitioned cookie. Where a frame gets none, it is known by the platform's storage, and
failing that the user is offered a new window.
"""

from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Request, Response

from app.server.kit.http.addresses import base_url
from app.server.kit.http.services import get_service, provided
from app.server.lti import links, login, platform_api, tickets
from app.server.lti.arrival import ArrivalService
from app.server.lti.claims import DeepLinkingLaunch, ResourceLaunch, role_of
from app.server.lti.classroom import Entrant
from app.server.lti.errors import LaunchError
from app.server.lti.links import LinkService
from app.server.lti.login import LoginService
from app.server.lti.routes.choice import offer_choice, offer_deep_link
from app.server.lti.routes.pages import page, page_router, read_form, redirect, speak
from app.server.lti.tables import PlatformRow
from app.server.sessions.service import play_url

router = page_router()
Logins = Annotated[LoginService, provided(LoginService)]
_PROBE = "probe"
_PROBED = "probed"
_TOLD_TO_PUPILS = {"date_passed": "closed", "deleted": "not_open", "class_changed": "not_open"}


def _key(name: str) -> str:
    """Name a login's cookie. Each has its own, so that two links on a page do not overwrite each other's."""
    return f"parlour_{name[:24]}"


def _set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    """Set a partitioned cookie, and without https a plain one too, which serves outside frames."""
    rest = f"{_key(name)}={value}; Max-Age={seconds}; Path=/; HttpOnly"
    response.headers.append("Set-Cookie", f"__Host-{rest}; Secure; SameSite=None; Partitioned")
    if base_url(request).startswith("http:"):
        response.headers.append("Set-Cookie", rest)


def _cookie(request: Request, name: str) -> str | None:
    plain = request.cookies.get(_key(name)) if base_url(request).startswith("http:") else None
    return request.cookies.get(f"__Host-{_key(name)}") or plain


def _may_be_framed(request: Request) -> bool:
    """Say whether the page may be in a frame. Older browsers, and all of them without https, do not tell."""
    if (destination := request.headers.get("sec-fetch-dest")) is None:
        return "text/html" in request.headers.get("accept", "")
    return destination != "document"


@router.api_route("/login", methods=["GET", "POST"])
async def begin_login(request: Request, logins: Logins) -> Response:
    """Begin a login. A platform answers each once, so a frame first learns whether it keeps cookies."""
    values, base = (await read_form(request)).values, base_url(request)
    given = {name: values[name] for name in login.PARAMETERS if name in values}
    platform = await logins.find_platform(given)
    if not _may_be_framed(request) or _cookie(request, _PROBE):
        begun = await logins.begin(base, platform, given)
        response = redirect(begun.auth_url, 302)
        _set_cookie(request, response, begun.state, begun.browser_secret, tickets.Login.seconds)
        return response
    again = f"{base}/lti/login?{urlencode(given)}"
    if _PROBED not in values:
        response = redirect(f"{again}&{_PROBED}=1")
        _set_cookie(request, response, _PROBE, "1", 60)
        return response
    if not (frame := given.get("lti_storage_target", "")[:200]):
        return page(request, "no_cookie", posts_away=True, again=again, begun=None)
    begun = await logins.begin(base, platform, given, frame)
    storage = _storage(platform, frame, begun.state)
    return page(request, "no_cookie", posts_away=True, again=again, begun=begun, **storage)


def _storage(platform: PlatformRow, frame: str, state: str) -> dict[str, Any]:
    return {"frame": frame, "origin": platform_api.origin(platform.auth_url), "key": _key(state)}


@router.api_route("/launch", methods=["GET", "POST"])
async def launch(request: Request, logins: Logins) -> Response:
    given = (await read_form(request)).values if request.method == "POST" else {}
    state, id_token = _answer(given)
    pending, platform = await logins.pending(state)
    if pending.storage_frame is None:
        if (secret := _cookie(request, state)) is None:
            raise LaunchError("other_browser", 403)
    elif "browser_secret" not in given:
        storage = _storage(platform, pending.storage_frame, state)
        return page(request, "from_storage", state=state, id_token=id_token, **storage)
    else:  # only our own page's word counts: another site could post a secret of its own getting
        ours = request.headers.get("origin") == platform_api.origin(base_url(request))
        secret = given["browser_secret"] if ours else ""
    message = await logins.complete(platform, pending, state, secret, id_token)
    language = speak(request, message.presentation.locale, message.locale)
    if isinstance(message, DeepLinkingLaunch):
        response = await offer_deep_link(request, platform, message, language)
    else:
        response = await _enter(request, platform, message, language)
    _set_cookie(request, response, state, "", 0)
    return response


def _answer(given: Mapping[str, str]) -> tuple[str, str]:
    if given.get("error"):
        raise LaunchError("platform_refused", error=given["error"], error_description=given.get("error_description"))
    if given.get("oauth_consumer_key"):
        raise LaunchError("not_a_launch", cause="This is an LTI 1.1 launch. Set the tool's version to LTI 1.3.")
    if missing := [name for name in ("state", "id_token") if not given.get(name)]:
        raise LaunchError("not_a_launch", missing=", ".join(missing))
    return given["state"], given["id_token"]


async def _enter(request: Request, platform: PlatformRow, message: ResourceLaunch, language: str) -> Response:
    arrivals, role = get_service(request, ArrivalService), role_of(message.roles)
    link = await get_service(request, LinkService).note_launch(platform, message)
    try:
        if role == "teacher":
            token = await arrivals.as_teacher(platform, link.id, message.sub)
        else:
            token = await arrivals.as_member(
                platform, link.id, Entrant(message.sub, message.shown_name, role, message.group)
            )
    except links.NeedsChoice as why:
        if role != "teacher":
            raise LaunchError(_TOLD_TO_PUPILS.get(why.reason, "not_ready"), 409) from None
        ticket = tickets.Choosing(platform.id, language, link_id=link.id)
        return await offer_choice(request, ticket, message.resource_link.title, why)
    return redirect(play_url(base_url(request), token))
