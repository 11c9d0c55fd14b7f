"""Load wording: one TOML file for each language, in which English fills any gap."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any, Literal

from app.content.languages import DATA, DEFAULT_LANGUAGE

Wording = dict[str, Any]


def _merged(english: Wording, own: Wording) -> Wording:
    tables = (key for key in own if isinstance(own[key], dict) and isinstance(english.get(key), dict))
    return english | own | {key: _merged(english[key], own[key]) for key in tables}


@cache
def read_wording(folder: Path, pattern: str, language: str) -> Wording:
    """Read the file that `pattern` names once its `{}` is the language. A missing file is an empty one."""
    path = folder / pattern.format(language)
    own = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    return own if language == DEFAULT_LANGUAGE else _merged(read_wording(folder, pattern, DEFAULT_LANGUAGE), own)


def wording(name: str, language: str) -> Wording:
    """Return the built-in wording in `data/LANGUAGE/NAME.toml`."""
    return read_wording(DATA, f"{{}}/{name}.toml", language)


def stand_in_name(language: str, role: Literal["player", "spectator", "bot"], number: int | str) -> str:
    """Name a seat whose holder has no name to show: "Player 3"."""
    return str(wording("forms", language)["unnamed"][role].format(number=number))
