"""Which actors are near a place."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Iterable
from math import floor
from operator import attrgetter
from typing import Any, Protocol

from treeai._core.actors.actor import Actor
from treeai._core.actors.bodies import position_getter
from treeai._core.actors.geometry import Position
from treeai._core.actors.ground import Ground
from treeai._core.diagnostics.warning_codes import Code

_MOST_SCANNED = 200  # bodies, beyond which a game is told of `index_bodies`
_MOST_ANSWERS = 8
_FINEST_STAND_IN = 64  # times finer than the grid that it stands in for
_LOOKS_AN_ENTRY = 16  # what putting an entry in a new grid costs, in looks at a cell
_SMALLEST_CELL = 2.0**-8
_LARGEST_RADIUS = 1e100

_SERIAL = attrgetter("serial")


class Acting(Protocol):
    """A brain or a command whose tasks have run, and may have moved its actor's body."""

    actor: Actor
    ticking: bool


class _Entry:
    """Where an actor was last seen. `seen` is the position as its body gave it, and `x` is NaN if it is nowhere."""

    __slots__ = ("actor", "read", "seen", "serial", "x", "y", "z")

    def __init__(self, actor: Actor, serial: int) -> None:
        self.actor = actor
        self.read: Any = None if actor.body is None else position_getter(actor)
        self.serial = serial
        self.seen: Any = None
        self.x = self.y = self.z = math.nan


class _Cell(dict[_Entry, None]):
    """The entries in one square of a grid."""

    __slots__ = ("column", "row")
    column: int
    row: int


