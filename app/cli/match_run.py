"""Running a match for `parlour match`: the line-up, the agents' processes, the progress bar and the export."""

import json
import re
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from app.cli.agent_process import AgentProcess
from app.cli.errors import CommandError
from app.cli.own_server import own_server
from app.client import AgentError, ApiError, Client, ParlourError, read
from app.client.matches import Fault, Match, MatchAgent
from app.contract.games import GameInfo, GamePage
from app.contract.matches import MatchStandings

_NAMED = re.compile(r"(?:([^=:/\\]+)=)?(.*)", re.DOTALL)
_MAX_NAME = 80
_FAULTS_SHOWN = 5  # an agent


@dataclass(frozen=True)
class Arguments:
    game: str
    games: int
    players: Sequence[str]
    seed: str | None
    language: str
    options: Sequence[str]
    move_limit: float
    parallel: int
    repeat_deals: bool
    url: str | None
    key: str | None
    export: Path | None
    export_views: bool


class _Player(NamedTuple):
    name: str
    spec: str

    @classmethod
    def of(cls, given: str) -> "_Player":
        """Read a `--player`. Its name has no folder in it, so the standings are the same wherever the file is."""
        name, spec = _NAMED.findall(given)[0]
        return cls(name or Path(spec).name[-_MAX_NAME:], spec)

    @property
    def is_agent(self) -> bool:
        return ":" in self.spec


def _game(client: Client, game_id: str) -> GameInfo:
    games = {game.id: game for game in read(GamePage, client.request("GET", "/v1/games")).items}
    if game_id not in games:
        raise CommandError(f"There is no game {game_id!r}. The games are {', '.join(games)}.")
    return games[game_id]


def _check_line_up(game: GameInfo, players: Sequence[_Player]) -> None:
    bots = [bot.id for bot in game.bots]
    how = f"A --player is a house bot ({', '.join(bots)}) or an agent, as FILE.py:FUNCTION."
    for player in players:
        if not player.is_agent and player.spec not in bots:
            raise CommandError(f"{player.spec!r} is not a player of {game.id}. {how}")
    if not game.min_players <= len(players) <= game.max_players:
        raise CommandError(
            f"{game.id} needs {game.min_players} to {game.max_players} players, and you gave {len(players)}. "
            f"Give --player once for each seat. {how}"
        )


def _options(client: Client, given: Sequence[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for option in given:
        name, equals, value = option.partition("=")
        if not equals:
            raise CommandError(f"--option takes NAME=VALUE, and {option!r} has no value.")
        options[name] = value
        if value.startswith("@"):
            try:
                options[name] = client.request("POST", "/v1/packs", content=Path(value[1:]).read_bytes())["id"]
            except ApiError as error:
                raise CommandError(f"{value[1:]} is not a pack: {error.detail}") from None
        else:
            with suppress(ValueError):
                options[name] = json.loads(value, parse_constant=str)
    return options


class _Complaints:
    """Says each agent's first few different faults. The standings count them all."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._said: dict[str, set[str]] = defaultdict(set)

    def __call__(self, fault: Fault) -> None:
        said = self._said[fault.agent]
        if fault.what not in said and len(said) < _FAULTS_SHOWN:
            said.add(fault.what)
            text = "".join(each if each.isprintable() else " " for each in str(fault).rstrip("."))
            more = " Its further faults are only counted." if len(said) == _FAULTS_SHOWN else ""
            self._console.print(f"parlour: {text}. It gets the default move.{more}", soft_wrap=True)


def _start_agents(stack: ExitStack, players: Sequence[_Player], arguments: Arguments) -> list[list[AgentProcess]]:
    """Start a process for each agent and lane. All are loaded before any clock starts."""
    agents = [
        [
            stack.enter_context(closing(AgentProcess(player.spec, f"{index} {lane}", arguments.move_limit)))
            for lane in range(arguments.parallel)
        ]
        for index, player in enumerate(players)
        if player.is_agent
    ]
    for process in (process for lanes in agents for process in lanes):
        try:
            process.ready()
        except AgentError as error:
            raise CommandError(f"Cannot load the agent {process.spec}: {error}") from None
    return agents


def _play(match: Match, agents: list[list[AgentProcess]], console: Console) -> None:
    complain, failures = _Complaints(console), list[Exception]()

    def serve(seat: MatchAgent, process: AgentProcess, lane: int) -> None:
        try:
            seat.play(process, lane=lane, on_fault=complain)
        except Exception as error:
            failures.append(error)

    for seat, lanes in zip(match.agents, agents, strict=True):
        for lane, process in enumerate(lanes, start=1):
            threading.Thread(target=serve, args=(seat, process, lane), daemon=True).start()
    columns = ("Games", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        for state in match.progress():
            bar.update(task, completed=state.games_done, total=state.games)
            if failures:
                raise failures[0]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        hint = " Give it with --key." if error.status == 401 else ""
        raise CommandError(error.detail + hint) from None
    except ParlourError as error:
        raise CommandError(str(error)) from None
    except OSError as error:
        raise CommandError(f"{error.filename or 'The match cannot go on'}: {error.strerror}.") from None


def run(arguments: Arguments) -> MatchStandings:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that our processes are ended too
    players = [_Player.of(given) for given in arguments.players]
    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    with _explained(), ExitStack() as stack:
        if arguments.export:
            arguments.export.open("ab").close()  # find out now, and not after the last game
        url, key = (arguments.url, arguments.key) if arguments.url else (stack.enter_context(own_server()), None)
        client = stack.enter_context(Client(url, key))
        _check_line_up(_game(client, arguments.game), players)
        options = _options(client, arguments.options)
        agents = _start_agents(stack, players, arguments)
        match = Match.create(
            client,
            arguments.game,
            [{"name": each.name, "bot": None if each.is_agent else each.spec} for each in players],
            arguments.games,
            seed=arguments.seed,
            language=arguments.language,
            options=options,
            move_limit=arguments.move_limit,
            parallel=arguments.parallel,
            repeat_deals=arguments.repeat_deals,
        )
        if arguments.url:
            console.print(f"Match {match.id}")
        try:
            _play(match, agents, console)
        except (KeyboardInterrupt, SystemExit):
            if arguments.url:
                match.delete()  # or the server would play on for nobody
            raise
        if arguments.export:
            with arguments.export.open("wb") as file:
                file.writelines(match.export(views=arguments.export_views))
        return match.standings()
