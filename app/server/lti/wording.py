"""The words of the LTI pages, from each language's lti.toml."""

import re
import tomllib
from functools import cache
from typing import Any

from app.content.languages import DATA, DEFAULT_LANGUAGE, LANGUAGES


@cache
def wording(language: str) -> dict[str, Any]:
    """A language without the file gets the default language's."""
    path = DATA / language / "lti.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else wording(DEFAULT_LANGUAGE)


def language_of(*wishes: str | None) -> str:
    """The first that we speak, from locales such as `es_mx`, or from an Accept-Language header."""
    codes = (re.split(r"[-_;]", each.strip().lower())[0] for wish in wishes for each in (wish or "").split(","))
    return next((code for code in codes if code in LANGUAGES), DEFAULT_LANGUAGE)
