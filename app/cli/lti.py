"""`parlour lti`: registering learning platforms, and our signing keys."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import transaction
from app.cli.errors import CommandError, load_settings
from app.cli.keys import active_key_id
from app.cli.serve import http_url

cli = typer.Typer(help="Register Moodle, Canvas and other LTI 1.3 platforms.", no_args_is_help=True)

Owner = Annotated[str, typer.Option("--key", help="The API key that will own its sessions: an id, a name or the key.")]
Registration = Annotated[str, typer.Argument(help="An id from `parlour lti list`.")]


def _base() -> str:
    settings = load_settings()
    if settings.public_url:
        return settings.public_url.rstrip("/")
    base = http_url(settings.host, settings.port)
    print(f"PARLOUR_PUBLIC_URL is not set, so this takes Parlour to be at {base}.", file=sys.stderr)
    return base


def _unknown_registration() -> CommandError:
    return CommandError("There is no such registration. Give an id from `parlour lti list`.")


@cli.command()
def invite(key: Owner) -> None:
    """Print a link for Dynamic Registration. It registers one platform, within a week."""
    from app.server.lti import tickets

    with transaction() as (connection, now):
        token = tickets.issue(connection, tickets.Invitation(active_key_id(connection, key, now)), now)
    print(f"{_base()}/lti/register/{token}")
    print("Paste it into Moodle's Tool URL, or Canvas's Dynamic Registration URL.", file=sys.stderr)


@cli.command()
def config(canvas: Annotated[bool, typer.Option("--canvas", help="As JSON for a developer key.")] = False) -> None:
    """Print what a platform must be told of Parlour, for registering by hand."""
    from app.server.lti import registration

    if canvas:
        print(json.dumps(registration.canvas_configuration(_base()), indent=2))
        return
    ours = registration.addresses(_base())
    print(f"Tool, redirection and Deep Linking URL\t{ours['launch']}")
    print(f"Login URL\t{ours['login']}")
    print(f"Key set URL\t{ours['jwks']}")


@cli.command()
def register(
    key: Owner,
    issuer: Annotated[str, typer.Option(help="The platform's id, exactly as it sends it in `iss`.")],
    client_id: Annotated[str, typer.Option(help="The id that the platform gave Parlour.")],
    deployment_id: Annotated[list[str], typer.Option(help="Repeat it for each deployment.")],
    auth_url: Annotated[str, typer.Option(help="Its authentication request URL.")],
    token_url: Annotated[str, typer.Option(help="Its access token URL.")],
    jwks_url: Annotated[str | None, typer.Option(help="Its key set URL.")] = None,
    public_key: Annotated[
        str | None, typer.Option(help="In place of --jwks-url: its key as PEM or JWK, a file that holds it, or -.")
    ] = None,
    audience: Annotated[str | None, typer.Option(help="For token requests, where it is not the token URL.")] = None,
) -> None:
    """Register a platform by hand, and print the registration's id. Doing so again replaces its details."""
    from pydantic import ValidationError

    from app.server.lti import registration

    try:
        details = registration.Details(
            issuer=issuer,
            client_id=client_id,
            deployments=deployment_id,
            auth_url=auth_url,
            token_url=token_url,
            audience=audience,
            jwks_url=jwks_url,
            public_key=None if public_key is None else _key_text(public_key),
        )
        registration.require_https([auth_url, token_url, jwks_url], load_settings().allow_private_targets)
        with transaction() as (connection, now):
            made = registration.register(connection, active_key_id(connection, key, now), details, now)
    except ValidationError as error:
        fault = error.errors()[0]
        option = str(fault["loc"][0]).replace("deployments", "deployment_id").replace("_", "-")
        raise CommandError(f"--{option}: {fault['msg'].removeprefix('Value error, ')}") from None
    except ValueError as error:
        raise CommandError(str(error)) from None
    print(made)


def _key_text(given: str) -> str:
    if given.lstrip().startswith(("-----", "{")):
        return given
    try:
        return sys.stdin.read() if given == "-" else Path(given).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError):
        raise CommandError("--public-key is neither a key as PEM or JWK, nor a text file that can be read.") from None


@cli.command("list")
def list_platforms() -> None:
    """List the registrations, a line each: id, API key, its state, issuer, client id and deployments."""
    from app.server.access.queries import is_active_key
    from app.server.lti import queries
    from app.server.lti.registration import deployments_of

    with transaction() as (connection, _):
        for each in queries.all_platforms(connection):
            state = "active" if is_active_key(connection, each.owner) else "revoked"
            print(each.id, each.owner, state, each.issuer, each.client_id, ",".join(deployments_of(each)), sep="\t")


@cli.command()
def add_deployment(registration: Registration, deployment_id: str) -> None:
    """Admit the launches of another deployment."""
    from app.server.lti.registration import add_deployment as add

    with transaction() as (connection, _):
        if not add(connection, registration, deployment_id):
            raise _unknown_registration()
    print(f"{registration} admits {deployment_id}.")


@cli.command()
def remove(registration: Registration) -> None:
    """Stop a platform's launches and grades, and forget its links. Their sessions stay with the API key."""
    from app.server.lti import queries

    with transaction() as (connection, _):
        if queries.read_platform(connection, registration) is None:
            raise _unknown_registration()
        queries.delete_platform(connection, registration)
    print(f"Removed {registration}.")


@cli.command("public-key")
def print_public_key() -> None:
    """Print our public key, to paste into a platform that cannot fetch /lti/jwks."""
    from app.server.lti import signing

    with transaction() as (connection, now):
        print(signing.public_pem(connection, now), end="")


@cli.command()
def rotate(
    at_once: Annotated[bool, typer.Option("--at-once", help="Withdraw the old keys now, as after a leak.")] = False,
) -> None:
    """Sign with a new key, on every node. The old one stays at /lti/jwks for a week."""
    from app.server.lti import signing

    private_key = signing.new_private_key()
    with transaction() as (connection, now):
        key = signing.rotate(connection, private_key, now, 0 if at_once else signing.GRACE_DAYS)
    print(f"Signing with {key.id}.")
