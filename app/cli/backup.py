"""`parlour backup`."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from app.cli.errors import CommandError, load_settings


def backup(target: Annotated[Path, typer.Argument(help="The file to write. It must not exist.")]) -> None:
    """Copy the SQLite database as it is at one moment, while it is being served. The copy is a whole database."""
    source = _sqlite_file()
    try:
        if target.exists():
            raise CommandError(f"{target} exists already. Name a new file.")
        # Under another name until it is whole, so that a backup that was cut short is never taken for one.
        with tempfile.TemporaryDirectory(prefix=".parlour-backup-", dir=target.parent) as folder:
            draft = Path(folder).resolve() / "copy.db"
            draft.touch(mode=0o600)
            sessions = _copy(source, draft)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(target)
    except OSError as error:
        raise CommandError(f"Cannot write {target}: {error.strerror}.") from None
    except sqlite3.Error as error:
        raise CommandError(f"Cannot back up {source}: {error}.") from None
    print(f"Wrote {target}. Sessions in it: {sessions}.")


def _sqlite_file() -> Path:
    from app.server.kit.database.urls import BadDatabaseUrl, parse_url

    try:
        path = parse_url(load_settings().database_url).path
    except BadDatabaseUrl as error:
        raise CommandError(str(error)) from None
    if path is None:
        raise CommandError("This command backs up SQLite. For PostgreSQL, use pg_dump.")
    if not path.is_file():
        raise CommandError(f"There is no database at {path}. Set PARLOUR_DATABASE_URL as the server has it.")
    return path


def _copy(source: Path, draft: Path) -> int:
    """VACUUM INTO reads one snapshot, holds up no writer, and copies no deleted data."""
    from app.server.kit.database.sqlite import connect_sqlite

    with closing(connect_sqlite(source)) as live:
        live.execute("VACUUM INTO ?", [str(draft)])
    with closing(sqlite3.connect(draft)) as copy:
        if copy.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("the copy fails its integrity check")
        return int(copy.execute("SELECT count(*) FROM sessions").fetchone()[0])
