"""The process that an agent's function runs in: a turn comes in on a line, and an answer goes out on one.

Arguments: the agent as `FILE.py:FUNCTION` or `MODULE:FUNCTION`, the seed of `random`, and the move limit.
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
from contextlib import contextmanager
from functools import reduce
from pathlib import Path
from typing import Any

from app.client.matches import NotAnAction, sendable
from app.client.reading import Turn, read_turn


class _Interrupted(BaseException):
    """Ends an agent's move. It is no `Exception`, which the agent's own retry loop would swallow."""


def _load(spec: str) -> Callable[[Turn], Any]:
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


def main(spec: str, seed: str, move_limit: str) -> None:
    # The agent may print, or read its input, without touching our lines or the command's output.
    turns, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout, sys.argv = sys.stderr, [spec]
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends this process
    random.seed(seed)

    def send(kind: str, value: Any) -> None:
        print(json.dumps([kind, value]), file=answers, flush=True)

    try:
        agent = _load(spec)
    except BaseException as error:
        return send("crash", _described(error))
    send("ready", None)
    loop = asyncio.new_event_loop()
    for line in turns:
        send(*_answer(agent, read_turn(json.loads(line)), float(move_limit), loop))
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
