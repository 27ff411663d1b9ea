"""The planning budget: how many sessions one tick may evaluate, open and close."""

from __future__ import annotations

import math
from collections.abc import Container
from itertools import islice

from treeai._core.actors import Actor


class Budget:
    """Shares each tick's evaluations out among the contexts that ask, those that have waited longest first.

    Attributes:
        queue: The contexts that were refused and have not evaluated since, oldest first, and whether each still asks.
            One that is paused or between sessions keeps its place, or a squad that often changes plans could starve.
        reserved: The first of those that ask, for which this tick keeps an evaluation.
        closings: How many more closed sessions this tick may take the orders of.
    """

    def __init__(self, limit: int | None) -> None:
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, int) or limit < 1):
            raise ValueError(f"planning_budget must be a whole number of at least 1, not {limit!r}")
        self.limit = limit
        self.queue: dict[Actor, bool] = {}
        self.reserved: dict[Actor, None] = {}
        self.closings = self._spare = math.inf

    def begin_tick(self, paused: Container[Actor]) -> None:
        if self.limit is not None:
            asking = (context for context, asks in self.queue.items() if asks and context not in paused)
            self.reserved = dict.fromkeys(islice(asking, self.limit))
            self._spare = self.limit - len(self.reserved)
            self.closings = self.limit

    def has_room(self, context: Actor) -> bool:
        """Whether a context would be admitted now."""
        return self._spare >= 1 or context in self.reserved

    def admits(self, context: Actor) -> bool:
        """Whether a context may evaluate now. If not, it waits."""
        if context in self.reserved:
            return True
        if self._spare < 1:
            self.queue[context] = True
            return False
        self._spare -= 1
        return True

    def suspend(self, context: Actor) -> None:
        """Pass a context over until it asks again. If this tick's turn is its own, it can still take that."""
        if context in self.queue:
            self.queue[context] = False

    def drop(self, context: Actor) -> None:
        """Take a context out of the queue, since it has evaluated or been removed."""
        self.queue.pop(context, None)
        self.reserved.pop(context, None)
