"""`parlour verify`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.errors import CommandError
from app.cli.games import warn_of_failed_plugins


def verify(
    file: Annotated[Path, typer.Argument(help="The JSON of GET /v1/sessions/{id}/replay, or - for standard input.")],
    seed_hash: Annotated[str | None, typer.Option(help="The session's seed_hash, as you saw it before play.")] = None,
) -> None:
    """Check a replay offline: the seed against its hash, the deal, every move and the scores."""
    from app.engine.text import printable
    from app.server.replays import verifying

    warn_of_failed_plugins()
    try:
        data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
        replay, last_check = verifying.verify(verifying.read_replay(data), published_hash=seed_hash)
    except OSError as error:
        raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
    except verifying.Unverifiable as error:
        raise CommandError(printable(f"Cannot verify {file}: {error}.", "?")) from None
    except verifying.Tampered as error:
        raise CommandError(printable(f"{file} has been tampered with. First fault in {error}", "?")) from None
    lines = {
        "Verified": f"{replay.game}, {replay.status}, session {replay.session_id}",
        "Seed": f"matches {'the published' if seed_hash else 'its'} hash {replay.seed_hash}"
        + ("; the host chose it" if replay.seeded else ""),
        "Deal": f"the seed and the content match {replay.checks.deal}",
        "Moves": f"{len(replay.moves)}, all legal and in order",
        "Scores": "follow from the moves",
        "Check": last_check,
    }
    for label, text in lines.items():
        print(printable(f"{label:<9}{text}", "?"))
