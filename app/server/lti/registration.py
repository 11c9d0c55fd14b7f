"""Registering a platform: by hand, or by Dynamic Registration through a one-time link."""

import json
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from app.contract.sessions import ExternalId
from app.server.access.service import is_active_key
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.kit.ids import new_id
from app.server.kit.outgoing import CallFailed, Outgoing, TargetRefused, parse_url
from app.server.lti import claims, platform_api, platform_keys, queries, tickets
from app.server.lti.claims import PlatformModel, Url
from app.server.lti.errors import LaunchError
from app.server.lti.tables import PlatformRow
from app.server.lti.tickets import TicketStore
from app.settings import Settings

NAME = "Parlour"
DESCRIPTION = "Table games and quizzes for a class, with grades sent back."
SCOPES = (claims.SCORE_SCOPE, claims.LINE_ITEM_SCOPE, claims.LINE_ITEM_READ_SCOPE, claims.ROSTER_SCOPE)
_CANVAS_SCOPES = (*SCOPES, claims.RESULT_SCOPE)  # its results tell a teacher's grade from ours
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
_CANVAS_PLACEMENTS = ("assignment_selection", "link_selection")


class Details(PlatformModel):
    """What Parlour must know of a platform."""

    issuer: ExternalId
    client_id: ExternalId
    deployments: list[ExternalId]
    auth_url: Url
    token_url: Url
    audience: ExternalId | None = None
    jwks_url: Url | None = None
    public_key: str | None = None


class _Configuration(PlatformModel):
    issuer: Annotated[Url, StringConstraints(max_length=255)]
    authorization_endpoint: Url
    registration_endpoint: Url
    token_endpoint: Url
    jwks_uri: Url
    authorization_server: ExternalId | None = None
    scopes_supported: list[str] = list(SCOPES)
    product: claims.Product = Field(claims.Product(), alias=_PLATFORM)


class _Deployed(PlatformModel):
    deployment_id: ExternalId | None = None


class _Registered(_Deployed):
    client_id: ExternalId
    tool: _Deployed = Field(_Deployed(), alias=_TOOL)


def deployments_of(platform: PlatformRow) -> list[str]:
    listed: list[str] = json.loads(platform.deployments)
    return listed


def add_deployment(connection: Connection, platform_id: str, deployment: str, *, only_first: bool = False) -> bool:
    """Add a deployment, and say whether the platform has that deployment now."""
    if (platform := queries.read_platform(connection, platform_id, lock=True)) is None:
        return False
    known = deployments_of(platform)
    if deployment not in known and not (only_first and known):
        known.append(deployment)
        queries.update_platform(connection, platform_id, deployments=json.dumps(known))
    return deployment in known


def require_https(urls: list[str | None], allow_private: bool) -> None:
    for url in filter(None, urls):
        if parse_url(url).scheme != "https" and not allow_private:
            raise ValueError(f"{url} is not https. PARLOUR_ALLOW_PRIVATE_TARGETS=true allows that, for a trial.")


def register(connection: Connection, owner: str, details: Details, now: int) -> str:
    """Store a platform, or replace its details and keep its links. Raises ValueError with a sentence."""
    if (details.jwks_url is None) == (details.public_key is None):
        raise ValueError("Give the platform's key set URL or its public key, and not both.")
    if details.public_key is not None:
        try:
            platform_keys.read_pasted(details.public_key)
        except ValueError as error:
            raise ValueError(f"The public key {error}.") from None
    values = {**details.model_dump(), "deployments": json.dumps(details.deployments), "owner": owner}
    for known in queries.of_issuer(connection, details.issuer, details.client_id):
        if known.owner != owner and is_active_key(connection, known.owner):
            raise ValueError(f"That issuer and client id are registered for another API key, as {known.id}.")
        queries.update_platform(connection, known.id, **values)
        return known.id
    platform = PlatformRow(id=new_id("lms", now), created_at=now, **values)
    queries.insert_platform(connection, platform)
    return platform.id


def addresses(base: str) -> dict[str, str]:
    return {name: f"{base}/lti/{name}" for name in ("login", "launch", "jwks")}


def canvas_configuration(base: str) -> dict[str, Any]:
    """What Canvas takes for a developer key that is made by hand."""
    ours = addresses(base)
    placements = [
        {"placement": each, "message_type": "LtiDeepLinkingRequest", "target_link_uri": ours["launch"], "text": NAME}
        for each in _CANVAS_PLACEMENTS
    ]
    settings = {"selection_width": 800, "selection_height": 700, "placements": placements}
    extension = {"platform": "canvas.instructure.com", "domain": _domain(base), "privacy_level": "name_only"}
    return {
        "title": NAME,
        "description": DESCRIPTION,
        "oidc_initiation_url": ours["login"],
        "target_link_uri": ours["launch"],
        "public_jwk_url": ours["jwks"],
        "scopes": _CANVAS_SCOPES,
        "extensions": [{**extension, "settings": settings}],
    }


