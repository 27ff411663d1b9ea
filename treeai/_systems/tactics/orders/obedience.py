"""Whose brains let their orders run, and which sessions wait for the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from treeai._core.actors import Actor, gates_orders


class Obedience:
    """The `ObeyOrders` tasks of a world.

    Attributes:
        missed_by: For a unit that does not obey, the contexts whose sessions have lost it or passed it over.
        on_return: Told of each of those contexts, once the unit obeys.
    """

    def __init__(self) -> None:
        self._running: Counter[Actor] = Counter()
        self.missed_by: dict[Actor, tuple[Actor, ...]] = {}
        self.on_return: Callable[[Actor], None] = lambda context: None

    def obeys(self, actor: Actor) -> bool:
        """Whether an actor's brain lets its orders run just now."""
        return actor in self._running or not gates_orders(actor.brain)

    def start(self, actor: Actor) -> None:
        self._running[actor] += 1
        self.check_return(actor)

    def stop(self, actor: Actor) -> bool:
        """Whether that was the last of the actor's `ObeyOrders`."""
        self._running[actor] -= 1
        if is_last := not self._running[actor]:
            del self._running[actor]
        return is_last

    def miss(self, unit: Actor, context: Actor) -> None:
        """Have a context hear when a unit obeys."""
        if context not in (contexts := self.missed_by.get(unit, ())):
            self.missed_by[unit] = (*(other for other in contexts if not other.removed), context)

    def check_return(self, unit: Actor) -> None:
        if unit in self.missed_by and self.obeys(unit):
            for context in self.missed_by.pop(unit):
                self.on_return(context)
