"""A match's standings, for people to read."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from app.contract.matches import TIMEOUTS_TO_FORFEIT, MatchEstimate, MatchStanding, MatchStandings

_WIDE = 200  # a narrow terminal may wrap a line, but no figure is cut


def _interval(estimate: MatchEstimate | None) -> str:
    if estimate is None:
        return "-"
    return f"{estimate.mean:.2f}" + ("" if estimate.high is None else f" ± {estimate.high - estimate.mean:.2f}")


def _cells(player: MatchStanding) -> dict[str, object]:
    cells: dict[str, object] = {"Played": player.played, "Mean": _interval(player.score)}
    if player.wins is not None:
        cells["Rating"] = f"{player.rating.ordinal:.1f}" if player.rating else "-"
        cells["W-D-L"] = f"{player.wins}-{player.draws}-{player.losses}"
    faults = (player.invalid_moves, player.skipped_moves, player.timeouts, player.aborted)
    return cells | dict(zip(("Invalid", "Skipped", "Timeouts", "Aborted"), faults, strict=True))


def print_standings(standings: MatchStandings) -> None:
    console = Console(width=_WIDE, markup=False, highlight=False, emoji=False)
    console.print(
        f"{standings.game} ({standings.language}), seed {standings.seed}: "
        f"{standings.finished} finished, {standings.aborted} aborted\n"
    )
    table = Table("Player", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in _cells(standings.players[0]):
        table.add_column(heading, justify="right")
    for player in standings.players:
        table.add_row(Text(player.name), *map(str, _cells(player).values()))
    console.print(table)
    console.print(f"\nMean is of `{standings.measure}`, with its 95% confidence interval.")
    if standings.team:
        console.print(f"The whole team: {_interval(standings.team)}.")
    for player in standings.players:
        if player.forfeited_in_game:
            console.print(
                f"{player.name} forfeited in game {player.forfeited_in_game}, "
                f"after {TIMEOUTS_TO_FORFEIT} timeouts in a row."
            )
