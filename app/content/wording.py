"""The words on forms and in workbooks, from each language's `forms.toml`. English fills any gap."""

import tomllib
from functools import cache
from typing import Any

from app.content.languages import DATA, DEFAULT_LANGUAGE


def _read(language: str) -> dict[str, Any]:
    path = DATA / language / "forms.toml"
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}


@cache
def wording(language: str) -> dict[str, dict[str, Any]]:
    """By topic, and then by key."""
    own = _read(language)
    return {topic: texts | own.get(topic, {}) for topic, texts in _read(DEFAULT_LANGUAGE).items()}


def label(language: str, field: str) -> str:
    """The heading of a field. A new game's figure is headed by its own name until it has a label."""
    return str(wording(language)["labels"].get(field) or field.replace("_", " ").capitalize())
