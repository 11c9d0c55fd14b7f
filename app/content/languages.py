"""List the languages and read their data files. Each is a folder under `data/`, so adding one takes no code."""

import re
from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).parent / "data"
DEFAULT_LANGUAGE = "en"
LANGUAGES = tuple(sorted(path.parent.name for path in DATA.glob("*/phrases.toml")))
_MAX_WISHES = 32
_WISH = re.compile(r"([a-z]+|\*)(?:[-_][\w-]*)?\s*(?:;\s*q\s*=\s*(0(?:\.\d*)?|1(?:\.0*)?))?")


def accepted_language(accept_language: str) -> str:
    """Return the language that an Accept-Language header likes best, or English if it likes none of ours.

    A region counts as its language, the first of equals wins, and `*` stands for all that are not named.
    """
    weights: dict[str, float] = {}
    for wish in accept_language.lower().split(",", _MAX_WISHES)[:_MAX_WISHES]:
        if found := _WISH.fullmatch(wish.strip()):
            weights[found[1]] = max(weights.get(found[1], 0), float(found[2] or 1))
    unnamed = [each for each in (DEFAULT_LANGUAGE, *LANGUAGES) if each not in weights]
    for wish in sorted(filter(weights.get, weights), key=lambda each: -weights[each]):
        if wish in LANGUAGES:
            return wish
        if wish == "*" and unnamed:
            return unnamed[0]
    return DEFAULT_LANGUAGE


def read_rows(language: str, file_name: str) -> Iterator[list[str]]:
    """Yield the `|`-separated cells of each line of a data file, without comments and blank lines."""
    for line in (DATA / language / file_name).read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("#"):
            yield [cell.strip() for cell in line.split("|")]


def split_list(cell: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in cell.split(",") if item.strip())
