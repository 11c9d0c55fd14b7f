"""Choose the language of the LTI pages."""

from app.content.languages import accepted_language


def language_of(*wishes: str | None) -> str:
    """Return the first language that we speak, from locales such as `es_mx`, or from an Accept-Language header."""
    return accepted_language(",".join(filter(None, wishes)))
