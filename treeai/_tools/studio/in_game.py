"""The studio in a game, which has its own loop. It does nothing to the world until a page is open."""

from __future__ import annotations

import time

from treeai._assets.assets import library_of
from treeai._assets.live.project import LiveProject
from treeai._core.diagnostics import AssetError
from treeai._tools.studio.by_hand import ByHand
from treeai._tools.studio.debugger import Debugger
from treeai._tools.studio.serving import serve
from treeai._world.inspection import Inspection
from treeai._world.world import World

CROWD = 100  # actors
_REST = 9  # so that making views takes at most a tenth of the time
_GRACE = 3.0  # seconds without a page before the game goes on, enough for reloading one


class InGame:
    def __init__(self, world: World, port: int) -> None:
        is_watched = Inspection(world).watched is not None
        self._world = world
        self._project = None if is_watched else LiveProject(library_of(world.assets).sources)
        self._debugger = Debugger(is_game=True, crowd=CROWD, rest=_REST)
        self._debugger.follow(world.assets)
        self._debugger.status.update(mode="game", problem=None, watched=is_watched)
        self._by_hand = ByHand(self._debugger)
        self._server = serve(self._project, self._debugger, self._by_hand.handlers, port)
        self._version = 0
        self._seen = 0.0  # when a page was last open
        self.url = self._server.url

    def poll(self) -> bool:
        debugger = self._debugger
        if not self._server.connections and debugger.world is None:
            return True
        Inspection(self._world).runtime.check_idle("polled")
        if self._server.connections:
            self._seen = time.monotonic()
        elif time.monotonic() > self._seen + _GRACE:
            debugger.detach()
            debugger.resume()
            return True
        if debugger.world is None or (debugger.history and debugger.history.is_behind):
            debugger.attach(
                self._world, "py_trees" if self._project is None else "game", is_new_run=debugger.world is None
            )
            self._by_hand.begin(None, is_new_run=True)
        may_tick = debugger.poll()
        if self._project and self._version != (version := self._project.version):
            self._version = version
            self._reload()  # after a poll, which has taken the last tick's hits while their ids still hold
            may_tick = debugger.poll()
        return may_tick

    @property
    def is_at_breakpoint(self) -> bool:
        return self._debugger.is_at_breakpoint

    def _reload(self) -> None:
        problem = None
        try:
            self._world.reload()
        except AssetError as error:
            problem = {"title": "The edit was not loaded, and the game goes on as it was", "text": str(error)}
        self._debugger.status["problem"] = problem
        self._debugger.show_changes()

    def close(self) -> None:
        self._debugger.detach()
        self._server.close()
        if self._project:
            self._project.close()
