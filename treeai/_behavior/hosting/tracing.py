"""Following the ticks of a tree of py_trees behaviours, whoever runs it, and telling a world's listeners of them."""

from __future__ import annotations

import traceback
from itertools import repeat
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard, Client
from py_trees.common import Status

from treeai._behavior.hosting.blackboard import PORTS_NAMESPACE
from treeai._behavior.hosting.outline import Outline
from treeai._behavior.hosting.rows import (
    NOT_TICKED,
    WATCHED,
    BehaviourEntered,
    BehaviourFinished,
    Behaviours,
    Row,
)
from treeai._core.actors import Actor
from treeai._core.runtime import Detail, Probe

_RUNNING, _SUCCESS, _FAILURE = Status.RUNNING, Status.SUCCESS, Status.FAILURE  # an enum's attributes are slow
_NODES = Detail.NODES


class Tracer(Behaviours):
    """For each tick, call `begin`, then `run` with each behaviour that py_trees yields, and then `end`."""

    def __init__(self, root: Behaviour, host: str, actor: Actor, probe: Probe) -> None:
        self._actor = actor
        self._probe = probe
        self._root = root
        self._host = self._call = host
        self._outline = Outline(root, host)
        self.rows = self._outline.rows
        self._running: list[Behaviour] = []
        # Letters, by identity.
        self._visited = {id(one): "R" for one in self._outline.behaviours if one.status is _RUNNING}
        self._entered: set[int] | None = None  # while a listener wants each enter
        self._show()
        self._shown: dict[int, str] | None = None  # the visits of the tick that `statuses` was made from

    def begin(self, root: Behaviour, host: str, call: str, is_same_tick: bool = False) -> None:
        self._root = root
        self._host = host
        self._call = call
        self._visited = self._visited.copy() if is_same_tick else {}
        self._entered = None
        if self._probe.detail is _NODES or self._actor in self._probe.followed:
            self._follow_changes()
            self._entered = {id(one) for one in self._running if one.status is _RUNNING}

    def run(self, behaviour: Behaviour) -> None:
        status = behaviour.status
        self._visited[id(behaviour)] = (
            "S" if status is _SUCCESS else "F" if status is _FAILURE else "R" if status is _RUNNING else "I"
        )
        if self._entered is not None:
            self._announce(behaviour, self._entered)

    def blame(self, error: BaseException) -> Row | None:
        """Mark the behaviour that raised, which is the last of the tree's in the traceback."""
        self._follow_changes()
        indices = self._outline.indices
        owners = [id(frame.f_locals.get("self")) for frame, _ in traceback.walk_tb(error.__traceback__)]
        if (raiser := next((owner for owner in reversed(owners) if owner in indices), None)) is None:
            return None
        self._visited[raiser] = "E"
        index = self.rows[indices[raiser]].parent
        while index is not None:  # these were in the middle of their own ticks
            self._visited.setdefault(self._outline.identities[index], "I")
            index = self.rows[index].parent
        return self.rows[indices[raiser]]

    def end(self) -> None:
        self._follow_changes()
        visited = self._visited
        for one in self._running:
            if one.status is not _RUNNING:
                visited.setdefault(id(one), "I")
                self._shown = None
        if visited != self._shown:
            self._show()

    def feedback(self) -> list[object]:
        return [one.feedback_message for one in self._outline.behaviours]

    def values(self) -> dict[str, Any]:
        storage = Blackboard.storage.copy()  # in one step, since other threads may write to it
        if self._outline.host == WATCHED:
            return storage
        held = (value for one in self._outline.behaviours for value in (*one.blackboards, *vars(one).values()))
        keys = (key for client in held if isinstance(client, Client) for key in client.remappings.values())
        return {key: storage[key] for key in keys if key in storage and not key.startswith(PORTS_NAMESPACE)}

    def _follow_changes(self) -> None:
        if not self._outline.is_of(self._root, self._host):
            self._outline = Outline(self._root, self._host, self._outline)
            self.rows = self._outline.rows
            self._shown = None

    def _show(self) -> None:
        """Bring `statuses` up to date. Most ticks go as the one before did, and need none of this."""
        self._running = [one for one in self._outline.behaviours if one.status is _RUNNING]
        self.statuses = "".join(map(self._visited.get, self._outline.identities, repeat(NOT_TICKED)))
        # One that was stopped after its visit may not be the next time, which the visits would not tell.
        self._shown = self._visited if self.statuses.count("R") == len(self._running) else None

    def _announce(self, behaviour: Behaviour, entered: set[int]) -> None:
        """Tell of the enters that led to a behaviour, outermost first, and of its end."""
        if id(behaviour) not in self._outline.indices:
            self._follow_changes()
        if (own := self._outline.indices.get(id(behaviour))) is None:
            return
        way = []
        index: int | None = own
        while index is not None and (identity := self._outline.identities[index]) not in entered:
            entered.add(identity)
            way.append(self.rows[index])
            index = self.rows[index].parent
        for row in reversed(way):
            self._probe.emit(BehaviourEntered(self._actor, self._call, row), Detail.NODES)
        if behaviour.status in (_SUCCESS, _FAILURE):
            entered.discard(id(behaviour))
            outcome = behaviour.status.name.lower()
            self._probe.emit(BehaviourFinished(self._actor, self._call, self.rows[own], outcome), Detail.NODES)
