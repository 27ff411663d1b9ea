"""The studio on a py_trees tree that treeai does not run."""

from __future__ import annotations

import sys
import time

from treeai._tools.studio.in_game import InGame
from treeai._world.mirror import Mirror

_NAP = 0.005  # seconds


class OnPyTrees:
    """A tick that no `poll` has allowed waits for one, so that `tick_tock` and other closed loops stop too."""

    def __init__(self, tree: object, port: int) -> None:
        self._mirror = Mirror(tree, self._before_tick)
        self._game = InGame(self._mirror.world, port)
        self._polled_at: float | None = None
        self._may_tick = False
        self._is_closed = False
        self.url = self._game.url
        self._mirror.attach()

    def poll(self) -> bool:
        with self._mirror.lock:
            if self._is_closed or self._mirror.is_in_tick:
                return True
            self._mirror.check_ticked()
            self._polled_at = self._mirror.world.time
            may_tick = self._may_tick = self._game.poll()
        if not may_tick:
            time.sleep(_NAP)  # such a loop has no frame rate, and would spin
        return may_tick

    def _before_tick(self) -> None:
        while not (self._may_tick or self.poll()):
            pass
        self._may_tick = False

    def close(self) -> None:
        """If the last tick hit a breakpoint, as one that raised may have, wait there before the page is lost."""
        try:
            self._mirror.close()
            if isinstance(sys.exception(), Exception | None) and self._polled_at != self._mirror.world.time:
                while not self.poll() and self._game.is_at_breakpoint:
                    pass
        finally:
            with self._mirror.lock:
                self._is_closed = True
                self._game.close()
