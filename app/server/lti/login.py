"""The OpenID Connect login, and every check on the launch that answers it."""

import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import jwt
import msgspec
from pydantic import ValidationError

from app.contract.times import timestamp
from app.server.access.service import hash_token, is_active_key
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.outgoing import CallFailed
from app.server.lti import platform_api, platform_keys, queries, registration, tickets
from app.server.lti.claims import LTI, DeepLinkingLaunch, Envelope, PlatformModel, ResourceLaunch
from app.server.lti.errors import LaunchError
from app.server.lti.platform_keys import KeySets
from app.server.lti.tables import PlatformRow
from app.server.lti.tickets import TicketStore

PlatformModelT = TypeVar("PlatformModelT", bound=PlatformModel)
Launch = ResourceLaunch | DeepLinkingLaunch
PARAMETERS = (
    "iss",
    "login_hint",
    "target_link_uri",
    "lti_message_hint",
    "client_id",
    "lti_deployment_id",
    "lti_storage_target",
)
_ALGORITHMS = ["RS256", "RS384", "RS512"]
_LATE_SECONDS = 5
_EARLY_SECONDS = 120


class LoginRedirect(NamedTuple):
    state: str
    browser_secret: str
    auth_url: str


def usable_platform(connection: Connection, platform_id: str) -> PlatformRow:
    if (platform := queries.read_platform(connection, platform_id)) is None:
        raise LaunchError("unknown_platform", 403)
    if not is_active_key(connection, platform.owner):
        raise LaunchError("key_revoked", 403, registration=platform.id)
    return platform


