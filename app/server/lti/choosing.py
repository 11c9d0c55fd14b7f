"""A teacher's choice: their file becomes a pack, and the choice goes back to the platform by Deep Linking."""

import secrets
from collections.abc import Mapping
from typing import Any

from app.content.importers import Imported, Kind, UnusableFile
from app.engine.errors import InvalidRequest, NotFound, TooLarge, Unavailable
from app.engine.game import AnyGame
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.lti import activities, claims, login, queries, registration, tickets
from app.server.lti.activities import Activity
from app.server.lti.choice_form import FormError
from app.server.lti.claims import DEEP_LINKING, LTI, DeepLinkingLaunch
from app.server.lti.errors import LaunchError
from app.server.lti.links import LinkService
from app.server.lti.signing import MessageSigner
from app.server.lti.tables import PlatformRow
from app.server.packs.service import PackService
from app.server.sessions.service import SessionFactory

_ITEM_TYPE = "ltiResourceLink"


def return_of(launch: DeepLinkingLaunch) -> tickets.Return:
    if claims.role_of(launch.roles) != "teacher" and launch.roles:
        raise LaunchError("teachers_only", 403)
    if _ITEM_TYPE not in (settings := launch.settings).accept_types:
        raise LaunchError("wrong_placement", accept_types=", ".join(settings.accept_types))
    return tickets.Return(
        url=settings.deep_link_return_url,
        deployment_id=launch.deployment_id,
        data=settings.data,
        takes_line_item=settings.accept_lineitem is not False,
        # Given an address, Moodle forgets which tool was asked, and guesses it from the address at each launch.
        wants_url=launch.product.product_family_code != "moodle",
    )


def content_item(base: str, back: tickets.Return, activity: Activity, activity_id: str) -> dict[str, Any]:
    item = {"type": _ITEM_TYPE, "title": activity.title, "custom": {claims.ACTIVITY_PARAMETER: activity_id}}
    if back.wants_url:
        item["url"] = registration.addresses(base)["launch"]
    column = {"scoreMaximum": activities.OUT_OF, "label": activity.title}
    return {**item, "lineItem": column} if activity.graded and back.takes_line_item else item


class ChoiceService:
    """Takes a teacher's form."""

    def __init__(
        self,
        games: Mapping[str, AnyGame],
        clock: Clock,
        database: Database,
        packs: PackService,
        factory: SessionFactory,
        signer: MessageSigner,
        links: LinkService,
    ) -> None:
        self.games = games
        self._clock = clock
        self._database = database
        self._packs = packs
        self._factory = factory
        self._signer = signer
        self._links = links

    async def import_file(
        self, owner: str, game: AnyGame, kind: Kind, language: str, title: str, data: bytes
    ) -> tuple[str, Imported]:
        """Store a file as a pack if the game can be dealt from it. Gives the pack's id, and what was read."""
        field = f"{game.id}.file"
        try:
            imported = await self._packs.read_file(data, kind, language, owner)
        except UnusableFile as error:
            raise FormError("bad_file", field, cause=error.detail) from None
        except (TooLarge, Unavailable) as error:
            raise FormError("bad_file", field, cause=error.message) from None
        found = len(getattr(imported.content, kind))
        refs = game.packs(game.options_type.model_validate({kind: "any"}))
        if found < (needed := max((ref.at_least for ref in refs if ref.id), default=0)):
            raise FormError("short_file", field, found=found, needed=needed, skipped=imported.skipped)
        pack_id, _ = await self._packs.store_imported(imported, language, title, owner)
        return pack_id, imported

    async def settle(self, owner: str, token: str, ticket: tickets.Choosing, activity: Activity) -> str:
        """Keep the choice, use the ticket up, and give the activity's id."""
        try:
            await self._factory.gather_content(self._links.plan_of(activity, owner))
        except (NotFound, InvalidRequest) as error:
            raise FormError("bad_file", f"{activity.game}.pack", cause=error.message) from None

        def keep(connection: Connection) -> str:
            if tickets.take(connection, token) is None:
                raise LaunchError("choice_spent", 403)
            activity_id = activities.keep(connection, activity, owner, self._clock.now())
            if ticket.link_id is not None:
                queries.update_link(connection, ticket.link_id, activity_id=activity_id)
            return activity_id

        return await self._database.write(keep)

    async def response(self, platform: PlatformRow, back: tickets.Return, items: list[dict[str, Any]]) -> str:
        message = {
            "iss": platform.client_id,
            "aud": platform.issuer,
            "nonce": secrets.token_hex(16),
            LTI + "message_type": "LtiDeepLinkingResponse",
            LTI + "version": claims.VERSION,
            LTI + "deployment_id": back.deployment_id,
            DEEP_LINKING + "content_items": items,
        }
        return await self._signer.sign(message if back.data is None else {**message, DEEP_LINKING + "data": back.data})

    async def platform_of(self, ticket: tickets.Choosing) -> PlatformRow:
        return await self._database.read(lambda connection: login.usable_platform(connection, ticket.platform_id))
