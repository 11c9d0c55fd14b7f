"""The results of cross-play, for people to read."""

from app.cli.cross_play import CrossPlay, Entrant
from app.cli.match_table import FAULT_HEADINGS, mean, print_table, role_cells, wide_console

_BOTS = "(house bots)"


def _pairings(entrant: Entrant, results: CrossPlay) -> dict[str, object]:
    cells: dict[str, object] = {"Cross-play": mean(entrant.cross_play.score)}
    for other in results.entrants if len(results.entrants) > 1 else ():
        cells[f"With\n{other.name}"] = "-" if other is entrant else mean(entrant.partners[other.name].score)
    return cells | ({f"With\n{_BOTS}": mean(entrant.with_bots.score)} if results.bot else {})


def print_cross_play(results: CrossPlay) -> None:
    console, entrants, bots = wide_console(), results.entrants, results.bots_alone
    console.print(
        f"{results.game} ({results.language}), seed {results.seed}: {results.games} games for each line-up of "
        f"{results.seats}{'' if results.final else ', not all of them played'}\n"
    )
    baseline = [(_BOTS, {f"With\n{_BOTS}": mean(bots.score)})] if results.bot else []
    print_table(console, [*((each.name, _pairings(each, results)) for each in entrants), *baseline])

    roles = [(each.name, role_cells(each.cross_play.roles)) for each in entrants]
    if any(cells for _, cells in roles):
        console.print()
        print_table(console, roles + ([(_BOTS, role_cells(bots.roles))] if results.bot else []), "In cross-play")

    if any(each.self_play.played for each in entrants):
        console.print()
        rows = [
            (each.name, {"Mean": mean(each.self_play.score), "Above\ncross-play": mean(each.self_play_gap)})
            for each in entrants
        ]
        print_table(console, rows, "In self-play")

    if any(any(each.faults.values()) for each in entrants):
        console.print()
        faults = [(each.name, {FAULT_HEADINGS[name]: n for name, n in each.faults.items()}) for each in entrants]
        print_table(console, faults, "In all games")

    console.print(
        f"\nMeans are of the row's `{results.measure}`. Means and shares have their 95% confidence intervals."
    )
    console.print("Cross-play is the mean over a row's partners, without self-play.")
    if results.bot:
        console.print(f"The house bot is `{results.bot}`. It takes any seats beside a pair.")
    for match in results.matches:
        for player in (each for each in match.standings.players if each.forfeited_in_game):
            console.print(f"{player.name} forfeited match {match.number} in game {player.forfeited_in_game}.")
