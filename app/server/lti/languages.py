"""Choose the language of the LTI pages."""

import re

from app.content.languages import DEFAULT_LANGUAGE, LANGUAGES


def language_of(*wishes: str | None) -> str:
    """Return the first language that we speak, from locales such as `es_mx`, or from an Accept-Language header."""
    codes = (re.split(r"[-_;]", each.strip().lower())[0] for wish in wishes for each in (wish or "").split(","))
    return next((code for code in codes if code in LANGUAGES), DEFAULT_LANGUAGE)
