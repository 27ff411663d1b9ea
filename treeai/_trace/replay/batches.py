"""Writing many small ticks in one go, since compressing and writing each takes longer than such a tick."""

from __future__ import annotations

import atexit
import threading
from collections import deque
from collections.abc import Callable

DELAY = 0.1  # seconds


class Batches:
    """Passes text on to `write` within `DELAY`. A thread does that, so that a program which hangs holds nothing back.

    Once `write` has raised, nothing more is written, and the next `add` or `flush` raises that error.
    """

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._waiting: deque[str] = deque()
        self._failure: Exception | None = None
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="treeai recorder", daemon=True)
        self._thread.start()
        atexit.register(self.stop)

    def add(self, text: str) -> None:
        if self._failure:
            raise self._failure
        self._waiting.append(text)

    def flush(self) -> None:
        self._pass_on()
        if self._failure:
            raise self._failure

    def stop(self) -> None:
        """Write what waits, and end the thread."""
        atexit.unregister(self.stop)
        self._stopped.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._stopped.wait(DELAY):
            self._pass_on()
        self._pass_on()

    def _pass_on(self) -> None:
        with self._lock:
            if self._waiting and not self._failure:
                try:
                    self._write("".join([self._waiting.popleft() for _ in range(len(self._waiting))]))
                except Exception as error:
                    self._failure = error
