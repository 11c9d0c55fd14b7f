"""A line-up of `--player`s, and the processes and threads that play its agents."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from rich.console import Console

from app.cli.agent_process import AgentProcess, Stopped
from app.cli.errors import CommandError
from app.client import AgentError
from app.client.matches import Fault, MatchAgent
from app.engine.text import printable

_NAMED = re.compile(r"(?:([^=:/\\]+)=)?(.*)", re.DOTALL)
_MAX_NAME = 80
_FAULTS_SHOWN = 5  # an agent
_TRIES = 3  # for an agent that takes a `refusal`

Lanes = list[AgentProcess]


class Player(NamedTuple):
    name: str
    spec: str

    @classmethod
    def of(cls, given: str) -> "Player":
        """Read a `--player`. Its name has no folder in it, so the standings are the same wherever the file is."""
        name, spec = _NAMED.findall(given)[0]
        return cls(name or Path(spec).name[-_MAX_NAME:], spec)

    @property
    def is_agent(self) -> bool:
        return ":" in self.spec


class Complaints:
    """Says each agent's first few different faults. The standings count them all."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._said: dict[str, set[str]] = defaultdict(set)

    def __call__(self, fault: Fault) -> None:
        said = self._said[fault.agent]
        if fault.what not in said and len(said) < _FAULTS_SHOWN:
            said.add(fault.what)
            text = printable(str(fault).rstrip("."))
            more = " Its further faults are only counted." if len(said) == _FAULTS_SHOWN else ""
            self._console.print(f"parlour: {text}. It gets the default move.{more}", soft_wrap=True)


@contextmanager
def loaded_agents(
    players: Sequence[Player], lanes: int, move_limit: float, draws: Path | None, is_stopping: Callable[[], bool]
) -> Iterator[list[Lanes]]:
    """Start a process for each agent and lane, and wait until all have loaded, since no clock may run before.

    `draws` is a folder in which they keep the state of their `random`.
    """
    agents: list[Lanes] = []
    try:
        for index, player in enumerate(players):
            if player.is_agent:
                files = [draws and draws / f"{index}-{lane}.json" for lane in range(lanes)]
                agents.append([AgentProcess(player.spec, str(index), move_limit, each, is_stopping) for each in files])
        for process in (process for each in agents for process in each):
            try:
                process.ready()
            except AgentError as error:
                if not is_stopping():  # or the signal may have ended it
                    raise CommandError(f"Cannot load the agent {process.spec}: {error}") from None
        yield agents
    finally:
        processes = [process for each in agents for process in each]
        with ThreadPoolExecutor(len(processes) or 1) as pool:
            list(pool.map(AgentProcess.close, processes))


def start_playing(seats: Sequence[MatchAgent], agents: Sequence[Lanes], complain: Complaints) -> list[Exception]:
    """Play each lane in a thread. Gives the list to which a thread adds the error that ends it."""
    failures: list[Exception] = []

    def play(seat: MatchAgent, process: AgentProcess, lane: int) -> None:
        tries = _TRIES if process.takes_refusal else 1
        try:
            with suppress(Stopped):
                seat.play(process, lane=lane, on_fault=complain, tries=tries)
        except Exception as error:
            failures.append(error)

    for seat, lanes in zip(seats, agents, strict=True):
        for lane, process in enumerate(lanes, start=1):
            threading.Thread(target=play, args=(seat, process, lane), daemon=True).start()
    return failures
