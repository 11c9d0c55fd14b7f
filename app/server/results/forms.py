"""Pages to print, in the session's language: the evaluation sheet, and each game's answer sheets.

A game's sheet is the `sheet.html` in its folder, worded by `[sheet]` in its text. Without one it gets the plain sheet.
A sheet's template is given the names and the options, and never the state, so it cannot carry an answer.
"""

from datetime import UTC, datetime, tzinfo
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from urllib.parse import quote

from jinja2 import Template
from markupsafe import Markup, escape

from app.content.formulas import Node, with_mathml
from app.content.packs import MEDIA_PATH
from app.content.wording import wording
from app.contract.lessons import LessonResults
from app.contract.results import SessionResults
from app.engine.game import AnyGame
from app.engine.seats import NOBODY
from app.plugins.files import game_text, sheet_template
from app.server.kit.pages import hash_source, page_templates
from app.server.results.labels import label
from app.server.sessions.service import SessionState, visible_options

_TEMPLATES = Path(__file__).parent / "templates"
_STYLE = (_TEMPLATES / "print.css").read_text(encoding="utf-8")
# The page carries its policy too, since it is often saved and opened from the disk.
_POLICY = f"default-src 'none'; style-src {hash_source(_STYLE)}; base-uri 'none'; form-action 'none'"
_BLANKS_WITHOUT_PLAYERS = 6

_pages = page_templates(_TEMPLATES)
_pages.globals.update(plain=escape, style=Markup(_STYLE), policy=_POLICY)


def _markup(node: Node) -> Markup:
    if isinstance(node, str):
        return escape(node)
    tag, attributes, *children = node
    # The page's policy allows no `style`.
    written = Markup().join(Markup(' {}="{}"').format(*each) for each in attributes.items() if each[0] != "style")
    return Markup("<{0}{1}>{2}</{0}>").format(tag, written, Markup().join(map(_markup, children)))


def _with_formulas(text: str) -> Markup:
    return Markup().join(map(_markup, with_mathml(text)))


def security_policy(base_url: str) -> str:
    """Give a page's policy. Its pictures have whole addresses, so that they also show in a copy that was saved."""
    return f"{_page_policy(base_url)}; frame-ancestors 'none'"


def _page_policy(base_url: str) -> str:
    return f"{_POLICY}; img-src {quote(base_url, safe=':/[]')}{MEDIA_PATH}" if base_url else _POLICY


def _number(language: str, value: object) -> str:
    if isinstance(value, float):
        decimal_mark = wording("forms", language)["results"]["decimal_mark"]
        return f"{value:.2f}".rstrip("0").rstrip(".").replace(".", decimal_mark)
    return "" if value is None else str(value)


@cache
def _sheet(game: AnyGame) -> Template:
    own = sheet_template(game)
    return _pages.get_template("sheet.html") if own is None else _pages.from_string(own)


def _render(template: Template, game: AnyGame, language: str, **values: object) -> str:
    return template.render(
        game_title=game_text(game, language).title or game.title,
        language=language,
        words=wording("forms", language),
        label=partial(label, game, language),
        number=partial(_number, language),
        **values,
    )


def evaluation_sheet(game: AnyGame, results: SessionResults | LessonResults, base_url: str, zone: tzinfo = UTC) -> str:
    shared = {
        "results": results,
        "base_url": base_url,
        "policy": _page_policy(base_url),
        "formulas": _with_formulas,
        "date": f"{datetime.fromisoformat(results.ended_at or results.created_at).astimezone(zone):%Y-%m-%d %H:%M %Z}",
    }
    if isinstance(results, LessonResults):
        percents = [row.percent for row in results.rows if row.percent is not None]
        mean = fmean(percents) if percents else None
        return _render(_pages.get_template("gradebook.html"), game, results.language, mean_grade=mean, **shared)
    grades = [row.grade for row in results.rows if row.grade is not None and not row.bot]
    return _render(
        _pages.get_template("evaluation.html"),
        game,
        results.language,
        **shared,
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
    return _render(
        _sheet(game),
        game,
        language,
        sheet=wording("forms", language)["sheet"] | game_text(game, language).sheet,
        holders=[*people, *[None] * blanks],
        seated=seated,
        options=visible_options(session, NOBODY),
    )
