"""The Profile tab's requests. Each is carried out on the world's thread."""

from __future__ import annotations

from typing import Any

from treeai._tools.studio.debugger import Debugger
from treeai._tools.studio.requests import Handler
from treeai._trace.profiling.profiler import Profiler
from treeai._world.world import World


class Profiling:
    """Profiles the debugger's world from `start` to `stop`. Each new run in between gets a new profile."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._profiler: Profiler | None = None
        debugger.status["profiling"] = False
        debugger.on_attach = self._follow

    @property
    def handlers(self) -> dict[str, Handler]:
        return {f"profile.{one.__name__}": one for one in (self.start, self.stop, self.report)}

    def start(self) -> None:
        self._debugger.between_ticks(self._begin)

    def stop(self) -> None:
        self._debugger.between_ticks(lambda _: self._end())

    def report(self) -> dict[str, Any] | None:
        profiler = self._profiler
        if profiler and self._debugger.status["profiling"] and self._debugger.world:
            return self._debugger.between_ticks(lambda _: profiler.to_dict())
        return profiler.to_dict() if profiler else None

    def _follow(self, world: World) -> None:
        if self._debugger.status["profiling"]:
            self._begin(world)

    def _begin(self, world: World) -> None:
        self._end()
        self._profiler = Profiler(world)
        self._debugger.attachments.callback(self._profiler.close)
        self._debugger.status["profiling"] = True

    def _end(self) -> None:
        if self._profiler:
            self._profiler.close()
        self._debugger.status["profiling"] = False
