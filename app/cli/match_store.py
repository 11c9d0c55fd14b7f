"""The folder of `--store`: what the command was asked for, and the tokens by which it finds its matches again.

The games themselves are the server's. Without `--url` its database is in this folder too.
"""

import json
import secrets
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import fsync
from pathlib import Path
from typing import Any

import msgspec

from app.cli.errors import CommandError

RECORD, DATABASE = "match.json", "match.db"


class StoredMatch(msgspec.Struct):
    id: str
    token: str
    agents: list[tuple[str, str]]  # each one's name and token


class Record(msgspec.Struct):
    terms: dict[str, Any]
    """Whatever shapes the results, by the name of its flag."""
    seed: str
    url: str | None
    key_prefix: str = msgspec.field(default_factory=lambda: secrets.token_hex(16))
    """Of the idempotency keys, so that a kill between creating a match and noting it makes no second one."""
    options: dict[str, Any] | None = None
    """With the ids of the packs that were uploaded."""
    matches: list[StoredMatch] = []


def _shown(value: Any) -> str:
    return "not given" if value is None else json.dumps(value, ensure_ascii=False)


class MatchStore:
    """Without a folder it keeps nothing."""

    def __init__(self, folder: Path | None, terms: dict[str, Any], seed: str | None, url: str | None) -> None:
        self.folder = folder
        self.record = Record(terms, seed or secrets.token_hex(16), url)
        if folder is None or not (folder / RECORD).exists():
            return
        try:
            stored = msgspec.json.decode((folder / RECORD).read_bytes(), type=Record)
        except msgspec.DecodeError as error:
            raise CommandError(f"{folder / RECORD} is not the record of a match: {error}.") from None
        # A server may have moved, so its address is compared only if it does not know the match.
        then = {**stored.terms, "--seed": stored.seed, "--url": stored.url}
        now = {**terms, "--seed": seed or stored.seed, "--url": url and (stored.url or url)}
        differences = [
            f"{name} is {_shown(then.get(name))} there, and {_shown(now.get(name))} here"
            for name in then | now
            if then.get(name) != now.get(name)
        ]
        if not differences:
            self.record = stored
        elif stored.matches:  # otherwise the earlier command failed before it had a match
            raise CommandError(f"{folder} holds another match: {'; '.join(differences)}. Give another --store.")

    def draws_folder(self, match_number: int) -> Path | None:
        """Name the folder for the state of the agents' `random` in one match. No other record has the same one."""
        return self.folder and self.folder / "random" / f"{self.record.key_prefix[:8]}-{match_number}"

    def save(self) -> None:
        """Replace the record whole. It holds tokens, so it is for its owner alone, as a temporary file is."""
        if self.folder is not None:
            with tempfile.NamedTemporaryFile(dir=self.folder, prefix=RECORD, delete=False) as file:
                file.write(msgspec.json.format(msgspec.json.encode(self.record)))
                file.flush()
                fsync(file.fileno())
            Path(file.name).replace(self.folder / RECORD)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other commands out. SQLite's lock ends with its process, on every system."""
    if folder.exists() and not folder.is_dir():
        raise CommandError(f"--store takes a folder, and {folder} is a file.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "match.lock").touch()
    with closing(sqlite3.connect(folder / "match.lock", timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise CommandError(f"Another command is playing the match in {folder}.") from None
        yield