class _Grid:
    """Square cells of one size, on the ground. It catches up with those who have moved only when it is asked.

    Attributes:
        looks: How many columns and cells its last query looked at.
    """

    def __init__(self, size: float, entries: Iterable[_Entry], ground: Ground) -> None:
        self.size = size
        self.moved = dict.fromkeys(entries)
        self.looks = 0
        self._rows_cut_y = "y" in ground.axes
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

    def around(self, x: float, y: float, z: float, reach: float) -> list[_Entry]:
        """The entries in every cell that a square touches."""
        size = self.size
        depth = y if self._rows_cut_y else z
        if self.moved:
            self._catch_up()
        found: list[_Entry] = []
        columns = range(floor((x - reach) / size), floor((x + reach) / size) + 1)
        rows = range(floor((depth - reach) / size), floor((depth + reach) / size) + 1)
        looks = len(columns)
        for column in columns:
            if cells := self._columns.get(column):
                some, others = (rows, cells) if len(rows) <= len(cells) else (cells, rows)
                looks += len(some)
                for row in some:
                    if row in others:
                        found += cells[row]
        self.looks = looks
        return found

    def _catch_up(self) -> None:
        size = self.size
        rows_cut_y = self._rows_cut_y
        for entry in self.moved:
            try:
                column = floor(entry.x / size)
                row = floor((entry.y if rows_cut_y else entry.z) / size)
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
        self._grids: dict[float, _Grid] = {}
        self._looks: dict[float, int] = {}  # by the size of a grid that has not been made, what its stand-ins have cost
        self._centre: tuple[float, ...] = ()
        self._answers: dict[float, list[_Entry]] = {}  # around that centre, by radius, until someone moves
        self._has_read_bodies = False
        self._has_advised = False

    def add(self, actor: Actor, serial: int) -> None:
        entry = self._entries[actor] = _Entry(actor, serial)
        self._moved[actor] = None
        if actor.body is not None:
            self._bodies[entry] = None

    def move(self, actor: Actor) -> None:
        if actor in self._entries:
            self._moved[actor] = None

    def remove(self, actor: Actor) -> None:
        self._moved.pop(actor, None)
        self._answers.clear()
        if entry := self._entries.pop(actor, None):
            self._bodies.pop(entry, None)
            for grid in self._grids.values():
                grid.moved.pop(entry, None)
                grid.remove(entry)
        if not self._entries:
            for table in (self._entries, self._bodies, self._moved, self._grids):
                table.clear()  # a dictionary keeps its size until it is cleared

    def begin_tick(self) -> None:
        self.acting = [] if self.trusts_bodies else None

    def end_tick(self) -> None:
        self.acting = None
        self._has_read_bodies = False

    def near(self, centre: Position, radius: float) -> list[Actor]:
        """The actors within `radius`, in spawn order."""
        self._catch_up()
        place = centre[:]
        if place != self._centre or len(self._answers) > _MOST_ANSWERS:
            self._centre = place
            self._answers.clear()
        radius = float(radius)
        if radius not in self._answers:
            self._answers[radius] = self._search(place[0], place[1], place[2] if len(place) == 3 else 0.0, radius)
        return [entry.actor for entry in self._answers[radius]]

    def _search(self, x: float, y: float, z: float, radius: float) -> list[_Entry]:
        nearby: Iterable[_Entry] | None = None
        for wider, entries in self._answers.items():
            if radius < wider <= 2 * radius:
                nearby = entries
        if nearby is None:
            is_ordinary = 0 <= radius < _LARGEST_RADIUS and abs(x) + abs(y) + abs(z) < _LARGEST_RADIUS
            nearby = self._around(x, y, z, radius) if is_ordinary else self._entries.values()
        sqrt = math.sqrt
        found = []
        for entry in nearby:
            dx = x - entry.x
            dy = y - entry.y
            dz = z - entry.z
            if sqrt(dx * dx + dy * dy + dz * dz) <= radius:  # as `distance` has it, to the last bit
                found.append(entry)
        found.sort(key=_SERIAL)
        return found

    def _around(self, x: float, y: float, z: float, radius: float) -> list[_Entry]:
        """Search the grid whose cells suit the radius. Until making that grid would pay off, search a finer one."""
        size = max(math.ldexp(1.0, math.frexp(radius)[1]), _SMALLEST_CELL)  # the next power of two
        reach = radius * (1 + 1e-9) + 1e-150  # a shorter distance may round to 0
        if size not in self._grids:
            finer = max((other for other in self._grids if size / _FINEST_STAND_IN <= other < size), default=None)
            if finer is not None and self._looks.get(size, 0) < _LOOKS_AN_ENTRY * len(self._entries):
                found = self._grids[finer].around(x, y, z, reach)
                self._looks[size] = self._looks.get(size, 0) + self._grids[finer].looks
                return found
            self._grids[size] = _Grid(size, self._entries.values(), self._ground)
        return self._grids[size].around(x, y, z, reach)

    def _catch_up(self) -> None:
        entries = self._entries
        acting = self.acting
        if acting is not None and self._has_read_bodies:
            self._read([entry for run in acting if (entry := entries.get(run.actor)) and entry.read is not None])
        elif self._bodies:
            self._read(self._bodies)
            self._has_read_bodies = acting is not None
            self._advise()
        if acting and (len(acting) > 1 or not acting[0].ticking):
            acting[:] = [run for run in acting if run.ticking]
        if self._moved:
            moved = [entries[actor] for actor in self._moved]
            self._moved.clear()
            self._locate(moved)

    def _read(self, bodies: Iterable[_Entry]) -> None:
        try:
            moved = [entry for entry in bodies if tuple(entry.read(entry.actor.body)) != entry.seen]
        except (AttributeError, LookupError, TypeError):
            moved = list(bodies)
        if moved:
            self._locate(moved)

    def _locate(self, entries: list[_Entry]) -> None:
        self._answers.clear()
        for entry in entries:
            try:
                position = entry.actor.position
            except (AttributeError, ValueError) as error:
                if entry.seen != ():
                    self._warn(
                        Code.INVALID_BODY, f"'{entry.actor}' is left out of spatial queries: {error}", entry.actor
                    )
                entry.seen = ()
                entry.x = math.nan
            else:
                entry.seen = position[:]  # a plain tuple, which compares without a call into Python
                entry.x = position[0]
                entry.y = position[1]
                entry.z = position[2] if len(position) == 3 else 0.0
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
