"""A world's lanes, as a game sees them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, overload

from treeai._core.actor import SIDES, Actor
from treeai._core.geometry import Position
from treeai._lanes.definitions import Lane

if TYPE_CHECKING:
    from treeai._lanes.system import LaneSystem


class Lanes(Sequence[Lane]):
    """`world.lanes` is the sequence of the field's lanes. Each is a `Lane`, and they are numbered from 0.

    Attributes:
        bounds: The field's lower and upper corners.
        axis: The axis that the lanes cut.
    """

    def __init__(self, system: LaneSystem) -> None:
        self.bounds = system.bounds
        self.axis = system.axis
        self._system = system

    def __len__(self) -> int:
        return self._system.settings.count

    @overload
    def __getitem__(self, index: int) -> Lane: ...
    @overload
    def __getitem__(self, index: slice) -> list[Lane]: ...
    def __getitem__(self, index: int | slice) -> Lane | list[Lane]:
        return list(self)[index] if isinstance(index, slice) else self._system.lane(range(len(self))[index])

    def __iter__(self) -> Iterator[Lane]:
        return map(self._system.lane, range(len(self)))

    def index_at(self, position: Sequence[float]) -> int:
        """The number of the lane that a position is in, or nearest to."""
        return self._system.index_at(position)

    def edge(self, side: str, along: float) -> Position:
        """The point on a side's edge of the field, at that coordinate on the axis that the lanes cut."""
        corner = self.bounds[SIDES.index(side)]
        return Position(
            [along if axis == self._system.across else coordinate for axis, coordinate in enumerate(corner)]
        )

    def report(self, actor: Actor) -> None:
        """Have an actor report its lane and power now, without waiting for its turn."""
        self._system.report(actor)