def _domain(base: str) -> str:
    """Give our host with its port: Moodle refuses a domain that differs from the launch address's."""
    return parse_url(base).netloc.decode()


def _request(base: str, platform: _Configuration) -> dict[str, Any]:
    ours = addresses(base)
    choosing: dict[str, Any] = {"type": "LtiDeepLinkingRequest", "target_link_uri": ours["launch"], "label": NAME}
    tool = {
        "domain": _domain(base),
        "target_link_uri": ours["launch"],
        "description": DESCRIPTION,
        "claims": ["iss", "sub", "name", "given_name", "family_name"],
        "messages": [choosing],
    }
    if is_canvas := platform.product.product_family_code == claims.CANVAS:
        choosing["placements"] = _CANVAS_PLACEMENTS
        tool["https://canvas.instructure.com/lti/privacy_level"] = "name_only"
    scopes = _CANVAS_SCOPES if is_canvas else SCOPES
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["client_credentials", "implicit"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": NAME,
        "initiate_login_uri": ours["login"],
        "redirect_uris": [ours["launch"]],
        "jwks_uri": ours["jwks"],
        "scope": " ".join(scope for scope in scopes if scope in platform.scopes_supported),
        _TOOL: tool,
    }


class Registrar:
    """Carries out Dynamic Registration."""

    def __init__(
        self, settings: Settings, clock: Clock, database: Database, outgoing: Outgoing, tickets: TicketStore
    ) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self._outgoing = outgoing
        self._tickets = tickets

    async def _ask(self, base: str, configuration_url: str, platform_token: str | None) -> Details:
        outgoing, allow_private = self._outgoing, self._settings.allow_private_targets
        headers = {
            "Accept": "application/json",
            **({"Authorization": f"Bearer {platform_token}"} if platform_token else {}),
        }
        await outgoing.check(configuration_url)
        require_https([platform_api.origin(configuration_url)], allow_private)
        reply = await outgoing.request("GET", configuration_url, headers=headers)
        platform = platform_api.parsed(reply, _Configuration, "its OpenID configuration")
        if platform_api.origin(platform.issuer) != platform_api.origin(configuration_url):
            raise TargetRefused(f"The configuration is not at the host of the issuer that it names, {platform.issuer}.")
        urls = [
            platform.authorization_endpoint,
            platform.token_endpoint,
            platform.jwks_uri,
            platform.registration_endpoint,
        ]
        require_https([*urls], allow_private)
        reply = await outgoing.request("POST", urls[-1], headers=headers, json=_request(base, platform))
        if reply.is_client_error:
            raise CallFailed(
                f"The platform refused the registration ({reply.status_code}). {platform_api.complaint(reply)}"
            )
        registered = platform_api.parsed(reply, _Registered, "the registration")
        deployment = registered.tool.deployment_id or registered.deployment_id
        return Details(
            issuer=platform.issuer,
            client_id=registered.client_id,
            deployments=[deployment] if deployment else [],
            auth_url=platform.authorization_endpoint,
            token_url=platform.token_endpoint,
            # Canvas names a bare host here, while every version of it takes the token URL.
            audience=None if platform.product.product_family_code == claims.CANVAS else platform.authorization_server,
            jwks_url=platform.jwks_uri,
        )

    async def register_dynamically(
        self, base: str, token: str, configuration_url: str | None, platform_token: str | None
    ) -> Details:
        """Register the platform that follows an invitation. Only a registration that succeeds uses it up."""
        invitation = await self._tickets.read(token, tickets.Invitation)
        if invitation is None:
            raise LaunchError("invitation_spent", 403)
        if not await self._database.read(lambda connection: is_active_key(connection, invitation.owner)):
            raise LaunchError("key_revoked", 403)
        if not configuration_url:
            raise LaunchError("paste_invitation")
        if (taken := await self._tickets.take(token)) is None:
            raise LaunchError("invitation_spent", 403)
        try:
            details = await self._ask(base, configuration_url, platform_token)
            await self._database.write(
                lambda connection: register(connection, invitation.owner, details, self._clock.now())
            )
        except BaseException as error:
            await self._database.write(lambda connection: queries.insert_ticket(connection, taken))
            if isinstance(error, CallFailed | ValueError):
                raise LaunchError("registration_failed", cause=error) from None
            raise
        return details
