"""Read the files under `data/pictures/`: SVG with `$placeholders`, and the TOML that fills them."""

import re
import tomllib
from functools import cache
from string import Template
from typing import Any

from app.content.languages import DATA

PICTURES = DATA / "pictures"
_ROOT_ELEMENT = re.compile(r"<svg[^>]*>(.*)</svg>", re.DOTALL)


def _read(file_name: str) -> str:
    return (PICTURES / file_name).read_text(encoding="utf-8-sig")


@cache
def settings(name: str) -> dict[str, Any]:
    return tomllib.loads(_read(f"{name}.toml"))


@cache
def document(name: str) -> Template:
    """Return a whole SVG file, without its indentation."""
    return Template(re.sub(r">\s+<", "><", _read(f"{name}.svg").strip()))


@cache
def shapes(name: str) -> Template:
    """Return what an SVG file holds, to be placed inside another."""
    root = _ROOT_ELEMENT.search(document(name).template)
    if root is None:
        raise ValueError(f"{name}.svg has no <svg> element")
    return Template(root[1])
