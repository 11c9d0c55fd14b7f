"""A match's standings, for people to read."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from app.contract.matches import TIMEOUTS_TO_FORFEIT, MatchEstimate, MatchRoleScore, MatchStanding, MatchStandings

_WIDE = 1000  # a narrow terminal may wrap a line, but no figure is cut
_SIGMAS = 2
FAULT_HEADINGS = {"invalid_moves": "Invalid", "skipped_moves": "Skipped", "timeouts": "Timeouts", "aborted": "Aborted"}


def wide_console() -> Console:
    return Console(width=_WIDE, markup=False, highlight=False, emoji=False)


def print_table(console: Console, rows: Sequence[tuple[str, Mapping[str, object]]], corner: str = "Player") -> None:
    """Print named rows. A row that lacks one of the headings has a dash there."""
    headings = dict.fromkeys(heading for _, cells in sorted(rows, key=lambda row: -len(row[1])) for heading in cells)
    table = Table(corner, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(Text(heading), justify="right")
    for name, cells in rows:
        table.add_row(Text(name), *(str(cells.get(heading, "-")) for heading in headings))
    console.print(table)


def mean(estimate: MatchEstimate | None) -> str:
    if estimate is None:
        return "-"
    return f"{estimate.mean:.2f}" + ("" if estimate.high is None else f" ± {estimate.high - estimate.mean:.2f}")


def _share(estimate: MatchEstimate) -> str:
    if estimate.low is None or estimate.high is None:
        return f"{estimate.mean:.0%}"
    return f"{estimate.mean:.0%} ({estimate.low * 100:.0f}-{estimate.high * 100:.0f})"


def role_cells(roles: Iterable[MatchRoleScore]) -> dict[str, object]:
    return {
        f"As {each.role}:\n{each.measure.replace('_', ' ')}": (_share if each.is_share else mean)(each.score)
        for each in roles
    }


def _cells(player: MatchStanding) -> dict[str, object]:
    cells: dict[str, object] = {"Played": player.played, "Mean": mean(player.score)}
    if player.wins is not None:
        cells["Rating"] = f"{player.rating.mu:.1f} ± {_SIGMAS * player.rating.sigma:.1f}" if player.rating else "-"
        cells["W-D-L"] = f"{player.wins}-{player.draws}-{player.losses}"
    return cells | {heading: getattr(player, field) for field, heading in FAULT_HEADINGS.items()}


def print_standings(standings: MatchStandings) -> None:
    console, players = wide_console(), standings.players
    unplayed = standings.games - standings.finished - standings.aborted
    console.print(
        f"{standings.game} ({standings.language}), seed {standings.seed}: "
        f"{standings.finished} finished, {standings.aborted} aborted{f', {unplayed} to play' if unplayed else ''}\n"
    )
    print_table(console, [(player.name, _cells(player)) for player in players])
    if any(player.roles for player in players):
        console.print()
        print_table(console, [(player.name, role_cells(player.roles)) for player in players])
    console.print(f"\nMean is of `{standings.measure}`. Means and shares have their 95% confidence intervals.")
    if any(player.rating for player in players):
        console.print(f"Rating is OpenSkill's mu, with {_SIGMAS} sigma. It compares the players of this match only.")
    if standings.team:
        console.print(f"The whole team: {mean(standings.team)}.")
    for player in players:
        if player.forfeited_in_game:
            console.print(
                f"{player.name} forfeited in game {player.forfeited_in_game}, "
                f"after {TIMEOUTS_TO_FORFEIT} timeouts in a row."
            )
