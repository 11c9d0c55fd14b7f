"""A teacher's choice: their file becomes a pack, and the choice goes back to the platform by Deep Linking."""

import secrets
from functools import partial
from typing import Any

from sqlalchemy import Connection

from app.content.importers import FileTooLarge, Imported, Kind, UnusableFile, read_file
from app.engine.errors import InvalidRequest, NotFound, TooLarge, Unavailable
from app.engine.game import AnyGame
from app.server.kit.processes import in_another_process
from app.server.lti import activities, claims, links, registration, signing, tickets
from app.server.lti.activities import Activity
from app.server.lti.choice_form import FormError
from app.server.lti.claims import DEEP_LINKING, LTI, DeepLinkingLaunch
from app.server.lti.errors import LaunchError
from app.server.lti.queries import links as lti_links
from app.server.lti.tables import PlatformRow
from app.server.packs.service import NewPack, store_pack
from app.server.runtime import Runtime
from app.server.sessions import hosting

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


async def import_file(
    runtime: Runtime, owner: str, game: AnyGame, kind: Kind, language: str, title: str, data: bytes
) -> tuple[str, Imported]:
    """The new pack's id, and what was read. A file that the game cannot be dealt from is not stored."""
    field = f"{game.id}.file"
    try:
        imported = await in_another_process(runtime, partial(read_file, data, kind=kind, language=language))
    except (UnusableFile, FileTooLarge, TooLarge, Unavailable) as error:
        raise FormError("bad_file", field, cause=error.detail) from None
    found = len(getattr(imported.content, kind))
    refs = game.packs(game.options_type.model_validate({kind: "any"}))
    if found < (needed := max((ref.at_least for ref in refs if ref.id), default=0)):
        raise FormError("short_file", field, found=found, needed=needed, skipped=imported.skipped)
    prepare = partial(NewPack, imported.content, language=language, title=title, owner=owner, now=runtime.clock.now())
    pack = await runtime.budget.run(owner, prepare)
    await store_pack(runtime, pack, None, b"")
    return pack.row.id, imported


async def settle(runtime: Runtime, owner: str, token: str, ticket: tickets.Choosing, activity: Activity) -> str:
    """Keep the choice, use the ticket up, and give the activity's id."""
    try:
        await hosting.gather_content(runtime, links.plan_of(runtime, activity, owner, {}))
    except (NotFound, InvalidRequest) as error:
        raise FormError("bad_file", f"{activity.game}.pack", cause=error.detail) from None

    def keep(connection: Connection) -> str:
        if tickets.take(connection, token) is None:
            raise LaunchError("choice_spent", 403)
        activity_id = activities.keep(connection, activity, owner, runtime.clock.now())
        if ticket.link_id is not None:
            lti_links.update_link(connection, ticket.link_id, activity_id=activity_id)
        return activity_id

    return await runtime.database.write(keep)


def content_item(base: str, back: tickets.Return, activity: Activity, activity_id: str) -> dict[str, Any]:
    item = {"type": _ITEM_TYPE, "title": activity.title, "custom": {claims.ACTIVITY_PARAMETER: activity_id}}
    if back.wants_url:
        item["url"] = registration.addresses(base)["launch"]
    column = {"scoreMaximum": activities.OUT_OF, "label": activity.title}
    return {**item, "lineItem": column} if activity.graded and back.takes_line_item else item


async def response(runtime: Runtime, platform: PlatformRow, back: tickets.Return, items: list[dict[str, Any]]) -> str:
    message = {
        "iss": platform.client_id,
        "aud": platform.issuer,
        "nonce": secrets.token_hex(16),
        LTI + "message_type": "LtiDeepLinkingResponse",
        LTI + "version": claims.VERSION,
        LTI + "deployment_id": back.deployment_id,
        DEEP_LINKING + "content_items": items,
    }
    return await signing.sign(runtime, message if back.data is None else {**message, DEEP_LINKING + "data": back.data})
