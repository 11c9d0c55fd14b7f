"""Read a game's own files: its text, answer sheet and web module. The rules are pure, so they cannot."""

from functools import cache
from importlib.resources import files
from pathlib import Path

import msgspec

from app.content.wording import read_wording
from app.engine.game import AnyGame


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class PluralForms(_Table, frozen=True):
    """A phrase by the CLDR plural category of its `{n}`."""

    other: str
    zero: str | None = None
    one: str | None = None
    two: str | None = None
    few: str | None = None
    many: str | None = None


class LtiText(_Table, frozen=True):
    """What the form on which a teacher chooses an activity says of a game."""

    about: str | None = None
    options: dict[str, str] = {}
    choices: dict[str, str] = {}
    timers: dict[str, str] = {}


class GameText(_Table, frozen=True):
    """A game's words in one language, from its `text/LANGUAGE.toml`."""

    title: str | None = None
    tagline: str | None = None
    rules: tuple[str, ...] = ()
    web: dict[str, str | PluralForms] = {}
    labels: dict[str, str] = {}
    """The headings of a score row's figures, in results."""
    sheet: dict[str, str] = {}
    lti: LtiText = LtiText()
    reasons: dict[str, str] = {}
    """The translations of its refusals and warnings. Their English is in the rules."""


def folder_of(game: AnyGame) -> Path | None:
    return Path(str(files(game.package))) if game.package else None


def game_text(game: AnyGame, language: str) -> GameText:
    """Return the game's words. English fills any gap, and a game with no files has none."""
    return package_text(game.package, language)


@cache
def package_text(package: str | None, language: str) -> GameText:
    if not package:
        return GameText()
    return msgspec.convert(read_wording(Path(str(files(package))), "text/{}.toml", language), GameText)


def web_phrases(game: AnyGame, language: str) -> dict[str, str | PluralForms]:
    """Return the game's phrases for the web client, with its title, tagline and rules under `game.`."""
    text = game_text(game, language)
    about = {"game.title": text.title, "game.tagline": text.tagline, "game.rules": "\n".join(text.rules)}
    return {**{key: phrase for key, phrase in about.items() if phrase}, **text.web}


def sheet_template(game: AnyGame) -> str | None:
    """Return the Jinja source of the game's own answer sheet, if it has one."""
    folder = folder_of(game)
    return (folder / "sheet.html").read_text("utf-8-sig") if folder and (folder / "sheet.html").is_file() else None
