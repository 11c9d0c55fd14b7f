"""Pages to print, in the session's language: the evaluation sheet, and each game's answer sheets.

A game's sheet is `templates/sheets/GAME.html`, worded by `[sheets.GAME]` in `forms.toml`. Without them it gets the
default. A sheet's template is given the names and the options, and never the state, so it cannot carry an answer.
"""

import base64
import hashlib
from functools import partial
from pathlib import Path
from statistics import fmean

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from app.content.wording import label, wording
from app.contract.results import SessionResults
from app.engine.game import AnyGame
from app.server.sessions.service import SessionState, visible_options

_TEMPLATES = Path(__file__).parent / "templates"
_STYLE = (_TEMPLATES / "print.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
# The page carries its policy too, since it is often saved and opened from the disk.
_PAGE_POLICY = f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; base-uri 'none'; form-action 'none'"
SECURITY_POLICY = f"{_PAGE_POLICY}; frame-ancestors 'none'"
_BLANKS_WITHOUT_PLAYERS = 6
_NOBODY = ""

_pages = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_pages.globals.update(style=Markup(_STYLE), policy=_PAGE_POLICY)


def _number(language: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}".rstrip("0").rstrip(".").replace(".", wording(language)["results"]["decimal_mark"])
    return "" if value is None else str(value)


def _render(templates: list[str], game: AnyGame, language: str, **values: object) -> str:
    return _pages.select_template(templates).render(
        game_title=game.title,
        language=language,
        words=wording(language),
        label=partial(label, language),
        number=partial(_number, language),
        **values,
    )


def evaluation_sheet(game: AnyGame, results: SessionResults) -> str:
    grades = [row.grade for row in results.rows if row.grade is not None and not row.bot]
    return _render(
        ["evaluation.html"],
        game,
        results.language,
        results=results,
        numbers={column.key: number for number, column in enumerate(results.columns, start=1)},
        mean_grade=fmean(grades) if grades else None,
    )


def answer_sheets(session: SessionState, blanks: int | None) -> str:
    """A sheet for each person seated, and `blanks` without a name."""
    game, roster, language = session.table.rules.game, session.table.roster, session.config.language
    seated = [session.people.names[player] for player in roster.active]
    people = [session.people.names[player] for player in roster.active if not roster.seats[player].bot]
    if blanks is None:
        blanks = 0 if people else _BLANKS_WITHOUT_PLAYERS
    sheets = wording(language)["sheets"]
    return _render(
        [f"sheets/{game.id}.html", "sheets/default.html"],
        game,
        language,
        sheet=sheets.get(game.id, sheets["default"]),
        holders=[*people, *[None] * blanks],
        seated=seated,
        options=visible_options(session, _NOBODY),
    )
