"""A deadline for the process's exit after SIGTERM or Ctrl-C, which holds whatever is stuck."""

import faulthandler
import logging
import os
import signal
import socket
import threading
import time

log = logging.getLogger("parlour.server")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
LIMIT_SECONDS = 20
_NOTICE_SECONDS = 0.5


class ShutdownDeadline:
    """Ends the process with status 1 if it still runs `delay_seconds` and `LIMIT_SECONDS` after a stop signal.

    Nothing acknowledged is lost by that, since a move is committed before its reply.
    """

    def __init__(self, delay_seconds: float) -> None:
        self.seconds = delay_seconds + LIMIT_SECONDS
        self._started = False
        self._discarded = os.open(os.devnull, os.O_WRONLY)  # now, while descriptors are to be had
        self._signals, self._wakeup = socket.socketpair()
        self._wakeup.setblocking(False)
        threading.Thread(target=self._enforce, name="shutdown-deadline", daemon=True).start()
        self.watch_signals()

    def watch_signals(self) -> None:
        """Have signals sent to our thread, since a handler would not run while the main thread is stuck in a driver.

        Call it again once an event loop runs, which takes the wake-up descriptor for itself.
        """
        signal.set_wakeup_fd(self._wakeup.fileno(), warn_on_full_buffer=False)

    def start(self) -> None:
        """Start the countdown, once. A signal handler should call it too, in case the main thread holds the GIL."""
        if not self._started:
            self._started = True
            # This timer needs no GIL. Its report is discarded, since stderr may be the very thing that is stuck.
            faulthandler.dump_traceback_later(self.seconds, exit=True, file=self._discarded)

    def _enforce(self) -> None:
        while self._signals.recv(1)[0] not in STOP_SIGNALS:
            pass
        self.start()
        time.sleep(self.seconds - _NOTICE_SECONDS)
        log.error("exiting by force, since stopping has taken %g s", self.seconds)
