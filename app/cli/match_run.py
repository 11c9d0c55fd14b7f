"""Running matches for `parlour match` and `parlour cross-play`: the server, the store, the progress and the export."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from app.cli.errors import CommandError
from app.cli.interrupts import Interrupts
from app.cli.match_agents import Complaints, Lanes, Player, loaded_agents, start_playing
from app.cli.match_store import DATABASE, MatchStore, StoredMatch, locked
from app.cli.own_server import own_server
from app.client import ApiError, Client, ParlourError, read
from app.client.matches import Match, MatchAgent
from app.contract.games import GameInfo, GamePage
from app.contract.matches import MatchCreated, MatchGame, MatchGamePage, MatchStandings


@dataclass(frozen=True)
class Arguments:
    game: str
    games: int
    players: Sequence[Player]
    seed: str | None
    language: str
    options: Sequence[str]
    move_limit: float
    parallel: int
    repeat_deals: bool
    url: str | None
    key: str | None
    store: Path | None
    export: Path | None
    export_views: bool


class Played(NamedTuple):
    """A match as far as it came."""

    standings: MatchStandings
    games: list[MatchGame]


def _options(given: Sequence[str]) -> dict[str, Any]:
    """Read each `--option`. A pack stays a path."""
    options: dict[str, Any] = {}
    for option in given:
        name, equals, value = option.partition("=")
        if not equals:
            raise CommandError(f"--option takes NAME=VALUE, and {option!r} has no value.")
        options[name] = Path(value[1:]) if value.startswith("@") else value
        with suppress(ValueError):
            options[name] = json.loads(value, parse_constant=str)
    return options


def _uploaded(client: Client, path: Path) -> str:
    try:
        return str(client.request("POST", "/v1/packs", content=path.read_bytes())["id"])
    except ApiError as error:
        if error.status == 401:
            raise
        raise CommandError(f"{path} is not a pack: {error.detail}") from None


def _terms(arguments: Arguments) -> dict[str, Any]:
    """List what a stored match must have in common with a command that goes on with it."""

    def term(value: Any) -> Any:
        is_pack = isinstance(value, Path)
        return f"a file with the hash {hashlib.sha256(value.read_bytes()).hexdigest()[:16]}" if is_pack else value

    return {
        "the game": arguments.game,
        "--games": arguments.games,
        "--player": [each.spec if each == Player.of(each.spec) else "=".join(each) for each in arguments.players],
        "--language": arguments.language,
        "--move-limit": arguments.move_limit,
        "--parallel": arguments.parallel,
        "--repeat-deals": arguments.repeat_deals,
        **{f"--option {name}": term(value) for name, value in _options(arguments.options).items()},
    }


class _Export:
    """Writes one match's games as they end. In cross-play, each line starts with its match's number."""

    def __init__(self, file: BinaryIO | None, match: Match, views: bool, number: int | None) -> None:
        self._file = file
        self._match = match
        self._views = views
        self._start = b"{" if number is None else b'{"match_number":%d,' % number
        self._games_written = 0

    def catch_up(self, games_done: int) -> None:
        if self._file is not None:
            for chunk in self._match.export(views=self._views, after=self._games_written, up_to=games_done):
                self._file.write(b"".join(self._start + line[1:] for line in chunk.splitlines(keepends=True)))
                self._file.flush()
            self._games_written = games_done


class MatchRunner:
    """Plays one command's matches, one after another. `running` makes it."""

    def __init__(
        self, arguments: Arguments, client: Client, store: MatchStore, interrupts: Interrupts, stack: ExitStack
    ) -> None:
        self.interrupts = interrupts
        self._arguments = arguments
        self._client = client
        self._store = store
        self._stack = stack
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._complaints = Complaints(self._console)
        self._export_file: BinaryIO | None = None
        self._matches_begun = 0

    def game(self) -> GameInfo:
        """Find the game, and check that each `--player` is an agent or one of its house bots."""
        games = {game.id: game for game in read(GamePage, self._client.request("GET", "/v1/games")).items}
        if (game := games.get(self._arguments.game)) is None:
            raise CommandError(f"There is no game {self._arguments.game!r}. The games are {', '.join(games)}.")
        for player in self._arguments.players:
            if not player.is_agent and player.spec not in (bot.id for bot in game.bots):
                raise CommandError(f"{player.spec!r} is not a player of {game.id}. {what_a_player_is(game)}")
        return game

    def check_agents_load(self, players: Sequence[Player]) -> None:
        with ExitStack() as stack:
            self._load(stack, players, 1, None)

    def play(self, players: Sequence[Player], *, title: str | None = None) -> Played:
        """Play a match to its end or to an interrupt, from where the store left it. A `title` makes it one of many."""
        arguments, self._matches_begun = self._arguments, self._matches_begun + 1
        with ExitStack() as stack:
            match = self._stored_match()
            is_over = match is not None and match.describe().status == "finished"
            draws = self._store.draws_folder(self._matches_begun)
            agents = [] if is_over else self._load(stack, players, arguments.parallel, draws)
            match = match or self._create(players)
            if arguments.url:
                self._console.print(f"Match {match.id}")
            if arguments.export and self._export_file is None:
                self._export_file = self._stack.enter_context(arguments.export.open("wb"))
            export = _Export(self._export_file, match, arguments.export_views, self._matches_begun if title else None)
            self._follow(match, agents, export, title or "Games")
        standings = match.standings()
        export.catch_up(done := standings.finished + standings.aborted)
        played = Played(standings, list(self._games(match, done)) if title else [])
        if not standings.final and arguments.url and not arguments.store:
            match.delete()  # or the server would play on for nobody
        return played

    def _load(self, stack: ExitStack, players: Sequence[Player], lanes: int, draws: Path | None) -> list[Lanes]:
        """Load agents. With nothing to report yet, an interrupt does not wait for a slow one."""
        with self.interrupts.deferred(bool(self._store.record.matches)):
            agents = loaded_agents(players, lanes, self._arguments.move_limit, draws, self.interrupts.__bool__)
            return stack.enter_context(agents)

    def _opened(self, stored: StoredMatch) -> Match:
        match = Match(self._client, stored.id, stored.token)
        match.agents = [MatchAgent(self._client, stored.id, token, name) for name, token in stored.agents]
        return match

    def _stored_match(self) -> Match | None:
        record = self._store.record
        if self._matches_begun > len(record.matches):
            return None
        stored = record.matches[self._matches_begun - 1]
        match = self._opened(stored)
        try:
            match.describe()
        except ApiError as error:
            if error.status not in (401, 404):
                raise
            url = self._arguments.url
            where = f"{url} does not have it" if url else f"it is not in {DATABASE}"
            hint = "It has been deleted" if url == record.url else f"--url is {record.url} there, and {url} here"
            raise CommandError(f"{self._store.folder} holds the match {stored.id}, and {where}. {hint}.") from None
        return match

    def _create(self, players: Sequence[Player]) -> Match:
        arguments, record = self._arguments, self._store.record
        if record.options is None:
            given = _options(arguments.options).items()
            record.options = {name: _uploaded(self._client, v) if isinstance(v, Path) else v for name, v in given}
            self._store.save()
        body = {
            "game": arguments.game,
            "games": arguments.games,
            "players": [{"name": each.name, "bot": None if each.is_agent else each.spec} for each in players],
            "seed": record.seed,
            "language": arguments.language,
            "options": record.options,
            "move_limit": arguments.move_limit,
            "parallel": arguments.parallel,
            "repeat_deals": arguments.repeat_deals,
            **({"waits_for_agents": True} if arguments.store else {}),
        }
        headers = {"Idempotency-Key": f"{record.key_prefix}-{self._matches_begun}"}
        made = read(MatchCreated, self._client.request("POST", "/v1/matches", json=body, headers=headers))
        record.matches.append(StoredMatch(made.match.id, made.match_token, [(a.name, a.token) for a in made.agents]))
        self._store.save()
        return self._opened(record.matches[-1])

    def _follow(self, match: Match, agents: list[Lanes], export: _Export, title: str) -> None:
        failures = start_playing(match.agents, agents, self._complaints) if agents else []
        name = TextColumn("{task.description}", markup=False)
        columns = (name, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        with Progress(*columns, console=self._console, refresh_per_second=4, redirect_stdout=False) as bar:
            task = bar.add_task(title, total=None)
            for state in match.progress():
                export.catch_up(state.games_done)
                bar.update(task, completed=state.games_done, total=state.games)
                if self.interrupts:
                    return
                if failures:
                    raise failures[0]

    def _games(self, match: Match, count: int) -> Iterator[MatchGame]:
        path, after = f"/v1/matches/{match.id}/games", 0
        while after < count:
            params = {"after": after, "limit": min(count - after, 100)}
            items = read(MatchGamePage, self._client.request("GET", path, token=match.token, params=params)).items
            yield from items
            after = items[-1].game_number


def what_a_player_is(game: GameInfo) -> str:
    return f"A --player is a house bot ({', '.join(bot.id for bot in game.bots)}) or an agent, as FILE.py:FUNCTION."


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


@contextmanager
def running(arguments: Arguments, more_terms: Mapping[str, Any]) -> Iterator[MatchRunner]:
    """Give a runner. The block prints what it has, even after an interrupt, which then ends the command."""
    interrupts, folder = Interrupts(), arguments.store
    with interrupts.handled(), _explained(), ExitStack() as stack:
        if folder:
            stack.enter_context(locked(folder))
        store = MatchStore(folder, {**more_terms, **_terms(arguments)}, arguments.seed, arguments.url)
        if arguments.export:
            arguments.export.open("ab").close()  # find out now, and not after the first game
        url = arguments.url or stack.enter_context(own_server(folder / DATABASE if folder else None))
        client = stack.enter_context(Client(url, arguments.key if arguments.url else None))
        with interrupts.deferred():
            yield MatchRunner(arguments, client, store, interrupts, stack)
    if interrupts:
        advice = "Run the same command to go on." if folder else "With --store FOLDER, a match can go on later."
        Console(stderr=True).print(f"parlour: Interrupted. {advice}", soft_wrap=True, highlight=False)
        raise SystemExit(interrupts.exit_status)