def _page_of(url: str) -> str:
    """Drop a URL's scheme and query, which Moodle and Canvas may change between the login and the launch."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return url[:500]
    return (parts.netloc.lower() + parts.path.rstrip("/"))[:500]


def _read(shape: type[PlatformModelT], claims: dict[str, Any]) -> PlatformModelT:
    try:
        return shape.model_validate(claims)
    except ValidationError as error:
        fault = error.errors()[0]
        raise LaunchError("bad_claim", claim=" > ".join(map(str, fault["loc"])), cause=fault["msg"]) from None


def _check_envelope(token: Envelope, platform: PlatformRow, login: tickets.Login, now: int) -> None:
    if token.iss != platform.issuer:
        raise LaunchError("other_issuer", 403, expected=platform.issuer, found=token.iss)
    audiences = [token.aud] if isinstance(token.aud, str) else token.aud
    party = token.azp or (audiences[0] if len(audiences) == 1 else None)
    if platform.client_id not in audiences or party != platform.client_id:
        raise LaunchError("other_client", 403, expected=platform.client_id, aud=", ".join(audiences), azp=token.azp)
    seconds = now / 1000
    if (late := seconds - token.exp) > _LATE_SECONDS:
        raise LaunchError("expired", 403, seconds_late=round(late), server_time=timestamp(now))
    if (early := max(token.iat, token.nbf) - seconds) > _EARLY_SECONDS:
        raise LaunchError("expired", 403, seconds_early=round(early), server_time=timestamp(now))
    if token.nonce != login.nonce:
        raise LaunchError("launch_spent", 403, claim="nonce")


class LoginService:
    """Begins a login, and checks the launch that comes back."""

    def __init__(self, clock: Clock, database: Database, tickets: TicketStore, key_sets: KeySets) -> None:
        self._clock = clock
        self._database = database
        self._tickets = tickets
        self._key_sets = key_sets

    async def find_platform(self, given: Mapping[str, str]) -> PlatformRow:
        if missing := [name for name in PARAMETERS[:3] if not given.get(name)]:
            raise LaunchError("not_a_launch", missing=", ".join(missing))
        issuer, client_id, deployment = given["iss"], given.get("client_id") or None, given.get("lti_deployment_id")

        def find(connection: Connection) -> PlatformRow:
            found = queries.of_issuer(connection, issuer, client_id)
            if not found:
                raise LaunchError("unknown_platform", 403, iss=issuer, client_id=client_id, deployment_id=deployment)
            if len(found) > 1:  # `client_id` is optional, and hosted Canvas has one issuer for all schools
                found = [each for each in found if deployment in registration.deployments_of(each)]
            if len(found) != 1:
                raise LaunchError("ambiguous_platform", iss=issuer, deployment_id=deployment)
            return usable_platform(connection, found[0].id)

        return await self._database.read(find)

    async def begin(
        self, base: str, platform: PlatformRow, given: Mapping[str, str], storage_frame: str | None = None
    ) -> LoginRedirect:
        nonce, secret = secrets.token_hex(24), secrets.token_hex(24)
        login = tickets.Login(platform.id, nonce, hash_token(secret), _page_of(given["target_link_uri"]), storage_frame)
        state = await self._tickets.issue(login)
        url = platform_api.with_query(
            platform.auth_url,
            scope="openid",
            response_type="id_token",
            response_mode="form_post",
            prompt="none",
            client_id=platform.client_id,
            redirect_uri=registration.addresses(base)["launch"],
            state=state,
            nonce=nonce,
            **{name: given[name] for name in ("login_hint", "lti_message_hint") if name in given},
        )
        return LoginRedirect(state, secret, url)

    async def pending(self, state: str) -> tuple[tickets.Login, PlatformRow]:
        if (login := await self._tickets.read(state, tickets.Login)) is None:
            raise LaunchError("launch_spent", 403)
        return login, await self._database.read(lambda connection: usable_platform(connection, login.platform_id))

    async def complete(
        self, platform: PlatformRow, login: tickets.Login, state: str, browser_secret: str, id_token: str
    ) -> Launch:
        """Check a launch, and give its message. The state and its nonce are used up, whether or not it is good."""
        if hash_token(browser_secret) != login.browser_hash:
            raise LaunchError("other_browser", 403)
        if await self._tickets.take(state) is None:
            raise LaunchError("launch_spent", 403)
        claims = await self._signed_claims(platform, id_token)
        _check_envelope(_read(Envelope, claims), platform, login, self._clock.now())
        launch: Launch
        match claims.get(LTI + "message_type"):
            # Moodle's gradebook sends the second from a column's heading, whether or not the tool asked for it.
            case "LtiResourceLinkRequest" | "LtiSubmissionReviewRequest":
                launch = _read(ResourceLaunch, claims)
                if _page_of(launch.target_link_uri) != login.target:
                    raise LaunchError(
                        "bad_claim", claim="target_link_uri", expected=login.target, found=launch.target_link_uri
                    )
            case "LtiDeepLinkingRequest":
                launch = _read(DeepLinkingLaunch, claims)
            case other:
                raise LaunchError("bad_claim", claim="message_type", found=other)
        await self._check_deployment(platform, launch.deployment_id)
        return launch

    async def _signed_claims(self, platform: PlatformRow, id_token: str) -> dict[str, Any]:
        try:
            header = jwt.get_unverified_header(id_token)
        except jwt.PyJWTError:
            raise LaunchError("bad_claim", claim="id_token", cause="It is not a JSON Web Token.") from None
        kid, algorithm = header.get("kid"), header.get("alg")
        if algorithm not in _ALGORITHMS:
            raise LaunchError("bad_signature", 403, alg=algorithm, expected=_ALGORITHMS[0])
        if platform.jwks_url is None:
            keys = platform_keys.read_pasted(str(platform.public_key))
        else:
            try:
                keys = await self._key_sets.named(platform.jwks_url, kid, self._clock.now())
            except CallFailed as error:
                raise LaunchError("keys_unreachable", 503, jwks_url=platform.jwks_url, cause=error) from None
        for each in keys:
            try:
                payload = jwt.PyJWS().decode(id_token, each.key, _ALGORITHMS)
            except jwt.PyJWTError:
                continue
            try:
                return msgspec.json.decode(payload, type=dict[str, Any])
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                raise LaunchError("bad_claim", claim="id_token", cause="It holds no JSON object.") from None
        raise LaunchError("bad_signature", 403, registration=platform.id, kid=kid, jwks_url=platform.jwks_url)

    async def _check_deployment(self, platform: PlatformRow, deployment: str) -> None:
        """Refuse an unknown deployment. Where registration named none, the first that the platform signs is taken."""
        known = registration.deployments_of(platform)
        if deployment in known:
            return
        if known or not await self._database.write(
            lambda connection: registration.add_deployment(connection, platform.id, deployment, only_first=True)
        ):
            raise LaunchError("unknown_deployment", 403, registration=platform.id, deployment_id=deployment)
