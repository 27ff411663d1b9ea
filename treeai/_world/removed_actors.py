"""Keeping removed actors from holding on to each other.

A removed actor can still be read, and may name another, who names a third. One old key would then keep all the dead of
a long game. So a removed actor that another removed one names is replaced there by a likeness, which names no actor.
"""

from __future__ import annotations

import dataclasses
import heapq
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any
from weakref import WeakKeyDictionary, WeakSet, ref

from treeai._core.actors import Actor, Order, Target, as_target
from treeai._core.runtime import Event
from treeai._systems.brains.brain import RunningBrain
from treeai._systems.senses.memory import Contact

_DEEPEST = 4  # levels of lists and mappings
_SEQUENCES = (list, tuple, set, frozenset)
_LOOKED_INTO = (Actor, Target, Order, Event, Contact, dict, *_SEQUENCES)


class Remains:
    """One that names a living actor is looked at again after 1, 4, 16 and so on more removals, which costs little."""

    def __init__(self) -> None:
        self._count = 0
        self._waiting: list[tuple[int, int, int, ref[Actor]]] = []  # when it is due, its number, and how long it waited
        self._likenesses: WeakKeyDictionary[Actor, Actor] = WeakKeyDictionary()
        self._made: WeakSet[Actor] = WeakSet()

    def add(self, actor: Actor) -> None:
        if isinstance(actor.brain, RunningBrain):
            actor.brain.let_go()
        self._count += 1
        if self._settle(actor):
            heapq.heappush(self._waiting, (self._count + 1, self._count, 1, ref(actor)))
        while self._waiting and self._waiting[0][0] <= self._count:
            _, number, wait, weak = heapq.heappop(self._waiting)
            if (earlier := weak()) is not None and self._settle(earlier):
                heapq.heappush(self._waiting, (self._count + 4 * wait, number, 4 * wait, weak))

    def _settle(self, actor: Actor) -> bool:
        """Replace the removed actors that one names. Returns whether it also names any that live."""
        living = []

        def replace(other: Actor) -> Actor:
            if not other.removed:
                living.append(other)
            return self._likeness(other) if other.removed and other is not actor else other

        for values in _holdings(actor):
            _replace_in(values, replace)
        return bool(living)

    def _likeness(self, actor: Actor) -> Actor:
        if actor in self._made:
            return actor
        if actor not in self._likenesses:
            likeness = self._likenesses[actor] = object.__new__(type(actor))
            for name in (name for name in Actor.__slots__ if not name.startswith("__")):
                object.__setattr__(likeness, name, None if name == "_brain" else getattr(actor, name))
            vars(likeness).update(vars(actor))
            _replace_in(vars(likeness), lambda other: None)
            self._made.add(likeness)
        return self._likenesses[actor]


def _holdings(actor: Actor) -> Iterator[MutableMapping[str, Any]]:
    """Its properties and its keys. What is on its body is the game's."""
    yield vars(actor)
    if isinstance(actor.brain, RunningBrain):
        yield actor.brain.run.runner.ctx.blackboard


def _replace_in(values: MutableMapping[str, Any], replace: Callable[[Actor], Actor | None]) -> None:
    for key, value in tuple(values.items()):
        if isinstance(value, _LOOKED_INTO):
            values[key] = _replaced(value, replace, _DEEPEST)


def _replaced(value: Any, replace: Callable[[Actor], Actor | None], depth: int) -> Any:
    """A value with other actors in it. A list or a mapping that changes is copied, since the living may share it."""
    if isinstance(value, Actor):
        return replace(value)
    if isinstance(value, Target) and value.actor is not None:
        actor = replace(value.actor)
        return value if actor is value.actor else actor and as_target(actor)
    if isinstance(value, Contact):
        actor = replace(value.actor)
        return value if actor is value.actor else actor and dataclasses.replace(value, actor=actor)
    if isinstance(value, Order):
        return value if all(_replaced(part, replace, 0) is part for part in (value.unit, value.target)) else None
    if isinstance(value, Event):
        payload = _replaced(value.payload, replace, depth)
        return value if payload is value.payload else Event(value.tag, payload)
    if not depth or type(value) not in (dict, *_SEQUENCES):
        return value
    olds = [part for item in value.items() for part in item] if isinstance(value, dict) else list(value)
    news = [_replaced(part, replace, depth - 1) if isinstance(part, _LOOKED_INTO) else part for part in olds]
    if all(new is old for new, old in zip(news, olds, strict=True)):
        return value
    return dict(zip(news[::2], news[1::2], strict=True)) if isinstance(value, dict) else type(value)(news)
