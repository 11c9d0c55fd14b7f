"""API keys."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import migrated_database
from app.cli.errors import CommandError

if TYPE_CHECKING:
    from sqlalchemy import Connection

cli = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


def active_key_id(connection: "Connection", key: str) -> str:
    """Find the active key that has this id or name, or that is this key."""
    from app.server.access import queries
    from app.server.access.tokens import hash_token

    active = [each for each in queries.all_keys(connection) if each.revoked_at is None]
    found = [each.id for each in active if key in (each.id, each.name) or each.token_hash == hash_token(key)]
    if len(found) != 1:
        trouble = "Several keys have that name" if found else "There is no such active key"
        raise CommandError(f"{trouble}. Give an id from `parlour keys list`.")
    return found[0]


@cli.command()
def create(name: Annotated[str, typer.Argument(help="Whose key it is.")]) -> None:
    """Make a key, and print it alone on standard output. It cannot be shown again."""
    from app.engine.text import clean_line
    from app.server.access.service import create_key
    from app.server.kit.clock import Clock

    try:
        name = clean_line(name)
    except ValueError as error:
        raise CommandError(f"The name {error}.") from None
    with migrated_database() as database, database.transaction(writing=True) as connection:
        key_id, token = create_key(connection, name, Clock().now())
    print(token)
    print(f"Created {key_id}. Keep the key: it is stored only as a hash.", file=sys.stderr)


@cli.command("list")
def list_keys() -> None:
    """List the keys, a line each: id, when it was made, state and name."""
    from app.contract.times import timestamp
    from app.server.access import queries

    with migrated_database() as database, database.transaction(writing=False) as connection:
        for key in queries.all_keys(connection):
            print(key.id, timestamp(key.created_at), "revoked" if key.revoked_at else "active", key.name, sep="\t")


@cli.command()
def revoke(key: Annotated[str, typer.Argument(help="The key's id, its name, or the key itself.")]) -> None:
    """Stop a key from working, on every node at once. Its sessions play on with their own tokens."""
    from app.server.access import queries
    from app.server.kit.clock import Clock

    with migrated_database() as database, database.transaction(writing=True) as connection:
        key_id = active_key_id(connection, key)
        queries.revoke(connection, key_id, Clock().now())
    print(f"Revoked {key_id}.")
