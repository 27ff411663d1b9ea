"""Taking back what closed sessions gave, at once or in turn."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from treeai._core.actors import Actor, Order
from treeai._core.runtime import Data, Decoder, Encoder
from treeai._core.status import INTERRUPTED
from treeai._systems.tactics.definitions.capacity import CapacityPolicy
from treeai._systems.tactics.definitions.plans import BatchId
from treeai._systems.tactics.orders.ledger import Claim, Ledger, aimed, team_of
from treeai._systems.tactics.orders.system import Orders


class Closings:
    """The sessions that have closed, and whose orders and claims still stand.

    Attributes:
        waiting: By context, oldest first, the orders that its last evaluation left its units with.
    """

    def __init__(self, orders: Orders, ledger: Ledger) -> None:
        self.waiting: dict[Actor, dict[Actor, Order]] = {}
        self._orders = orders
        self._ledger = ledger

    def finish(self, context: Actor) -> None:
        """Release the claims of a context's closed session and end its orders, if that has not been done."""
        if (orders := self.waiting.pop(context, None)) is None:
            return
        for unit, claim in tuple(self._ledger.of(context).items()):  # first, as an order's exit may start an evaluation
            orders[unit] = claim.order
            self._ledger.release(unit)
        for order in orders.values():
            self._orders.end(order, INTERRUPTED, "its session closed")

    def free(self, units: Iterable[Actor]) -> None:
        """Finish the sessions whose orders those units have, since another wants them."""
        for unit in units:
            if (order := unit.order) is not None and order.owner is not None:
                self.finish(order.owner)

    def save(self, encode: Encoder) -> list[Data]:
        return [
            {"context": encode.actor(context), **save_orders(orders, self._ledger.of(context), encode)}
            for context, orders in self.waiting.items()
        ]

    def restore(self, saved: Iterable[Data], policy: CapacityPolicy | None, decode: Decoder) -> None:
        for data in saved:
            context = decode.actor(data["context"])
            self.waiting[context] = restore_orders(data, context, self._ledger, policy, decode)


def save_orders(orders: Mapping[Actor, Order], claims: Mapping[Actor, Claim], encode: Encoder) -> Data:
    """What one session has given."""
    return {
        "orders": [encode.order(order) for order in orders.values()],
        "assignments": [encode.order(claim.order) for claim in claims.values()],
        "claims": [encode.value(_terms(claim), "a claim") for claim in claims.values()],
    }


def restore_orders(
    data: Data, context: Actor, ledger: Ledger, policy: CapacityPolicy | None, decode: Decoder
) -> dict[Actor, Order]:
    """Put one session's claims in the ledger, and give its orders."""
    for order, terms in zip(map(decode.order, data["assignments"]), data["claims"], strict=True):
        capacity, batch, until, team = decode.value(terms)
        hold = ledger.rooms.planned.get(order.unit)
        ledger.hold(
            aimed(Claim(context, order, None, hold and hold.spot, capacity, BatchId(*batch), until), policy, team)
        )
    return {order.unit: order for order in map(decode.order, data["orders"])}


def _terms(claim: Claim) -> list[Any]:
    """What a save needs of a claim, beside its order."""
    return [claim.capacity, list(claim.batch), claim.until, team_of(claim)]
