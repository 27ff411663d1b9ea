"""Pools as they are written."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

from treeai._core.actors import Actor, Position, as_target
from treeai._core.diagnostics import Error, describe
from treeai._core.runtime import BaseContext
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.references import Asset
from treeai._language.schema.scalars import Duration
from treeai._systems.tactics.definitions.capacity import OF_TARGET, as_capacity


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Pool(Asset):
    """A limited resource that actors claim, such as attack tokens or beds. Each target has a count of its own.

    Attributes:
        capacity: How much can be claimed at once. An expression sees `target`.
        per: With [team], each team is counted apart.
        rest: How long a claim still counts after it is given back.
    """

    kind: ClassVar[str] = "pool"
    family: ClassVar[str] = "pool"

    capacity: Annotated[float | CheckedExpression, OF_TARGET] = 1
    per: tuple[Literal["team"], ...] = ()
    rest: Duration = 0.0

    def capacity_for(self, target: Actor | Position | None, ctx: BaseContext) -> float:
        if not isinstance(self.capacity, CheckedExpression):
            return self.capacity
        try:
            return as_capacity(self.capacity.evaluate(ctx, None if target is None else as_target(target)), ctx)
        except Exception as error:  # the node that asked gets the blame, and it may be in another file
            reason = str(error) if isinstance(error, Error) or type(error) is ValueError else describe(error)
            which = "with no target" if target is None else f"on {target}"
            raise Error(f"the capacity of the pool '{self.name}' {which} is ={self.capacity}: {reason}") from error
