"""Stand-ins for tasks, which log their calls."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from treeai._assets.scenarios.scenario import Mock
from treeai._core.actors import Actor
from treeai._core.runtime import BaseContext, BaseTask, runtime_of
from treeai._core.status import INTERRUPTED, Status
from treeai._language.schema.catalog import Extension


class Mocks:
    def __init__(self, mocks: Mapping[str, Mock]) -> None:
        self.calls: list[tuple[str, str]] = []  # the actor's id and the call, in this tick
        self.given = mocks
        self.changes = 0  # how often a mock has given another result than in its last tick
        self._ticks: Counter[tuple[str, Actor]] = Counter()
        self.extensions = {name: _extension(name, mock.instant) for name, mock in mocks.items()}

    def result(self, name: str, ctx: BaseContext) -> Status:
        results = self.given[name].results
        key = (name, ctx.actor)
        self.calls.append((ctx.actor.id, f"tick {name}"))
        place = self._ticks[key]
        self._ticks[key] += 1
        if place >= len(results):
            return results[-1]
        self.changes += place > 0 and results[place] is not results[place - 1]
        return results[place]

    def most_ticks(self, name: str) -> int:
        """How far any actor has got in a mock's results."""
        return max((count for (mock, _), count in self._ticks.items() if mock == name), default=0)


def _mocks_of(ctx: BaseContext) -> Mocks:
    return runtime_of(ctx).get(Mocks)


@lru_cache(maxsize=1024)
def _extension(name: str, instant: bool) -> Extension:
    """A mock's code. It knows no world, so that all the runs of a scenario can share their compiled trees."""
    if instant:
        return Extension("node", name, lambda ctx: _mocks_of(ctx).result(name, ctx), instant=True)

    class LongMock(BaseTask):
        def enter(self, ctx: BaseContext) -> None:
            _mocks_of(ctx).calls.append((ctx.actor.id, f"enter {name}"))

        def tick(self, ctx: BaseContext) -> Status:
            return _mocks_of(ctx).result(name, ctx)

        def exit(self, ctx: BaseContext, outcome: Status) -> None:
            _mocks_of(ctx).calls.append((ctx.actor.id, f"{'interrupt' if outcome is INTERRUPTED else 'exit'} {name}"))

    return Extension("node", name, LongMock)
