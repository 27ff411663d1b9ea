"""The cheapest assignment by successive shortest paths, for targets that take several units each.

SciPy's solver needs a column for each place at a target. Here a target is one node whatever its room, and a search
visits only the targets that are full, so more room makes it quicker.
"""

from __future__ import annotations

from typing import Any

import numpy

_IDLE = -1


def assign_by_paths(costs: Any, room: Any, limit: float) -> tuple[Any, Any]:
    """The rows that are assigned, and their targets. After each step, no way to assign as many is cheaper."""
    flow = _Flow(costs, room)
    for _ in range(int(min(limit, len(costs)))):
        if not flow.add_unit():
            break
    rows = numpy.flatnonzero(flow.target_of != _IDLE)
    return rows, flow.target_of[rows]


def most_filled(room: Any, units: float) -> int:
    """The most targets that so many units can fill."""
    return int(numpy.searchsorted(numpy.sort(room[room > 0]).cumsum(), units, side="right"))


class _Flow:
    """An assignment that grows. Full targets stay full, and are numbered as nodes in the order in which they filled."""

    def __init__(self, costs: Any, room: Any) -> None:
        units = len(costs)
        nodes = most_filled(room, units)
        self.target_of = numpy.full(units, _IDLE)
        self._costs = costs
        self._room = room.copy()
        self._closed = numpy.where(room > 0, 0, numpy.inf)  # added to costs, it leaves the targets that have room
        self._best_open = (costs + self._closed).argmin(axis=1)
        self._open_cost = (costs + self._closed).min(axis=1)
        # By node:
        self._targets: list[int] = []
        self._members: list[Any] = []
        self._prices = numpy.zeros(nodes)  # with these added, no move has a negative cost
        self._node_costs = numpy.empty((units, nodes))
        self._idle_costs = numpy.empty((nodes, units))  # infinite for the units that are assigned
        self._entrant = numpy.zeros(nodes, dtype=int)  # the idle unit that is cheapest there
        self._moves = numpy.empty((nodes, nodes))  # the least that it costs to move a member to another node
        # By unit:
        self._paid = numpy.zeros(units)
        self._node_of = numpy.full(units, _IDLE)

    def add_unit(self) -> bool:
        """Assign one more unit, moving others on as needed. False if there is no way."""
        unit, previous = self._search()
        if unit is None:
            return False
        end = target = self._best_open[unit]
        node = _IDLE
        changed = []
        while True:
            left = self._node_of[unit]
            self.target_of[unit] = target
            self._node_of[unit] = node
            self._paid[unit] = self._costs[unit, target]
            if left == _IDLE:
                break
            node = left
            target = self._targets[node]
            arriving = self._entrant[node] if previous[node] == _IDLE else self._mover(previous[node], node)
            members = self._members[node]
            members[members == unit] = arriving
            changed.append(node)
            unit = arriving
        self._leave_idle(unit)
        for node in changed:
            self._update_moves(node)
        self._room[end] -= 1
        if not self._room[end]:
            self._fill(end)
        return True

    def _search(self) -> tuple[Any, Any]:
        """The unit that ends the cheapest path by going to an open target, and the node before each node."""
        count = len(self._targets)
        prices = self._prices[:count]
        distances = self._idle_costs[numpy.arange(count), self._entrant[:count]] + prices
        previous = numpy.full(count, _IDLE)
        leaving = self._open_cost - self._paid
        bound = leaving[self.target_of == _IDLE].min()
        changed = numpy.flatnonzero(distances < bound)
        while len(changed):
            through = self._moves[changed, :count]
            through += prices
            through -= prices[changed, None]
            numpy.maximum(through, 0, out=through)  # rounding must not make a cycle look like a gain
            through += distances[changed, None]
            nearest = through.min(axis=0)
            nearer = numpy.flatnonzero((nearest < distances) & (nearest < bound))
            previous[nearer] = changed[through[:, nearer].argmin(axis=0)]
            distances[nearer] = nearest[nearer]
            changed = nearer
        totals = leaving + numpy.append(distances - prices, 0)[self._node_of]
        totals[(self._node_of == _IDLE) & (self.target_of != _IDLE)] = numpy.inf
        unit = totals.argmin()
        if totals[unit] == numpy.inf:
            return None, previous
        prices += (totals[unit] - distances).clip(min=0)
        return unit, previous

    def _mover(self, node: int, destination: int) -> Any:
        members = self._members[node]
        return members[(self._node_costs[members, destination] - self._paid[members]).argmin()]

    def _update_moves(self, node: int) -> None:
        members = self._members[node]
        count = len(self._targets)
        self._moves[node, :count] = (self._node_costs[members, :count] - self._paid[members, None]).min(axis=0)

    def _leave_idle(self, unit: int) -> None:
        count = len(self._targets)
        self._idle_costs[:count, unit] = numpy.inf
        nodes = numpy.flatnonzero(self._entrant[:count] == unit)
        self._entrant[nodes] = self._idle_costs[nodes].argmin(axis=1)

    def _fill(self, target: int) -> None:
        node = len(self._targets)
        column = self._costs[:, target]
        self._targets.append(target)
        self._members.append(numpy.flatnonzero(self.target_of == target))
        self._node_of[self._members[node]] = node
        self._node_costs[:, node] = column
        self._idle_costs[node] = numpy.where(self.target_of == _IDLE, column, numpy.inf)
        self._entrant[node] = self._idle_costs[node].argmin()
        movable = numpy.flatnonzero(self._node_of != _IDLE)
        self._moves[: node + 1, node] = numpy.inf
        numpy.minimum.at(self._moves[:, node], self._node_of[movable], (column - self._paid)[movable])
        self._update_moves(node)
        self._closed[target] = numpy.inf
        units = numpy.flatnonzero((self._best_open == target) & (self._open_cost < numpy.inf))
        open_costs = self._costs[units]
        open_costs += self._closed
        self._best_open[units] = open_costs.argmin(axis=1)
        self._open_cost[units] = open_costs[numpy.arange(len(units)), self._best_open[units]]
