"""Stand-ins for tasks, which log their calls."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from treeai._assets.scenarios.scenario import Mock
from treeai._core.actors import Actor
from treeai._core.runtime import BaseContext, BaseTask
from treeai._core.status import INTERRUPTED, Status
from treeai._language.schema.catalog import Extension


class Mocks:
    def __init__(self, mocks: Mapping[str, Mock]) -> None:
        self.calls: list[tuple[str, str]] = []  # the actor's id and the call, in this tick
        self._mocks = mocks
        self._ticks: Counter[tuple[str, Actor]] = Counter()
        self.extensions = {name: self._extension(name) for name in mocks}

    def _result(self, name: str, ctx: BaseContext) -> Status:
        results = self._mocks[name].results
        key = (name, ctx.actor)
        self.calls.append((ctx.actor.id, f"tick {name}"))
        self._ticks[key] += 1
        return results[min(self._ticks[key], len(results)) - 1]

    def _extension(self, name: str) -> Extension:
        if self._mocks[name].instant:
            return Extension("node", name, lambda ctx: self._result(name, ctx), instant=True)
        mocks = self

        class LongMock(BaseTask):
            def enter(self, ctx: BaseContext) -> None:
                mocks.calls.append((ctx.actor.id, f"enter {name}"))

            def tick(self, ctx: BaseContext) -> Status:
                return mocks._result(name, ctx)

            def exit(self, ctx: BaseContext, outcome: Status) -> None:
                mocks.calls.append((ctx.actor.id, f"{'interrupt' if outcome is INTERRUPTED else 'exit'} {name}"))

        return Extension("node", name, LongMock)
