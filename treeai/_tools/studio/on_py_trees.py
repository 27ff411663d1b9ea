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
        try:
            self._game = InGame(self._mirror.world, port)
        except BaseException:
            self._mirror.close()
            raise
        self._polled_at: float | None = None
        self._may_tick = False
        self.url = self._game.url

    def poll(self) -> bool:
        self._mirror.check_ticked()
        self._polled_at = self._mirror.world.time
        self._may_tick = self._game.poll()
        if not self._may_tick:
            time.sleep(_NAP)  # such a loop has no frame rate, and would spin
        return self._may_tick

    def _before_tick(self) -> None:
        while not self._may_tick:
            self.poll()
        self._may_tick = False

    def close(self) -> None:
        """If the last tick hit a breakpoint, as one that raised may have, wait there before the page is lost."""
        try:
            self._mirror.close()
            if isinstance(sys.exception(), Exception | None) and self._polled_at != self._mirror.world.time:
                while not self.poll() and self._game.is_at_breakpoint:
                    pass
        finally:
            self._game.close()
