"""The lane system: it collects each unit's report of its lane and its power."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import overload

from treeai._core.actors import DEFAULT_BOUNDS, SIDES, Actor, Position
from treeai._core.diagnostics import Code, RunError
from treeai._core.runtime import EPSILON, Data, Decoder, Encoder, Runtime, System
from treeai._systems.lanes.definitions import Lane, LaneSettings, power_of

_FAR = 0.75  # of the field's width, from its middle. A unit may stray a little from any field


class LaneSystem(System):
    """The lanes of a world.

    Attributes:
        axis: The axis that the lanes cut.
        across: Its index in a position.
        lanes: The game's view of them.
    """

    def __init__(self, runtime: Runtime, settings: LaneSettings) -> None:
        self.bounds = bounds = runtime.bounds
        self.settings = settings
        self.axis = settings.axis or runtime.ground.axes[1]
        self.across = "xyz".index(self.axis)
        self.lanes = Lanes(self)
        self._runtime = runtime
        self._low, self._high = (corner[self.across] for corner in bounds)
        self._due: dict[Actor, float] = {}
        self._next_due = math.inf
        self._lane_of: dict[Actor, int] = {}
        # Reports and not running sums, so that a lane which has emptied is exactly even.
        self._reports: list[dict[Actor, tuple[str, float]]] = [{} for _ in range(settings.count)]
        self._summaries: dict[int, Lane] = {}
        self._doubts_bounds = bounds == runtime.ground.bounds(DEFAULT_BOUNDS)
        self._stray: str | None = None  # a unit that has reported from far outside the default bounds

    def warn_of_bounds(self) -> None:
        """Tell a game, once, that its field is not the default one. Only a game that uses the lanes needs to know."""
        if self._stray and self._doubts_bounds:
            self._doubts_bounds = False
            field = f"the lanes cover only {self.axis} from {self._low:g} to {self._high:g}, by default"
            self._runtime.warn(Code.NO_BOUNDS, f"{field}, but {self._stray}. Give the world its bounds")

    def lane(self, index: int) -> Lane:
        if index not in self._summaries:
            left, right = ([power for side, power in self._reports[index].values() if side == s] for s in SIDES)
            count = self.settings.count
            low, high = (self._low + (self._high - self._low) * edge / count for edge in (index, index + 1))
            self._summaries[index] = Lane(index, low, high, len(left), len(right), math.fsum(left), math.fsum(right))
        return self._summaries[index]

    def index_at(self, position: Sequence[float]) -> int:
        count = self.settings.count
        coordinate = position[self.across] if self.across < len(position) else 0.0
        lanes_along = (coordinate - self._low) * count / (self._high - self._low)
        return int(min(max(lanes_along + EPSILON, 0), count - 1))

    def report(self, actor: Actor) -> None:
        self._withdraw(actor)
        if actor.side is not None and not actor.removed and (power := power_of(actor)) is not None:
            self._file(actor, self.index_at(actor.position), actor.side, power)
            if self._doubts_bounds and not self._stray:
                along = getattr(actor.position, self.axis)
                if abs(along - (self._low + self._high) / 2) > _FAR * (self._high - self._low):
                    self._stray = f"'{actor}' is at {along:g}"

    def _file(self, actor: Actor, index: int, side: str, power: float) -> None:
        self._lane_of[actor] = index
        self._reports[index][actor] = (side, power)
        self._summaries.pop(index, None)

    def _withdraw(self, actor: Actor) -> None:
        index = self._lane_of.pop(actor, None)
        if index is not None:
            del self._reports[index][actor]
            self._summaries.pop(index, None)

    def attributes(self) -> dict[str, object]:
        return {"lanes": self.lanes}

    def check_spawn(self, actor: Actor) -> None:
        if actor.side is not None:
            power_of(actor)

    def add(self, actor: Actor) -> None:
        """Have an actor that has a side report now, and at every interval from now on."""
        if actor.side is None:
            return
        self._due[actor] = self._runtime.time + self.settings.report_interval
        self._next_due = min(self._next_due, self._due[actor])
        self._report_or_fault(actor)

    def forget(self, actor: Actor) -> None:
        self._due.pop(actor, None)
        self._withdraw(actor)

    def tick(self) -> None:
        self._follow_sides()
        now = self._runtime.time + EPSILON
        if now < self._next_due:
            return
        for actor, due in self._due.items():
            if now >= due:
                missed = (now - due) // self.settings.report_interval if self.settings.report_interval else 0
                self._due[actor] = due + (missed + 1) * self.settings.report_interval
                self._report_or_fault(actor)
        self._next_due = min(self._due.values(), default=math.inf)

    def _follow_sides(self) -> None:
        """An actor may be given a side, or lose it, after it was spawned."""
        roster = self._runtime.roster
        side_changed = roster.side_changed
        roster.side_changed = {}
        for actor in side_changed:
            if actor.side is None:
                self.forget(actor)
            elif actor not in self._due:
                self.add(actor)

    def _report_or_fault(self, actor: Actor) -> None:
        try:
            self.report(actor)
        except (AttributeError, ValueError) as cause:
            error = RunError(str(cause), None, "lanes", "the report", actor.id)
            error.__cause__ = cause
            self._runtime.report(error, actor)

    def save(self, encode: Encoder) -> Data:
        return {"lanes": asdict(self.settings) | {"axis": self.axis}}

    def save_actor(self, actor: Actor, encode: Encoder) -> Data:
        index = self._lane_of.get(actor)
        if index is None and actor not in self._due:
            return {}
        report = None if index is None else [index, *self._reports[index][actor]]
        return {"lane": {"due": self._due.get(actor), "report": report}}

    def restore_actor(self, actor: Actor, data: Data, decode: Decoder) -> None:
        due, report = (data["lane"]["due"], data["lane"]["report"]) if "lane" in data else (None, None)
        if due is not None:
            self._due[actor] = due
            self._next_due = min(self._next_due, due)
        if (due is None) != (actor.side is None):
            self._runtime.roster.side_changed[actor] = None
        if report is not None:
            self._file(actor, *report)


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
