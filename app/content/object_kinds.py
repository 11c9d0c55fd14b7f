"""The built-in objects and their traits, as keys that no language owns."""

import tomllib
from functools import cache
from typing import Any

from app.content.languages import DATA

EVERY_VALUE = "any"


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((DATA / "objects.toml").read_text(encoding="utf-8-sig"))


@cache
def dimensions() -> dict[str, tuple[str, ...]]:
    """Return the trait keys of each dimension, such as `size`."""
    return {dimension: tuple(traits) for dimension, traits in _table()["traits"].items()}


@cache
def kinds() -> dict[str, dict[str, tuple[str, ...]]]:
    """Return the trait keys that each object may be dealt, by dimension, in the order of the file."""
    return {
        key: {
            dimension: dimensions()[dimension] if traits == EVERY_VALUE else tuple(traits)
            for dimension, traits in choices.items()
        }
        for key, choices in _table()["objects"].items()
    }
