"""What an evaluation is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from treeai._core.actors import Actor, Order, Target
from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext
from treeai._systems.tactics.definitions.capacity import CapacityPolicy
from treeai._systems.tactics.definitions.faults import Faults
from treeai._systems.tactics.definitions.plans import InlinePlan
from treeai._systems.tactics.orders.ledger import Ledger
from treeai._systems.tactics.orders.system import Orders


@dataclass(slots=True)
class Inputs:
    """All that one evaluation reads.

    Attributes:
        at: Where its session was opened.
        before: The orders that the session's last evaluation left its units with.
        opened_at: Where the session of another context was opened.
        faults: What has gone wrong in it so far.
        has_numpy: Whether NumPy has been imported, for large batches. The results are the same without it.
    """

    ctx: BaseContext
    plan: InlinePlan
    at: Location
    before: Mapping[Actor, Order]
    orders: Orders
    ledger: Ledger
    policy: CapacityPolicy | None
    opened_at: Callable[[Actor], Location | None]
    faults: Faults
    has_numpy: bool


class Pool(NamedTuple):
    """The targets that the sources gave, with what is asked of them most in lists of its own."""

    targets: list[Target]
    actors: list[Actor | None]
    source_tags: list[str | None]
    are_actors: bool
