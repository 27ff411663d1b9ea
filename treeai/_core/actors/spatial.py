"""Which actors are near a place."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Iterable
from math import dist, floor
from typing import Protocol

from treeai._core.actors.actor import Actor
from treeai._core.actors.bodies import position_getter
from treeai._core.actors.geometry import Position, distance
from treeai._core.actors.ground import Ground
from treeai._core.diagnostics.warning_codes import Code

_MOST_SCANNED = 200  # bodies, beyond which a game is told of `index_bodies`
_SLACK = 1 / 16  # of the finest grid's cell: how far an actor may stray before it is put in its place again
_FINEST_STAND_IN = 64  # times finer than the grid that it stands in for
_LOOKS_AN_ENTRY = 16  # what putting an entry in a new grid costs, in looks at a cell
_FEW_ROWS = 6
_SMALLEST_CELL = 2.0**-8
_LARGEST_RADIUS = 1e100

_ORIGIN = (0.0, 0.0, 0.0)
_NOWHERE = (math.nan, math.nan, math.nan)

_Found = list[tuple[int, float, Actor]]  # actors in spawn order, each after its serial and the distance of its entry


class Acting(Protocol):
    """A brain or a command whose tasks have run, and may have moved its actor's body."""

    actor: Actor
    ticking: bool


class _Entry:
    """Where an actor was when it was last put in its place.

    Attributes:
        read: Gives the actor's position now, unchecked, when it is called with `source`.
        seen: That place, with as many coordinates as the actor has. It is empty if the actor is nowhere.
        place: The same with three coordinates, which are NaN if it is nowhere.
    """

    __slots__ = ("actor", "place", "read", "seen", "serial", "source")

    def __init__(self, actor: Actor, serial: int) -> None:
        self.actor = actor
        self.read, self.source = position_getter(actor)
        self.serial = serial
        self.seen: tuple[float, ...] = _NOWHERE
        self.place: tuple[float, ...] = _NOWHERE


class _Cell(dict[_Entry, None]):
    """The entries in one square of a grid."""

    __slots__ = ("column", "row")
    column: int
    row: int


class _Grid:
    """Square cells of one size, on the ground. It catches up with those who have moved only when it is asked."""

    def __init__(self, size: float, entries: Iterable[_Entry], ground: Ground) -> None:
        self.size = size
        self.moved = dict.fromkeys(entries)
        self._depth = 1 if "y" in ground.axes else 2  # the axis that rows cut
        self._columns: dict[int, dict[int, _Cell]] = {}
        self._cell_of: dict[_Entry, _Cell] = {}

    def remove(self, entry: _Entry) -> None:
        cell = self._cell_of.pop(entry, None)
        if cell is not None:
            del cell[entry]
            if not cell:
                del self._columns[cell.column][cell.row]
                if not self._columns[cell.column]:
                    del self._columns[cell.column]

    def around(self, centre: tuple[float, ...], reach: float) -> list[_Entry]:
        """The entries in every cell that a square touches."""
        size = self.size
        x = centre[0]
        depth = centre[self._depth]
        if self.moved:
            self._catch_up()
        found: list[_Entry] = []
        rows = range(floor((depth - reach) / size), floor((depth + reach) / size) + 1)
        is_short = len(rows) < _FEW_ROWS
        columns = self._columns
        for column in range(floor((x - reach) / size), floor((x + reach) / size) + 1):
            if column in columns:
                cells = columns[column]
                for row in rows if is_short or len(rows) <= len(cells) else [row for row in cells if row in rows]:
                    if row in cells:
                        found += cells[row]
        return found

    def _catch_up(self) -> None:
        size = self.size
        depth = self._depth
        for entry in self.moved:
            try:
                column = floor(entry.place[0] / size)
                row = floor(entry.place[depth] / size)
            except (ValueError, OverflowError):  # nowhere, or beyond the reach of any query that uses a grid
                self.remove(entry)
                continue
            cell = self._cell_of.get(entry)
            if cell is None or cell.column != column or cell.row != row:
                self.remove(entry)
                cells = self._columns.setdefault(column, {})
                if row not in cells:
                    cells[row] = _Cell()
                    cells[row].column = column
                    cells[row].row = row
                cells[row][entry] = None
                self._cell_of[entry] = cells[row]
        self.moved.clear()


