"""The `parlour` command. Each command imports what it needs, so that `--help` is quick."""

import typer

from app import __version__
from app.cli import backup, database, demo, games, keys, lti, match, serve, verify
from app.cli.errors import explained

cli = typer.Typer(
    help="Parlour referees table games over HTTP.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
cli.command()(serve.serve)
cli.command()(demo.demo)
cli.command()(games.games)
cli.command()(match.match)
cli.command()(match.cross_play)
cli.command()(verify.verify)
cli.command()(database.migrate)
cli.command()(backup.backup)
cli.add_typer(keys.cli, name="keys")
cli.add_typer(lti.cli, name="lti")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"parlour {__version__}")
        raise typer.Exit


@cli.callback()
def _options(
    version: bool = typer.Option(False, "--version", help="Print the version.", callback=_print_version),
) -> None:
    pass


def main() -> None:
    with explained():
        cli(prog_name="parlour")
