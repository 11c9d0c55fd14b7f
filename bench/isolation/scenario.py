"""The loads by name, and the servers that they run on."""

import asyncio
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from bench import processes
from bench.isolation import admission, bodies, lessons, lobbies, matches, notes, webhooks
from bench.isolation.probe import probing
from bench.isolation.trial import Keys, LoadSizes, Outcome, Trial
from bench.measuring import step
from bench.profiling import Profile

_SET_UP_SECONDS = 180
_LOAD_SECONDS = 300


async def quiet(trial: Trial) -> Outcome:
    async with trial.measured():
        await asyncio.sleep(trial.sizes.seconds)
    return {}


# fmt: off
LOADS: dict[str, Callable[[Trial], Awaitable[Outcome]]] = {load.__name__: load for load in (
    quiet,
    notes.drafts, lobbies.churn,
    notes.replays, notes.erasure, notes.deletion,
    matches.word_match, matches.memory_match, matches.quiz_match,
    webhooks.webhooks,
    bodies.names, notes.sealed_drafts, notes.final_notes, bodies.pairs, bodies.junk, bodies.packs,
    bodies.imports,
    lobbies.lobbies, lobbies.big_lobby, lessons.lessons,
    admission.wrong_codes, admission.no_token,
)}
# fmt: on


class _Databases:
    """A template, in which the keys are made once, and a copy of it for each server."""

    def __init__(self, stack: AsyncExitStack, kind: str) -> None:
        self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parlour-bench-")))
        self._cluster, self.pid = processes.start_postgres(stack) if kind == "postgres" else (None, None)
        (self._folder / "template").mkdir()
        self.template = self._cluster.new_database() if self._cluster else f"sqlite:///{self._folder}/template/db"

    def copy(self, name: str) -> str:
        if self._cluster:
            return self._cluster.new_database(copy_of=self.template)
        return f"sqlite:///{shutil.copytree(self._folder / 'template', self._folder / name)}/db"


async def _on_one_server(
    names: Sequence[str], databases: _Databases, keys: Keys, sizes: LoadSizes, profile: Profile | None
) -> dict[str, Any]:
    settings = {"access": "keys", "allow_private_targets": str("webhooks" in names)}
    results = {}
    async with AsyncExitStack() as stack:
        async with step(f"{names[0]}: set up", _SET_UP_SECONDS):
            url = databases.copy(names[0])
            server = await stack.enter_async_context(processes.parlour(url, databases.pid, **settings))
            probe = await stack.enter_async_context(probing(server, keys.healthy))
        for name in names:
            async with step(f"{name}: load", _LOAD_SECONDS), AsyncExitStack() as opened:
                trial = Trial(opened, server, keys, sizes, probe, profile)
                outcome = await LOADS[name](trial)
            results[name] = {"figures": trial.figures, "outcome": outcome, "refusals": dict(trial.refusals)}
    return results


async def measure_loads(
    names: Sequence[str], database: str, sizes: LoadSizes, profile: Profile | None
) -> dict[str, Any]:
    results = {}
    async with AsyncExitStack() as stack:
        databases = _Databases(stack, database)
        async with step("isolation: keys", _SET_UP_SECONDS):
            first = await processes.create_key(databases.template)  # alone, since it migrates the database
            keys = Keys(first, *await asyncio.gather(*(processes.create_key(databases.template) for _ in range(2))))
        for batch in [[name] for name in names] if sizes.server_per_load else [names]:
            results |= await _on_one_server(batch, databases, keys, sizes, profile)
    return results
