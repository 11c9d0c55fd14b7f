"""Calls to a platform's services, with the access tokens that they need."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from typing import Any, NamedTuple, TypeVar

import httpx
import msgspec
from pydantic import TypeAdapter, ValidationError

from app.server.kit.clock import Clock
from app.server.kit.outgoing import CallFailed, Outgoing, parse_url
from app.server.lti.claims import PlatformModel, one_line
from app.server.lti.signing import MessageSigner
from app.server.lti.tables import PlatformRow

T = TypeVar("T")
_MARGIN_SECONDS = 60
_MAX_PAGES = 200
_COMPLAINT_KEYS = ("message", "errorMessage", "errors", "error_description", "error", "reason")


class NotGranted(CallFailed):
    """The platform does not let Parlour use a service."""

    def __init__(self, scope: str) -> None:
        super().__init__(f"The platform does not grant the scope {scope}. Its administrator can allow that service.")


class PlatformError(CallFailed):
    def __init__(self, what: str, reply: httpx.Response) -> None:
        super().__init__(f"The platform answered {reply.status_code} when asked for {what}.", reply)
        self.status = reply.status_code


class _Granted(PlatformModel):
    access_token: str
    expires_in: float = 3600
    scope: str | None = None


class _Access(NamedTuple):
    token: str
    until: int


def parsed(reply: httpx.Response, shape: type[T], what: str) -> T:
    if not reply.is_success:
        raise PlatformError(what, reply)
    try:
        return TypeAdapter(shape).validate_json(reply.content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"])) or "body"
        raise CallFailed(f"The platform's reply with {what} cannot be read ({where}: {fault['msg']}).") from None


def complaint(reply: httpx.Response) -> str:
    """The platform's own words for a refusal, where it gives some in JSON or plain text."""
    try:
        said = reply.json()
    except (ValueError, RecursionError):
        said = "" if "<" in reply.text else reply.text
    for _ in range(4):
        if isinstance(said, list) and said:
            said = said[0]
        elif isinstance(said, dict):
            said = next(filter(None, map(said.get, _COMPLAINT_KEYS)), "")
    return (one_line(said, 200) or "") if isinstance(said, str) else ""


def with_query(url: str, **parameters: str) -> str:
    return str(parse_url(url).copy_merge_params(parameters))


def origin(url: str) -> str:
    address = parse_url(url)
    return f"{address.scheme}://{address.netloc.decode()}"


class PlatformApi:
    """Calls platforms, and keeps their access tokens for this process."""

    def __init__(self, clock: Clock, outgoing: Outgoing, signer: MessageSigner) -> None:
        self._clock = clock
        self._outgoing = outgoing
        self._signer = signer
        self._access: dict[tuple[str, str], _Access] = {}
        self._token_locks: defaultdict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)

    async def _new_access(self, platform: PlatformRow, scope: str) -> _Access:
        """Ask for an access token. It has one scope, since Canvas refuses all for one that is not allowed."""
        audience = platform.audience or platform.token_url.rstrip("/")
        assertion = await self._signer.sign({"iss": platform.client_id, "sub": platform.client_id, "aud": audience})
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": assertion,
            "scope": scope,
        }
        reply = await self._outgoing.request(
            "POST", platform.token_url, headers={"Accept": "application/json"}, data=form
        )
        if reply.status_code in (400, 401, 404, 500):  # Moodle gives an error page when it cannot fetch our keys
            if "invalid_scope" in reply.text:
                raise NotGranted(scope)
            raise CallFailed(
                f"The platform refused an access token ({reply.status_code}: {complaint(reply) or 'no reason given'}). "
                "Its administrator can check that the tool is active, and that the platform can fetch /lti/jwks.",
                reply,
            )
        granted = parsed(reply, _Granted, "an access token")
        if granted.scope is not None and scope not in granted.scope.split():
            raise NotGranted(scope)
        life = min(granted.expires_in, 3600) - _MARGIN_SECONDS
        return _Access(granted.access_token, self._clock.now() + int(1000 * max(life, 0)))

    async def _access_token(self, platform: PlatformRow, scope: str, *, but: str | None = None) -> str:
        key = (platform.id, scope)
        async with self._token_locks[key]:
            access = self._access.get(key)
            if access is None or access.token == but or access.until <= self._clock.now():
                access = self._access[key] = await self._new_access(platform, scope)
        return access.token

    async def call(
        self, platform: PlatformRow, scope: str, url: str, media_type: str, body: Any = None
    ) -> httpx.Response:
        """GET, or with a body POST. A token that the platform has forgotten is replaced, once."""

        async def send(token: str) -> httpx.Response:
            headers, outgoing = {"Authorization": f"Bearer {token}"}, self._outgoing
            if body is None:
                return await outgoing.request("GET", url, headers={**headers, "Accept": media_type})
            headers |= {"Content-Type": media_type, "Accept": f"{media_type}, application/json"}
            return await outgoing.request("POST", url, headers=headers, content=msgspec.json.encode(body))

        reply = await send(token := await self._access_token(platform, scope))
        return await send(await self._access_token(platform, scope, but=token)) if reply.status_code == 401 else reply

    async def pages(
        self, platform: PlatformRow, scope: str, url: str, media_type: str
    ) -> AsyncIterator[httpx.Response]:
        """Follows `rel="next"` as it is given, but takes the access token to no other host."""
        seen: set[str] = set()
        while len(seen) < _MAX_PAGES and url not in seen:
            seen.add(url)
            reply = await self.call(platform, scope, url, media_type)
            yield reply
            links = (link["url"] for link in reply.links.values() if "next" in link.get("rel", "").lower().split())
            if (following := next(links, None)) is None:
                return
            if following.startswith(("/", "?")):
                following = str(parse_url(url).join(following))
            if origin(following) != origin(url):
                raise CallFailed("The platform's next page is at another host.")
            url = following
        raise CallFailed("The platform's pages do not end.")
