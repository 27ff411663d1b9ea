"""Positions and the distance between things."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from math import inf, isfinite, sqrt
from operator import itemgetter
from typing import TYPE_CHECKING, Any


class Position(tuple[float, ...]):
    """A position is a tuple of two or three coordinates. It adds and scales as a vector, and equals a list of them.

    >>> treeai.Position(3, 4) + (1, 0) == [4, 4]
    True
    """

    __slots__ = ()
    _visible = ("x", "y", "z")

    def __new__(cls, coordinates: Iterable[float] | float, *more: float) -> Position:
        given: Any = (coordinates, *more) if more else coordinates
        if type(given) is tuple and len(given) == 2:  # by far the most usual
            x, y = given
            if type(x) is float is type(y) and isfinite(x + y):
                return tuple.__new__(cls, given)
        try:
            position = tuple.__new__(cls, map(float, () if isinstance(given, str) else given))
        except (TypeError, ValueError, OverflowError):
            position = tuple.__new__(cls)
        if not 2 <= len(position) <= 3 or not isfinite(sum(position)):
            raise ValueError(f"a position is two or three finite numbers, not {given!r}")
        return position

    if TYPE_CHECKING:

        @property
        def x(self) -> float: ...
        @property
        def y(self) -> float: ...

    else:  # read without a call into Python
        x = property(itemgetter(0), doc="The first coordinate.")
        y = property(itemgetter(1), doc="The second coordinate.")

    @property
    def z(self) -> float:
        """The third coordinate, which is 0 for a 2D position."""
        return self[2] if len(self) == 3 else 0.0

    def __eq__(self, other: object) -> bool:
        return tuple.__eq__(self, tuple(other) if isinstance(other, list) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __add__(self, other: Sequence[float]) -> Position:  # type: ignore[override]
        if len(self) == 2 and type(other) is tuple and len(other) == 2:  # as for each point of a grid
            x, y = self[0] + other[0], self[1] + other[1]
            if type(x) is type(y) is float and isfinite(x + y):
                return tuple.__new__(Position, (x, y))
        return Position([a + b for a, b in zip_longest(self, other, fillvalue=0.0)])

    def __sub__(self, other: Sequence[float]) -> Position:
        return Position([a - b for a, b in zip_longest(self, other, fillvalue=0.0)])

    def __rsub__(self, other: Sequence[float]) -> Position:
        return Position(other) - self

    def __mul__(self, factor: float) -> Position:  # type: ignore[override]
        return Position([a * factor for a in self])

    def __truediv__(self, divisor: float) -> Position:
        return Position([a / divisor for a in self])

    def __neg__(self) -> Position:
        return ORIGIN - self

    __radd__ = __add__
    __rmul__ = __mul__  # type: ignore[assignment]

    def __str__(self) -> str:
        return f"({', '.join(f'{coordinate:g}' for coordinate in self)})"


ORIGIN = Position((0, 0))


def position_of(thing: Any) -> Position:
    """The position of an actor, a target or a list of coordinates."""
    position = thing if type(thing) is Position else getattr(thing, "position", thing)
    return position if type(position) is Position else Position(position)


def coordinates(thing: Any) -> tuple[float, float, float]:
    """The x, y and z of an actor, a target or a list of coordinates."""
    position = position_of(thing)
    return position[0], position[1], position.z


def flat_coordinates(thing: Any) -> tuple[float, float]:
    """The x and y of an actor, a target or a list of coordinates. Raises `ValueError` if it has a z."""
    try:
        x, y = thing._raw_position
        if type(x) is float and type(y) is float and x - x == y - y:  # which NaN and infinity are not
            return x, y
    except AttributeError:
        pass
    x, y = position_of(thing)
    return x, y


def distance(a: Any, b: Any) -> float:
    """Measure the straight line between two actors, targets or positions.

    >>> treeai.distance(npc, (3, 4))
    5.0
    """
    p = a if type(a) is Position else getattr(a, "_raw_position", None)
    if p is None:
        p = getattr(a, "position", a)
    q = b if type(b) is Position or type(b) is tuple else getattr(b, "_raw_position", None)
    if q is None:
        q = getattr(b, "position", b)
    try:
        if len(p) == 2 == len(q):  # with no `Position` made for either
            x, y = p
            to_x, to_y = q
            dx = x - to_x
            dy = y - to_y
            if type(dx) is not float or type(dy) is not float:
                dx, dy = float(x) - float(to_x), float(y) - float(to_y)
            if (gap := sqrt(dx * dx + dy * dy)) < inf:
                return gap
    except (TypeError, ValueError, OverflowError):
        pass
    (x, y, z), (to_x, to_y, to_z) = coordinates(a), coordinates(b)
    dx, dy, dz = x - to_x, y - to_y, z - to_z
    # Not math.dist: NumPy must be able to give the very same bits, or ties would break differently.
    return sqrt(dx * dx + dy * dy + dz * dz)
