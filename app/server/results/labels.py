"""The headings of results, on printed forms and in workbooks."""

from app.content.wording import wording
from app.engine.game import AnyGame
from app.plugins.files import game_text


def label(game: AnyGame, language: str, field: str) -> str:
    """Return a field's heading: the game's own, or the shared one, or else the field's name."""
    own, shared = game_text(game, language).labels, wording("forms", language)["labels"]
    return own.get(field) or shared.get(field) or field.replace("_", " ").capitalize()
