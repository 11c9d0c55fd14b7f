"""API keys."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import transaction
from app.cli.errors import CommandError

if TYPE_CHECKING:
    from sqlalchemy import Connection

cli = typer.Typer(help="Create, list, rotate and revoke API keys.", no_args_is_help=True)
MAX_OVERLAP_HOURS = 365 * 24
KeyArgument = Annotated[str, typer.Argument(help="The key's id, its name, or the key itself.")]


def active_key_id(connection: "Connection", key: str, now: int) -> str:
    """Find the active key that has this id or name, or that is this key."""
    from app.server.access import queries
    from app.server.access.tokens import hash_token

    by_secret = queries.active_key_id(connection, hash_token(key), now)
    active = [each for each in queries.all_keys(connection) if each.revoked_at is None]
    found = [each.id for each in active if key in (each.id, each.name) or each.id == by_secret]
    if len(found) != 1:
        trouble = "Several keys have that name" if found else "There is no such active key"
        raise CommandError(f"{trouble}. Give an id from `parlour keys list`.")
    return found[0]


@cli.command()
def create(name: Annotated[str, typer.Argument(help="Whose key it is.")]) -> None:
    """Make a key, and print it alone on standard output. It cannot be shown again."""
    from app.engine.text import clean_line
    from app.server.access.service import create_key

    try:
        name = clean_line(name)
    except ValueError as error:
        raise CommandError(f"The name {error}.") from None
    with transaction() as (connection, now):
        key_id, token = create_key(connection, name, now)
    print(token)
    print(f"Created {key_id}. Keep the key: it is stored only as a hash.", file=sys.stderr)


@cli.command("list")
def list_keys() -> None:
    """List the keys, a line each: id, when it was made, state, name, and until when any old secret works."""
    from app.contract.times import timestamp
    from app.server.access import queries

    with transaction(writing=False) as (connection, now):
        overlaps = queries.overlaps(connection, now)
        for key in queries.all_keys(connection):
            fields = [key.id, timestamp(key.created_at), "revoked" if key.revoked_at else "active", key.name]
            if key.id in overlaps:
                fields.append(f"old secret works until {timestamp(overlaps[key.id])}")
            print(*fields, sep="\t")


@cli.command()
def rotate(
    key: KeyArgument,
    overlap_hours: Annotated[float, typer.Option(help="How long the old secret still works. 0 ends it at once.")] = 24,
) -> None:
    """Give a key a new secret, and print it alone on standard output. All that the key owns stays its own."""
    from app.contract.times import timestamp
    from app.server.access.service import rotate_key

    if not 0 <= overlap_hours <= MAX_OVERLAP_HOURS:
        raise CommandError(f"--overlap-hours must be from 0 to {MAX_OVERLAP_HOURS}.")
    overlap_ms = round(overlap_hours * 3_600_000)
    with transaction() as (connection, now):
        key_id = active_key_id(connection, key, now)
        token = rotate_key(connection, key_id, overlap_ms, now)
    print(token)
    fate = f"works until {timestamp(now + overlap_ms)}" if overlap_ms else "no longer works"
    print(f"Rotated {key_id}. The old secret {fate}. Keep the new one: it is stored only as a hash.", file=sys.stderr)


@cli.command()
def revoke(key: KeyArgument) -> None:
    """Stop all of a key's secrets, on every node at once. Its sessions play on with their own tokens."""
    from app.server.access import queries

    with transaction() as (connection, now):
        key_id = active_key_id(connection, key, now)
        queries.revoke(connection, key_id, now)
    print(f"Revoked {key_id}.")
