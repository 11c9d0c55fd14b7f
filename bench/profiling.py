"""py-spy on a server, for just the stretches that are measured."""

import asyncio
import shutil
import signal
import sysconfig
import tempfile
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from bench.wire import require

_SAMPLES_A_SECOND = 250
_LINES = 30


class Profile:
    def __init__(self) -> None:
        self.stacks: Counter[str] = Counter()
        self._program = shutil.which("py-spy", path=sysconfig.get_path("scripts")) or shutil.which("py-spy")
        require(self._program, "--profile needs py-spy: pip install py-spy")

    @asynccontextmanager
    async def recording(self, pid: int) -> AsyncIterator[None]:
        with tempfile.NamedTemporaryFile("r") as file:
            spy = await asyncio.create_subprocess_exec(
                *(self._program, "record", "--pid", str(pid), "--subprocesses", "--function", "--nonblocking"),
                *("--rate", str(_SAMPLES_A_SECOND), "--format", "raw", "--output", file.name),
                stdout=asyncio.subprocess.PIPE,
            )
            require(await spy.stdout.readline(), "py-spy could not attach. It needs the right to trace a process.")
            try:
                yield
            finally:
                spy.send_signal(signal.SIGINT)
                await spy.communicate()
            for line in file:
                stack, _, count = line.rpartition(" ")
                self.stacks[stack.partition(";")[2] or "(no Python frame)"] += int(count)  # the process comes first

    def save(self, path: Path) -> None:
        """As folded stacks, which speedscope and flamegraph.pl read."""
        path.write_text("".join(f"{stack} {count}\n" for stack, count in self.stacks.most_common()))

    def summary(self) -> str:
        total, own, within = self.stacks.total(), Counter[str](), Counter[str]()
        for stack, count in self.stacks.items():
            frames = stack.split(";")
            own[frames[-1]] += count
            within.update(dict.fromkeys(frames, count))
        lines = [f"py-spy took {total} samples", "   own  with calls"]
        lines += [
            f"{count / total:6.1%}  {within[name] / total:10.1%}  {name}" for name, count in own.most_common(_LINES)
        ]
        return "\n".join(lines)
