"""Run an earlier release's own tests, with a later checkout's server in place of each one that they start.

The earlier release runs it, in its own folder: `python run_old_tests.py LATER_FOLDER LATER_PYTHON PYTEST_ARGUMENTS`.
"""

import sys
from functools import partial
from pathlib import Path

import pytest

if __name__ == "__main__":
    sys.path.append(str(Path.cwd()))
    from remote import Checkout, RemoteServer, SharedClock

    from tests.support import servers

    folder, python, *arguments = sys.argv[1:]
    servers.ThreadServer = partial(RemoteServer, Checkout(Path(folder), Path(python)))
    servers.ManualClock = SharedClock
    sys.exit(pytest.main(arguments))
