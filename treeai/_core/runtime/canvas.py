"""Debug drawing: a game's map, and the shapes that its tasks draw."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from treeai._core.actors.geometry import Position, position_of

_LONGEST_TEXT = 1000
_COLOR_TEXT = re.compile(r"[A-Za-z]{1,30}|#(?:[0-9A-Fa-f]{3,4}|[0-9A-Fa-f]{6}|[0-9A-Fa-f]{8})")


class _Placed(Protocol):
    @property
    def position(self) -> Iterable[float]: ...


Place = _Placed | Iterable[float]
Color = str | Iterable[float] | None


class Shape(NamedTuple):
    """One thing that was drawn. `kind` is the name of the canvas's method, and a field that it lacks is None."""

    kind: str
    points: tuple[Position, ...]
    color: str | None
    width: float | None = None
    radius: float | None = None
    fill: bool | None = None
    text: str | None = None


class Canvas:
    """The drawing surface of `Game.draw` and `ctx.debug`. It is false, and does nothing, while nobody watches.

    A place is an actor, a target, or two or three of the world's coordinates. A color is a CSS name, "#rrggbb", or
    red, green, blue and perhaps alpha, each from 0 to 255. A bad shape raises `ValueError`.
    """

    __slots__ = ("_add",)

    def __init__(self, add: Callable[[Shape], object] | None = None) -> None:
        self._add = add

    def __bool__(self) -> bool:
        return self._add is not None

    def line(self, start: Place, end: Place, color: Color = None, width: float = 1) -> None:
        """Draw a straight line. Its width is in pixels, whatever the zoom."""
        if self._add:
            self._add(Shape("line", _points("line", (start, end)), _color(color), _size("a line's width", width)))

    def rect(self, corner: Place, opposite_corner: Place, color: Color = None, fill: bool = False) -> None:
        """Draw a rectangle whose sides run along the axes."""
        if self._add:
            self._add(Shape("rect", _points("rect", (corner, opposite_corner)), _color(color), fill=bool(fill)))

    def circle(self, center: Place, radius: float, color: Color = None, fill: bool = False) -> None:
        """Draw a circle. Its radius is in the world's units."""
        if self._add:
            radius = _size("a circle's radius", radius)
            self._add(Shape("circle", _points("circle", (center,)), _color(color), radius=radius, fill=bool(fill)))

    def polygon(self, points: Iterable[Place], color: Color = None, fill: bool = False) -> None:
        """Draw a closed shape through three or more places."""
        if self._add:
            corners = _points("polygon", points)
            if len(corners) < 3:
                raise ValueError(f"a polygon needs at least 3 points, not {len(corners)}")
            self._add(Shape("polygon", corners, _color(color), fill=bool(fill)))

    def text(self, position: Place, text: object, color: Color = None) -> None:
        """Write one line, centered on a place. It has the same size whatever the zoom."""
        if self._add:
            self._add(Shape("text", _points("text", (position,)), _color(color), text=str(text)[:_LONGEST_TEXT]))


UNWATCHED = Canvas()


def _points(kind: str, places: Iterable[Place]) -> tuple[Position, ...]:
    try:
        return tuple(map(position_of, places))
    except (TypeError, ValueError) as error:
        raise ValueError(f"the {kind} cannot be drawn: {error}") from None


def _size(name: str, size: float) -> float:
    with suppress(TypeError, OverflowError):
        if math.isfinite(size) and size >= 0:
            return float(size)
    raise ValueError(f"{name} is a finite number of at least 0, not {size!r}")


def _color(color: Any) -> str | None:
    """Convert a color to its CSS form."""
    if color is None or (isinstance(color, str) and _COLOR_TEXT.fullmatch(color)):
        return color
    with suppress(TypeError, ValueError, OverflowError):
        if len(color) in (3, 4):
            return f"#{bytes(round(channel) for channel in color).hex()}"
    raise ValueError(f"a color is a CSS name, '#rrggbb', or three or four numbers from 0 to 255, not {color!r}")
