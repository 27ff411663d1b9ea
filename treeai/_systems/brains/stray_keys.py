"""Noticing the keys that a game's code has written and no asset declares.

Blackboards are plain dictionaries, which compiled trees read fastest, so a write cannot be caught as it happens.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice

from treeai._core.actors import Actor
from treeai._core.diagnostics import Code, is_typo, unknown
from treeai._core.runtime import Runtime
from treeai._language.schema.references import AssetTable
from treeai._systems.brains.brain import RunningBrain

_BRAINS_A_TICK = 4


class StrayKeys:
    """Warns once of each such key. A name that starts with `_` is the game's own.

    Attributes:
        handed_out: The brains whose blackboards the game has asked for since the last tick.
    """

    def __init__(self, runtime: Runtime) -> None:
        self.handed_out: dict[RunningBrain, None] = {}
        self._runtime = runtime
        self._waiting: list[Actor] = []  # every brain has its turn, since a task can write at any time
        self._known: set[tuple[str, object]] = set()
        self._shared_count = 0

    def check(self, brains: Mapping[Actor, RunningBrain]) -> None:
        self._waiting = self._waiting or list(brains)[::-1]
        in_turn = filter(None, map(brains.get, self._waiting[-_BRAINS_A_TICK:]))
        for brain in (*self.handed_out, *in_turn):
            keys = brain.run.runner.ctx.blackboard
            if len(keys) > len(declared := brain.tree.blackboard.given):
                for key in [key for key in keys if key not in declared and self._is_new(brain.name, key)]:
                    message = (
                        f"the game has written to a blackboard of '{brain.name}' an {unknown('key', key, declared)}"
                    )
                    self._runtime.warn(Code.UNKNOWN_KEY, message, brain.run.actor, brain.tree.at)
        del self._waiting[-_BRAINS_A_TICK:]
        self.handed_out.clear()
        if len(self._runtime.shared) != self._shared_count:
            self._check_shared()

    def forget_all(self) -> None:
        self.handed_out.clear()
        self._waiting = []

    def _check_shared(self) -> None:
        """A game may keep shared keys of its own, so only one that looks like a declared key is suspect."""
        shared = self._runtime.shared
        added = list(islice(reversed(shared), max(0, len(shared) - self._shared_count)))
        self._shared_count = len(shared)
        declared = self._runtime.get(AssetTable).shared_keys
        for key in added[::-1]:
            meant = (
                isinstance(key, str)
                and key not in declared
                and next((one for one in declared if is_typo(key, one)), None)
            )
            if meant and self._is_new("", key):
                message = (
                    f"the game has written the shared key '{key}', which no asset declares. Did you mean '{meant}'?"
                )
                self._runtime.warn(Code.UNKNOWN_KEY, message)

    def _is_new(self, tree: str, key: object) -> bool:
        """Whether a key is still to be warned of. From now on it is not."""
        is_new = isinstance(key, str) and not key.startswith("_") and (tree, key) not in self._known
        if is_new:
            self._known.add((tree, key))
        return is_new
