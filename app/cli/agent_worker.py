"""The process that an agent's function runs in: a turn comes in on a line, and an answer goes out on one.

Arguments: the agent as `FILE.py:FUNCTION` or `MODULE:FUNCTION`, the seed of `random`, the move limit, and the file of
its `KeptDraws`, or "" for none.
"""

import asyncio
import importlib
import importlib.util
import inspect
import json
import os
import random
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, reduce
from pathlib import Path
from typing import Any

from app.cli.agent_draws import KeptDraws
from app.client.matches import NotAnAction, sendable
from app.client.reading import Turn, read_turn


class _Interrupted(BaseException):
    """Ends an agent's move. It is no `Exception`, which the agent's own retry loop would swallow."""


def _load(spec: str) -> Callable[..., Any]:
    source, _, name = spec.rpartition(":")
    if source.endswith(".py"):
        path = Path(source).resolve()
        if not path.is_file():
            raise FileNotFoundError(f"there is no file {source}")
        sys.path.insert(0, str(path.parent))
        module_name = "parlour_agent" if path.stem in sys.modules else path.stem
        found = importlib.util.spec_from_file_location(module_name, path)
        assert found is not None and found.loader is not None
        sys.modules[module_name] = module = importlib.util.module_from_spec(found)
        found.loader.exec_module(module)
    else:
        sys.path.insert(0, str(Path.cwd()))
        module = importlib.import_module(source)
    agent: Any = reduce(getattr, name.split("."), module)
    if not callable(agent):
        raise TypeError(f"{name} is not a function")
    return agent  # type: ignore[no-any-return]


def _described(error: BaseException) -> str:
    """Describe an error, with the agent's own line that it passed through last, or else any library's."""
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename != __file__]
    frames = [each for each in frames if not each.filename.startswith("<")]
    own = [each for each in frames if not each.filename.startswith((sys.prefix, sys.base_prefix))] or frames
    where = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error!s:.300}{where}"


def _interrupt(*_: object) -> None:
    raise _Interrupted


@contextmanager
def _within(seconds: float) -> Iterator[None]:
    """Interrupting keeps what the agent has loaded. Where that cannot be done, the command ends this process."""
    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGALRM, _interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _answer(
    agent: Callable[[Turn], Any], turn: Turn, seconds: float, loop: asyncio.AbstractEventLoop
) -> tuple[str, Any]:
    try:
        with _within(seconds):
            if inspect.isawaitable(action := agent(turn)):
                task = asyncio.ensure_future(action, loop=loop)
                try:
                    action = loop.run_until_complete(task)
                finally:
                    task.cancel()
        return "action", sendable(action)
    except _Interrupted:
        return "late", None
    except NotAnAction as error:
        return "nonsense", str(error)
    except BaseException as error:  # `sys.exit` too
        return "crash", _described(error)


def _takes_refusal(agent: Callable[..., Any]) -> bool:
    with suppress(ValueError):  # a built-in function may have no signature
        return "refusal" in inspect.signature(agent).parameters
    return False


def main() -> None:
    spec, seed, move_limit, draws_file = sys.argv[1:]
    draws = KeptDraws(Path(draws_file).resolve() if draws_file else None)  # the agent may change folder
    # The agent may print, or read its input, without touching our lines or the command's output.
    turns, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout, sys.argv = sys.stderr, [spec]
    random.seed(seed)

    def send(kind: str, value: Any) -> None:
        with suppress(BrokenPipeError):  # the command has been killed, so no further turn comes
            print(json.dumps([kind, value]), file=answers, flush=True)

    try:
        agent = _load(spec)
    except BaseException as error:
        return send("crash", _described(error))
    send("ready", _takes_refusal(agent))
    loop = asyncio.new_event_loop()
    for line in turns:
        data, refusal = json.loads(line)
        ask = agent if refusal is None else partial(agent, refusal=refusal)
        with draws.during(turn := read_turn(data)):
            answer = _answer(ask, turn, float(move_limit), loop)
        send(*answer)
    return None
