"""The orders that wait in each unit's queue, as far as they differ from the tick before."""

from __future__ import annotations

from typing import Any

from treeai._core.actor import Actor
from treeai._core.order import Order
from treeai._review.replay.entries import order_data
from treeai._schema.codecs import Codecs
from treeai._world.world import World, systems_of


class Queues:
    """Gives a frame's `queues`."""

    def __init__(self, world: World, codecs: Codecs) -> None:
        self._world = world
        self._codecs = codecs
        self._seen: dict[Actor, list[Order]] = {}

    def sample(self) -> dict[str, list[dict[str, Any]]]:
        """Each unit's whole queue, if that has changed since the last call."""
        units = systems_of(self._world).orders.units
        now = {actor: unit.queue.copy() for actor, unit in units.items() if unit.queue}
        changed = [actor for actor in self._seen | now if now.get(actor) != self._seen.get(actor) and not actor.removed]
        self._seen = now
        return {actor.id: [order_data(order, self._codecs) for order in now.get(actor, ())] for actor in changed}
