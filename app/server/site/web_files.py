"""Collect the web client's files: its own, the JavaScript SDK's, and the web module and phrases of each game."""

from collections.abc import Iterator
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import msgspec

from app.engine.game import AnyGame
from app.plugins.files import folder_of, web_phrases

# Our own table, since the system's may call a script `text/plain`, and a browser then refuses it.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
}


class WebFile(NamedTuple):
    content: bytes
    media_type: str
    etag: str


def _read(folder: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for path in folder.rglob("*"):
        if path.suffix in _MEDIA_TYPES and path.is_file():
            yield prefix + path.relative_to(folder).as_posix(), path.read_bytes()


def _sdk_folder() -> Path:
    """Find the JavaScript SDK: inside the package in a wheel, and beside it in a checkout."""
    package = Path(str(files("app")))
    packaged = package / "javascript"
    return packaged if packaged.is_dir() else package.parent / "clients" / "javascript"


@cache
def web_files(games: tuple[AnyGame, ...]) -> dict[str, WebFile]:
    """Return each file by its name under /play. All are read at once, so that no request's path reaches the disk."""
    found = dict(_read(Path(str(files("app") / "web"))))
    found.update(_read(_sdk_folder() / "src", "sdk/"))
    tables = []
    for game in games:
        if folder := folder_of(game):
            found.update(_read(folder / "web", f"games/{game.id}/"))
        if (script := f"games/{game.id}/table.js") in found:
            style = f"games/{game.id}/style.css"
            paths = {"script": f"/play/{script}", "style": style in found and f"/play/{style}"}
            tables.append({"id": game.id, **paths, "options": game.page_options})
    found["tables.json"] = msgspec.json.encode(tables)
    for language in msgspec.json.decode(found["text/languages.json"]):
        own = {f"{game.id}/{key}": phrase for game in games for key, phrase in web_phrases(game, language).items()}
        name = f"text/{language}.json"
        found[name] = msgspec.json.encode(msgspec.json.decode(found[name]) | own)
    return {
        name: WebFile(content, _MEDIA_TYPES[Path(name).suffix], f'"{blake2b(content, digest_size=8).hexdigest()}"')
        for name, content in found.items()
    }
