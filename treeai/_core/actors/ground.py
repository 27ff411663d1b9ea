"""Which two axes lie on the ground."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from treeai._core.actors.geometry import Position
from treeai._core.diagnostics.errors import Location, asset_error

Up = Literal["y", "z"]
Bounds = tuple[Position, Position]
DEFAULT_BOUNDS: Bounds = (Position((0, 0)), Position((100, 80)))


class Ground:
    """The plane that patterns and maps are laid out on.

    Attributes:
        up: The axis that is not on it.
        axes: The two that are: "xy" or "xz".
    """

    def __init__(self, up: Up) -> None:
        if up not in ("y", "z"):
            raise ValueError(f"up is 'y' or 'z', not {up!r}")
        self.up = up
        self.axes = "xy" if up == "z" else "xz"

    def lift(self, point: Sequence[float]) -> Sequence[float]:
        """Turn two coordinates on the ground into the world's. Three coordinates are returned as they are."""
        return (point[0], 0.0, point[1]) if self.up == "y" and len(point) == 2 else point

    def bounds(self, corners: Bounds, at: Location | None = None) -> Bounds:
        """The corners of a field as positions: one of two numbers is on the ground. Raises `AssetError`."""
        low, high = (Position(self.lift(corner)) for corner in corners)
        if not all(getattr(low, axis) < getattr(high, axis) for axis in self.axes):
            axes = " and ".join(self.axes)
            raise asset_error(f"the first corner of the bounds must be below the second, in both {axes}", at)
        return low, high

    def from_above(self, position: Sequence[float]) -> Sequence[float]:
        """A position's coordinates in a map's order: the two along the ground, and then any height."""
        if self.up == "z":
            return position
        return position[0], position[2] if len(position) == 3 else 0.0, position[1]
