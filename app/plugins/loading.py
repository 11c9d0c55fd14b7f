"""Load the games that installed distributions name under the entry point group `parlour.games`."""

import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint, entry_points
from typing import NamedTuple

from app.engine.game import AnyGame

GROUP = "parlour.games"
_STOPPED = 128 + signal.SIGTERM  # how `parlour serve` exits if it is stopped while it loads


class Failure(NamedTuple):
    """A plug-in that did not load."""

    entry_point: str
    distribution: str
    error: str

    def __str__(self) -> str:
        return f"The game plug-in {self.entry_point} of {self.distribution} did not load: {self.error}"


class Installed(NamedTuple):
    games: tuple[AnyGame, ...]
    failures: tuple[Failure, ...] = ()


def _distribution(entry: EntryPoint) -> str:
    return f"{entry.dist.name} {entry.dist.version}" if entry.dist else "an unknown distribution"


def _is_being_imported(entry: EntryPoint) -> bool:
    """Tell whether an import of the plug-in's own package is under way, further up the stack."""
    package = entry.value.partition(":")[0].partition(".")[0]
    modules = (module for name, module in sys.modules.copy().items() if name.partition(".")[0] == package)
    return any(getattr(getattr(module, "__spec__", None), "_initializing", False) for module in modules)


class PluginLoader:
    """Loads the plug-ins once, in the order of their entry points' names."""

    def __init__(self, built_in: Sequence[AnyGame]) -> None:
        self._built_in = tuple(built_in)
        self._found: Installed | None = None
        self._lock = threading.RLock()

    def load(self) -> Installed:
        """Return the built-in games and the plug-ins that loaded, and the plug-ins that did not.

        A plug-in may ask while it is itself being imported. It is then missing from that answer alone.
        """
        with self._lock:
            if self._found is not None:
                return self._found
            self._found, is_final = Installed(self._built_in), False
            try:
                found, is_final = self._load_all()
            finally:
                self._found = found if is_final else None
            return found

    def _load_all(self) -> tuple[Installed, bool]:
        games, failures, is_final = list(self._built_in), [], True
        for entry in sorted(entry_points(group=GROUP), key=lambda each: (each.name, _distribution(each))):
            from app.plugins.checks import checked  # only now, since it is slow to import

            try:
                with redirect_stdout(sys.stderr):  # commands print results there
                    games.append(checked(entry.load(), taken=[game.id for game in games]))
            except (Exception, SystemExit) as error:
                if isinstance(error, SystemExit) and error.code == _STOPPED:
                    raise
                if isinstance(error, AttributeError | ImportError) and _is_being_imported(entry):
                    is_final = False
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                failures.append(Failure(f"{entry.name} ({entry.value})", _distribution(entry), cause))
        return Installed(tuple(games), tuple(failures)), is_final
