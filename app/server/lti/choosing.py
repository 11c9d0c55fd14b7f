"""A teacher's choice: their file becomes a pack, and the choice goes back to the platform by Deep Linking."""

import secrets
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from app.content.importers import Imported, Kind, UnusableFile
from app.contract.times import timestamp
from app.engine.errors import InvalidRequest, NotFound, TooLarge, Unavailable
from app.engine.game import AnyGame
from app.server.kit.clock import Clock
from app.server.kit.database import Connection, Database
from app.server.lessons.service import LessonFactory
from app.server.lti import activities, claims, login, queries, registration, tickets
from app.server.lti.activities import Activity
from app.server.lti.choice_form import FormError
from app.server.lti.claims import DEEP_LINKING, LTI, DeepLinkingLaunch
from app.server.lti.errors import LaunchError
from app.server.lti.links import LinkService, digest
from app.server.lti.signing import MessageSigner
from app.server.lti.tables import LinkRow, PlatformRow
from app.server.packs.service import PackService

_ITEM_TYPE = "ltiResourceLink"
_GROUPS_VARIABLES = {claims.MOODLE: "$Moodle.Person.userGroupIds", claims.CANVAS: "$Canvas.group.contextIds"}
_EARLIER_CHOICES = 100


class EarlierChoice(NamedTuple):
    """What was chosen for a course: for one of its links, or for one that nobody has opened since."""

    activity_id: str
    activity: Activity
    link: LinkRow | None = None

    @property
    def key(self) -> str:
        return self.link.id if self.link else self.activity_id

    @property
    def title(self) -> str:
        return (self.link and self.link.title) or self.activity.title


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
        wants_url=launch.product.product_family_code != claims.MOODLE,
        family=launch.product.product_family_code,
        context_id=launch.context_id,
    )


def content_item(base: str, back: tickets.Return, activity: Activity, activity_id: str) -> dict[str, Any]:
    custom = {claims.ACTIVITY_PARAMETER: activity_id}
    if activity.seat_groups and back.family in _GROUPS_VARIABLES:
        custom[claims.GROUPS_PARAMETER] = _GROUPS_VARIABLES[back.family]
    item: dict[str, Any] = {"type": _ITEM_TYPE, "title": activity.title, "custom": custom}
    if activity.closes_at is not None:  # the due date. The link stays available after it, to show the answers
        item["submission"] = {"endDateTime": timestamp(activity.closes_at)}
    if back.wants_url:
        item["url"] = registration.addresses(base)["launch"]
    column = {"scoreMaximum": activities.OUT_OF, "label": activity.title}
    return {**item, "lineItem": column} if activity.graded and back.takes_line_item else item


def _course(ticket: tickets.Choosing) -> str | None:
    back = ticket.back
    return digest(ticket.platform_id, back.deployment_id, back.context_id) if back and back.context_id else None


def _earlier_choices(connection: Connection, ticket: tickets.Choosing, owner: str) -> list[EarlierChoice]:
    if (course := _course(ticket)) is None or (back := ticket.back) is None:
        return []
    found: list[tuple[str, LinkRow | None]] = [
        (str(link.activity_id), link)
        for link in queries.links_of_context(connection, ticket.platform_id, back.context_id, _EARLIER_CHOICES)
        if link.place == digest(back.deployment_id, back.context_id, link.resource_link_id)
    ]
    found += [(each, None) for each in queries.awaited_activities(connection, course, _EARLIER_CHOICES)]
    found.sort(key=lambda each: each[0], reverse=True)
    read = partial(activities.read, connection, owner=owner)
    return [EarlierChoice(each, activity, link) for each, link in found if (activity := read(each))]


class ChoiceService:
    """Takes a teacher's form."""

    def __init__(
        self,
        games: Mapping[str, AnyGame],
        clock: Clock,
        database: Database,
        packs: PackService,
        factory: LessonFactory,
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

    async def earlier_choices(self, ticket: tickets.Choosing, owner: str) -> list[EarlierChoice]:
        """List a course's choices, newest first. A Deep Linking request does not say which link it is to change."""
        found = await self._database.read(partial(_earlier_choices, ticket=ticket, owner=owner))
        return [each for each in found if each.activity.game in self.games]

    async def as_it_stands(self, choice: EarlierChoice, owner: str) -> Activity:
        """Give a choice for the form to show, with what the host has changed in its lesson since."""
        link, activity = choice.link, choice.activity
        if link is None or link.activity_id != link.applied_activity_id:
            return activity
        classroom = await self._links.classroom(link, owner)
        return replace(await classroom.as_it_stands(activity) if classroom else activity, afresh=False)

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
            await self._factory.prepare(replace(activity, closes_at=None).as_lesson(self._clock.now(), {}), owner, None)
        except (NotFound, InvalidRequest) as error:
            field = "table_size" if error.message.reason == "pack_too_small_for_size" else "pack"
            raise FormError("bad_file", f"{activity.game}.{field}", cause=error.message) from None

        def keep(connection: Connection) -> str:
            if tickets.take(connection, token) is None:
                raise LaunchError("choice_spent", 403)
            activity_id = activities.keep(connection, activity, owner, self._clock.now(), _course(ticket))
            if ticket.link_id is not None:
                queries.update_link(connection, ticket.link_id, activity_id=activity_id, has_new_class=False)
            return activity_id

        return await self._database.write(keep)

    async def keep_as_it_is(self, link_id: str) -> None:
        """Let a link go on with what it has been playing, whatever has been chosen or whoever has left since."""

        def keep(connection: Connection) -> None:
            if (link := queries.read_link(connection, link_id, lock=True)) and link.applied_activity_id:
                queries.update_link(connection, link_id, activity_id=link.applied_activity_id, has_new_class=False)

        await self._database.write(keep)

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
