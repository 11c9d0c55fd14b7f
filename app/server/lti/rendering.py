"""The pages that a browser meets on its way in. Their one style and one script are inline, and allowed by hash."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from app.content.wording import wording
from app.plugins.translations import Translator
from app.server.kit.pages import hash_source, page_templates

_FOLDER = Path(__file__).parent / "pages"


@cache
def _inline(name: str) -> Markup:
    return Markup((_FOLDER / name).read_text(encoding="utf-8"))


@cache
def _templates() -> Environment:
    templates = page_templates(_FOLDER)
    templates.globals.update(style=_inline("style.css"), script=_inline("script.js"))
    return templates


@cache
def policy(*, posts_away: bool) -> str:
    """Give the pages' Content-Security-Policy. Any platform may frame them, and redirect the form that we post."""
    style, script = hash_source(_inline("style.css")), hash_source(_inline("script.js"))
    forms = "https: http:" if posts_away else "'self'"
    return (
        f"default-src 'none'; style-src {style}; script-src {script}; img-src data:; "
        f"base-uri 'none'; form-action {forms}"
    )


def render(page: str, language: str, **values: Any) -> str:
    template = _templates().get_template(f"{page}.html")
    return template.render(
        page=page, lang=language, t=wording("lti", language), translated=Translator(language).text, **values
    )
