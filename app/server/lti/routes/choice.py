"""The page on which a teacher chooses the game, its options and a file."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Annotated, Any

from fastapi import Request, Response
from msgspec.structs import replace

from app.content.importers import Skipped
from app.content.languages import LANGUAGES
from app.content.wording import wording
from app.engine.text import MAX_LINE
from app.plugins.files import game_text
from app.server.kit.clock import Clock
from app.server.kit.http.addresses import base_url
from app.server.kit.http.services import get_service, provided
from app.server.lti import activities, choice_form, choosing, registration, tickets
from app.server.lti.activities import Activity
from app.server.lti.arrival import ArrivalService
from app.server.lti.choice_form import FormError, Values
from app.server.lti.choosing import ChoiceService, EarlierChoice
from app.server.lti.claims import DeepLinkingLaunch, one_line
from app.server.lti.errors import LaunchError
from app.server.lti.links import NeedsChoice
from app.server.lti.routes.pages import FORM_BYTES, Form, page, page_router, read_form, redirect, speak
from app.server.lti.tables import PlatformRow
from app.server.lti.tickets import TicketStore
from app.server.sessions.service import play_url
from app.settings import Settings

router = page_router()
Choices = Annotated[ChoiceService, provided(ChoiceService)]


def _form_page(
    request: Request,
    token: str,
    ticket: tickets.Choosing,
    values: Values,
    *,
    notice: str | None = None,
    others: Sequence[EarlierChoice] = (),
    mistake: FormError | None = None,
    usable: int = 0,
    skipped: Sequence[Skipped] = (),
    warnings: Sequence[str] = (),
) -> Response:
    choices = get_service(request, ChoiceService)
    games = [
        (game, activities.pack_kind(game), activities.can_be_homework(game), choice_form.fields_of(game))
        for game in choices.games.values()
    ]
    return page(
        request,
        "choose",
        422 if mistake else 200,
        ticket=token,
        goes_back=ticket.back is not None,
        games=sorted(games, key=lambda each: not each[2]),
        languages=[(code, wording("lti", code)["language"]) for code in LANGUAGES],
        game_text=game_text,
        set_by_homework=activities.HOMEWORK,
        most_bytes=get_service(request, Settings).max_upload_bytes,
        values=values,
        notice=notice,
        others=others,
        gradings=choice_form.GRADINGS,
        most_attempts=choice_form.MAX_ATTEMPTS,
        mistake=mistake,
        usable=usable,
        skipped=mistake.facts.get("skipped", ()) if mistake else skipped,
        warnings=warnings,
    )


async def offer_choice(request: Request, ticket: tickets.Choosing, title: str | None, why: NeedsChoice) -> Response:
    """Ask a teacher what a link is to play. Where there was a game before, starting afresh is suggested."""
    games, earlier = get_service(request, ChoiceService).games, why.earlier
    if earlier is None or earlier.game not in games:
        values = choice_form.first_values(games, ticket.language, one_line(title, MAX_LINE), None)
    else:
        has_passed = (earlier.closes_at or 0) <= get_service(request, Clock).now()
        earlier = activities.with_lesson_defaults(earlier, games[earlier.game])
        earlier = replace(earlier, closes_at=None if has_passed else earlier.closes_at)
        values = choice_form.first_values(games, ticket.language, None, earlier)
    if why.reason != "unchosen":
        values |= {"afresh": choice_form.TICKED, "changes": choice_form.TICKED}
    return _form_page(request, await get_service(request, TicketStore).issue(ticket), ticket, values, notice=why.reason)


async def offer_deep_link(
    request: Request, platform: PlatformRow, launch: DeepLinkingLaunch, language: str
) -> Response:
    """Show the form. If the platform names an earlier choice, by its id or its title, the form shows that."""
    ticket = tickets.Choosing(platform.id, language, back=choosing.return_of(launch))
    others = await get_service(request, ChoiceService).earlier_choices(ticket, platform.owner)
    title = one_line(launch.settings.title, MAX_LINE)
    title = None if title == registration.NAME else title  # which Moodle sends for a link that has no name yet
    named = [each for each in others if each.activity_id == launch.activity_id]
    named += [each for each in others if title in (each.title, each.activity.title)]
    token = await get_service(request, TicketStore).issue(ticket)
    return await _deep_link_page(request, platform, token, ticket, others, next(iter(named), None), title)


async def _deep_link_page(
    request: Request,
    platform: PlatformRow,
    token: str,
    ticket: tickets.Choosing,
    others: Sequence[EarlierChoice],
    shown: EarlierChoice | None,
    title: str | None = None,
) -> Response:
    choices = get_service(request, ChoiceService)
    earlier = shown and replace(await choices.as_it_stands(shown, platform.owner), title=title or shown.title)
    values = choice_form.first_values(choices.games, ticket.language, title, earlier)
    values["changes"] = choice_form.TICKED if others else ""
    return _form_page(request, token, ticket, values, notice="as_chosen" if shown else None, others=others)


@router.post("/choice")
async def choose(request: Request, choices: Choices) -> Response:
    form = await read_form(request, get_service(request, Settings).max_upload_bytes + FORM_BYTES)
    token = form.values.get("ticket", "")
    if (ticket := await get_service(request, TicketStore).read(token, tickets.Choosing)) is None:
        raise LaunchError("choice_spent", 403)
    speak(request, ticket.language)
    platform = await choices.platform_of(ticket)
    if "show" in form.values:
        others = await choices.earlier_choices(ticket, platform.owner)
        shown = next((each for each in others if each.key == form.values["show"]), None)
        return await _deep_link_page(request, platform, token, ticket, others, shown)
    if form.values.get("cancel"):
        await get_service(request, TicketStore).take(token)
        if ticket.link_id:
            await choices.keep_as_it_is(ticket.link_id)
        return await _go_on(request, platform, ticket, [])
    try:
        if report := await _take_file(request, platform, token, ticket, form):
            return report
        activity = _activity(request, form.values)
        activity_id = await choices.settle(platform.owner, token, ticket, activity)
    except FormError as mistake:
        form.values.pop(mistake.field if mistake.field.endswith(".pack") else "", None)
        return _form_page(request, token, ticket, form.values, mistake=mistake)
    items = [choosing.content_item(base_url(request), ticket.back, activity, activity_id)] if ticket.back else []
    return await _go_on(request, platform, ticket, items)


async def _go_on(
    request: Request, platform: PlatformRow, ticket: tickets.Choosing, items: list[dict[str, Any]]
) -> Response:
    """Leave the form: back to the platform with its items, or into the link that asked for it."""
    if ticket.back:
        response = await get_service(request, ChoiceService).response(platform, ticket.back, items)
        return page(request, "going_back", posts_away=True, url=ticket.back.url, response=response)
    try:
        host_token = await get_service(request, ArrivalService).as_teacher(platform, str(ticket.link_id))
    except NeedsChoice as why:
        return await offer_choice(request, ticket, None, why)
    return redirect(play_url(base_url(request), host_token))


def _activity(request: Request, values: Values) -> Activity:
    choices = get_service(request, ChoiceService)
    game = choice_form.chosen_game(choices.games, values)
    untitled = game_text(game, values["language"]).title or game.title
    return choice_form.read_activity(game, values, untitled, get_service(request, Clock).now())


async def _take_file(
    request: Request, platform: PlatformRow, token: str, ticket: tickets.Choosing, form: Form
) -> Response | None:
    """Store the form's file first, so that no other mistake loses it. Gives a page if anything was left out."""
    choices, values = get_service(request, ChoiceService), form.values
    game = choice_form.chosen_game(choices.games, values)
    if (kind := activities.pack_kind(game)) is None or (file := form.files.get(f"{game.id}.file")) is None:
        return None
    name = one_line(PureWindowsPath(file.name).stem, MAX_LINE) or game.title
    values[f"{game.id}.pack"], imported = await choices.import_file(
        platform.owner, game, kind, values["language"], name, file.data
    )
    values["title"] = values.get("title") or name
    if not imported.skipped and not imported.warnings:
        return None
    usable = len(getattr(imported.content, kind))
    return _form_page(
        request, token, ticket, values, usable=usable, skipped=imported.skipped, warnings=imported.warnings
    )