class SpatialIndex:
    """A grid for each size of query that has been made, so that the cost of one never depends on the others.

    An actor tells the index when it moves, and a body cannot. So all bodies are read again for each query; or, if the
    game has given its word (`trusts_bodies`), once in a tick, and after that only those whose own tasks have run.

    An entry is moved only once its actor has strayed by some slack. A query looks that much further, and measures
    the true distance of those who are about as far as its edge.

    Attributes:
        acting: While all bodies have been read in this tick, the runs that have been ticked since the last query.
    """

    def __init__(self, ground: Ground, trusts_bodies: bool, warn: Callable[[Code, str, Actor], None]) -> None:
        self.trusts_bodies = trusts_bodies
        self.acting: list[Acting] | None = None
        self._ground = ground
        self._warn = warn
        self._entries: dict[Actor, _Entry] = {}
        self._bodies: dict[_Entry, None] = {}
        self._moved: dict[Actor, None] = {}
        self._added: dict[_Entry, None] = {}
        self._grids: dict[float, _Grid] = {}
        # By the size of a grid that has not been made, what its stand-ins have cost.
        self._looks: dict[float, float] = {}
        self._slack = 0.0
        # The last search, until an entry moves: its centre, its radius, and what `_search` gave.
        self._searched: tuple[tuple[float, ...], float, _Found] | None = None
        self._has_read_bodies = False
        self._has_advised = False

    def add(self, actor: Actor, serial: int) -> None:
        entry = self._entries[actor] = _Entry(actor, serial)
        self._added[entry] = None
        if actor.body is not None:
            self._bodies[entry] = None

    def move(self, actor: Actor) -> None:
        if actor in self._entries:
            self._moved[actor] = None

    def remove(self, actor: Actor) -> None:
        self._moved.pop(actor, None)
        self._searched = None
        if entry := self._entries.pop(actor, None):
            self._bodies.pop(entry, None)
            self._added.pop(entry, None)
            for grid in self._grids.values():
                grid.moved.pop(entry, None)
                grid.remove(entry)
        if not self._entries:
            for table in (self._entries, self._bodies, self._moved, self._added, self._grids):
                table.clear()  # a dictionary keeps its size until it is cleared

    def begin_tick(self) -> None:
        self.acting = [] if self.trusts_bodies else None

    def end_tick(self) -> None:
        self.acting = None
        self._has_read_bodies = False

    def near(self, centre: Position, radius: float) -> list[Actor]:
        """The actors within `radius`, in spawn order."""
        radius = float(radius)
        place = centre[:] if len(centre) == 3 else (centre[0], centre[1], 0.0)
        self._catch_up()
        last = self._searched
        if last is None or last[0] != place or not radius <= last[1] <= 4 * radius:
            last = self._searched = (place, radius, self._search(place, radius))
        doubt = self._slack + radius * 1e-9 + 1e-150  # also for rounding
        inner = radius - doubt if radius < _LARGEST_RADIUS else -1.0
        actors = []
        for _, gap, actor in last[2]:
            if gap < inner or (gap <= radius + doubt and distance(centre, actor) <= radius):
                actors.append(actor)
        return actors

    def _search(self, centre: tuple[float, ...], radius: float) -> _Found:
        """The actors that may be within a radius."""
        is_ordinary = 0.0 <= radius < _LARGEST_RADIUS and dist(centre, _ORIGIN) < _LARGEST_RADIUS
        grid = self._grid_for(radius) if is_ordinary else None
        reach = self._slack + radius * (1 + 1e-9) + 1e-150
        found = []
        for entry in self._entries.values() if grid is None else grid.around(centre, reach):
            if (gap := dist(centre, entry.place)) <= reach:
                found.append((entry.serial, gap, entry.actor))
        found.sort()
        return found

    def _grid_for(self, radius: float) -> _Grid:
        """The grid whose cells suit a radius. Until making that would pay off, a finer one stands in."""
        size = math.ldexp(1.0, math.frexp(radius)[1]) if radius > _SMALLEST_CELL else _SMALLEST_CELL  # a power of two
        if size not in self._grids:
            finer = max((other for other in self._grids if size / _FINEST_STAND_IN <= other < size), default=None)
            if finer is not None and self._looks.get(size, 0) < _LOOKS_AN_ENTRY * len(self._entries):
                self._looks[size] = self._looks.get(size, 0) + (2 * radius / finer + 1) ** 2
                return self._grids[finer]
            self._grids[size] = _Grid(size, self._entries.values(), self._ground)
            self._slack = min(self._grids) * _SLACK
            self._follow(self._entries.values())
        return self._grids[size]

    def _catch_up(self) -> None:
        entries = self._entries
        acting = self.acting
        if self._added:
            added = list(self._added)
            self._added.clear()
            self._locate(added)
        acted = []
        if acting:
            runs = acting.copy()
            acting.clear()
            for run in runs:
                if run.ticking:
                    acting.append(run)
                if run.actor in entries:
                    acted.append(entries[run.actor])
        if self._has_read_bodies:
            self._follow(acted)
        elif self._bodies:
            self._follow(self._bodies)
            self._has_read_bodies = acting is not None
            self._advise()
        if self._moved:
            moved = [entries[actor] for actor in self._moved]
            self._moved.clear()
            self._follow(moved)

    def _follow(self, entries: Iterable[_Entry]) -> None:
        """Move the entries of those who have strayed."""
        slack = self._slack
        strays = []
        for entry in entries:
            read = entry.read  # apart from the call, since Python would first look for a method
            try:
                if not dist(read(entry.source), entry.seen) <= slack:
                    strays.append(entry)
            except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
                strays.append(entry)
        if strays:
            self._locate(strays)

    def _locate(self, entries: list[_Entry]) -> None:
        self._searched = None
        for entry in entries:
            try:
                position = entry.actor.position
            except (AttributeError, ValueError) as error:
                if entry.seen != ():
                    self._warn(
                        Code.INVALID_BODY, f"'{entry.actor}' is left out of spatial queries: {error}", entry.actor
                    )
                entry.seen = ()
                entry.place = _NOWHERE
            else:
                entry.seen = position[:]  # a plain tuple, which the garbage collector does not track
                entry.place = entry.seen if len(position) == 3 else (position[0], position[1], 0.0)
        for grid in self._grids.values():
            grid.moved.update(dict.fromkeys(entries))

    def _advise(self) -> None:
        if len(self._bodies) > _MOST_SCANNED and not (self.trusts_bodies or self._has_advised):
            self._has_advised = True
            logging.getLogger("treeai").warning(
                "each spatial query reads all %d bodies. If, within a tick, a body moves only by its own actor's "
                "tasks or by an assignment to actor.position, pass index_bodies=True to World [%s]",
                len(self._bodies),
                Code.UNINDEXED_BODIES,
            )
