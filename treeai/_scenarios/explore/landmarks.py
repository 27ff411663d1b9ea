"""The situations that a run passes through. A search goes on from those that few runs have reached."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from treeai._core.actors import Actor
from treeai._core.runtime import TraceEvent
from treeai._scenarios.inputs import TolerantPlay
from treeai._systems.states.trace import StateChanged
from treeai._world.world import probe_of

_LARGEST_COUNT = 32  # a key's value up to this may be a count or a phase, so a new one is progress
_LARGEST_GROUP = 4  # the states of more actors have too many mixes


class Landmarks:
    """Notes a play's mock calls, and the states and keys of each actor that gets an input or changes its state.

    Attributes:
        first: Each with the first tick that had it.
    """

    def __init__(self, play: TolerantPlay, first: dict[Hashable, int]) -> None:
        self.first = first
        self._play = play
        self._applied = 0
        self._changed: dict[Actor | None, None] = {}
        probe_of(play.world).attach(self._hear)

    def _hear(self, event: TraceEvent) -> None:
        if type(event) is StateChanged:
            self._changed[event.actor] = None

    def after(self, tick: int) -> None:
        play = self._play
        for _, call in play.mocks.calls:
            self.first.setdefault(call, tick)
        while self._applied < len(play.applied):
            self._changed[play.world.actor(play.applied[self._applied].actor or "")] = None
            self._applied += 1
        if self._changed:
            for landmark in self._situation():
                self.first.setdefault(landmark, tick)
            self._changed.clear()

    def _situation(self) -> Iterator[Hashable]:
        world = self._play.world
        yield from _phases(world.shared)
        for brain in (actor.brain for actor in self._changed if actor and actor.brain):
            place = (brain.name, brain.state)
            yield place
            yield from ((place, phase) for phase in _phases(brain.blackboard))
        if len(self._play.spawned) <= _LARGEST_GROUP:
            yield tuple(actor.brain and actor.brain.state for actor in world.actors)


def _phases(keys: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in keys.items():
        if type(value) in (bool, str) or (type(value) is int and abs(value) <= _LARGEST_COUNT):
            yield key, value
        elif type(value) in (int, float) and abs(value) < 1e15:  # only roughly
            yield key, (value > 0, (int(value) ** 8).bit_length())
        elif type(value) is list:
            yield key, min(len(value), _LARGEST_COUNT)
        else:
            yield key, value is None
