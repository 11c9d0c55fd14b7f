"""The pool of processes that reads files and writes workbooks."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from app.engine.errors import TooLarge, Unavailable
from app.server.kit.processes import MAX_WAITING, MEMORY_BYTES, PROCESSES, ProcessPool
from tests.support.paths import ROOT
from tests.support.servers import eventually

UNGUARDED = """
import asyncio, os, time
from app.server.kit.processes import ProcessPool

print("started", flush=True)
pool = ProcessPool()
print(asyncio.run(pool.run(os.getpid)), flush=True)
time.sleep(60)
"""


def test_workers_are_bounded_in_number_time_and_memory_and_are_replaced():
    async def use():
        pool, impatient = ProcessPool(), ProcessPool(seconds_per_call=0.2)
        calls = (pool.run(os.getpid) for _ in range(PROCESSES + MAX_WAITING + 1))
        *processes, one_too_many = await asyncio.gather(*calls, return_exceptions=True)
        assert isinstance(one_too_many, Unavailable)
        assert len(set(processes)) == PROCESSES and os.getpid() not in processes
        with pytest.raises(Unavailable, match="cut short"):
            await pool.run(partial(os._exit, 1))
        os.kill(idle := await pool.run(os.getpid), signal.SIGKILL)
        await asyncio.to_thread(eventually, lambda: not is_running(idle))
        await asyncio.sleep(0.2)  # for the executor's own thread to notice
        assert await pool.run(partial(abs, -1)) == 1
        if sys.platform == "linux":
            with pytest.raises(MemoryError):
                await pool.run(lambda: len(bytes(MEMORY_BYTES)))
        with pytest.raises(TooLarge, match="took over"):
            await impatient.run(partial(time.sleep, 600))
        await pool.close()

    asyncio.run(use())


def test_a_worker_imports_nothing_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "loky.py").write_text("raise SystemExit(1)")

    async def use():
        pool = ProcessPool()
        assert await pool.run(partial(abs, -1)) == 1
        await pool.close()

    asyncio.run(use())  # the helper processes start here, as `parlour serve` sees to their path itself
    monkeypatch.chdir(tmp_path)
    asyncio.run(use())


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="It looks for the worker in /proc.")
def test_a_worker_does_not_run_the_main_script_again_nor_outlive_it(tmp_path):
    (script := tmp_path / "program.py").write_text(UNGUARDED)
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    with subprocess.Popen([sys.executable, script], env=environment, stdout=subprocess.PIPE, text=True) as program:
        try:
            assert program.stdout.readline() == "started\n"
            worker = int(program.stdout.readline())
            assert is_running(worker)
        finally:
            program.kill()
    eventually(lambda: not is_running(worker))


def test_the_library_for_workbooks_is_loaded_by_neither_the_server_nor_the_reader_of_another_format():
    script = """
import sys, app.server.process
from app.content.importers import read_file
read_file(b"question,a,b,answer\\nRed?,Venus,Mars,B", kind="questions", language="en")
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert loaded & {"app.server.main", "openpyxl", "numpy"} == {"app.server.main"}
