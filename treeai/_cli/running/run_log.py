"""All that happened in a run, as plain data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

from treeai._behavior.nodes import Visit
from treeai._behavior.trace import Ticked
from treeai._core.actor import Actor
from treeai._core.order import Order
from treeai._core.probe import Detail
from treeai._core.status import FAILURE, RUNNING, SUCCESS
from treeai._core.trace import EventSent, Logged, OrderStarted, Removed, SessionClosed, Spawned, TraceEvent
from treeai._review.events import told
from treeai._states.definitions import StateTree
from treeai._states.trace import StateChanged
from treeai._world.inspection import Inspection
from treeai._world.world import World, probe_of

EntryKind = Literal["state", "task", "order", "spawn", "removal", "property", "event", "log"]


@dataclass(frozen=True)
class LogEntry:
    """One thing that happened. The summary of a long run has only the `notable` entries."""

    time: float
    kind: EntryKind
    actor: Actor
    text: str = ""
    notable: bool = True
    by: Actor | None = None  # whose session gave an order
    place: tuple[str, int] | None = None  # where an actor was spawned, such as ("lane", 3)
    change: tuple[Any, Any] | None = None  # a property's old and new values


class RunLog:
    """The log of a world's run. It must be made before the world's first actor.

    Attributes:
        actors: Every actor that there has been.
        views: Each system's view, which keeps that system's part of the report.
    """

    def __init__(self, world: World) -> None:
        self.world = world
        self.entries: list[LogEntry] = []
        self.actors: list[Actor] = []
        self._inspection = Inspection(world)
        self.views = self._inspection.views()
        self._opened: dict[Actor, float] = {}  # when each open session first gave an order
        self._latest: dict[Actor, tuple[Actor | None, str]] = {}
        self._given: set[tuple[Actor, str]] = set()
        self._doing: dict[Actor, str] = {}
        self._passive: dict[Actor, dict[str, Any]] = {}
        self.detach = probe_of(world).attach(self._note, Detail.VISITS)

    def _add(self, kind: EntryKind, actor: Actor, text: str = "", **more: Any) -> None:
        self.entries.append(LogEntry(self.world.time, kind, actor, text, **more))

    def _note(self, event: TraceEvent) -> None:
        match event:
            case Spawned(actor=actor):
                self._note_spawn(actor)
            case Removed(actor=actor):
                self._passive.pop(actor, None)
                self._add("removal", actor, "dead" if _is_dead(actor) else "removed")
            case StateChanged(actor=actor) if not actor.removed:
                self._add("state", actor, told(event, self._inspection.catalog.codecs))
            case OrderStarted(order=order):
                self._note_order(order)
            case SessionClosed(context=context):
                self._opened.pop(context, None)
                self._latest = {unit: last for unit, last in self._latest.items() if last[0] is not context}
            case EventSent(actor=actor, event=sent) if not sent.tag.startswith("Tactics."):
                self._add("event", actor, sent.tag, notable=False)
            case Logged(actor=actor, value=value):
                self._add("log", actor, str(value))
            case Ticked(brains=brains):
                for actor, visits in brains.items():
                    self._note_tasks(actor, visits)
                self._note_passive_actors()
                for view in self.views:
                    view.note_tick()

    def _note_spawn(self, actor: Actor) -> None:
        self.actors.append(actor)
        if _is_passive(actor):
            self._passive[actor] = scalars(actor)
        self._add("spawn", actor, place=next(filter(None, (view.place_of(actor) for view in self.views)), None))

    def _note_order(self, order: Order) -> None:
        """Log an order. One that only repeats what a unit was told before is left out of the short story."""
        unit = order.unit
        owner = order.owner
        text = str(order)
        if owner is not None and self._latest.get(unit) == (owner, text):
            return
        opening = owner is None or self._opened.setdefault(owner, self.world.time) == self.world.time
        is_new = (unit, text if opening else order.command.name) not in self._given
        self._add("order", unit, text, by=owner, notable=is_new or owner is None)
        self._given |= {(unit, text), (unit, order.command.name)}
        self._latest[unit] = (owner, text)

    def _note_tasks(self, actor: Actor, visits: list[Visit]) -> None:
        tree = self._inspection.brain_tree(actor)
        if tree is not None and not isinstance(tree, StateTree):
            doing = _doing(visits)
            if doing and doing != self._doing.get(actor):
                self._doing[actor] = doing
                self._add("task", actor, doing, notable=False)

    def _note_passive_actors(self) -> None:
        for actor, before in self._passive.items():
            self._passive[actor] = now = scalars(actor)
            for name, value in now.items():
                if name in before and str(before[name]) != str(value):
                    self._add("property", actor, name, change=(before[name], value))


def _is_passive(actor: Actor) -> bool:
    """Whether an actor does nothing itself, like a base or a gate. The log follows such an actor's properties."""
    return actor.brain is None and actor.unit is None


def scalars(actor: Actor) -> dict[str, Any]:
    return {name: value for name, value in actor.properties.items() if isinstance(value, int | float | str)}


def _is_dead(actor: Actor) -> bool:
    health = getattr(actor, "health", None)
    return isinstance(health, int | float) and health <= 0


def _doing(visits: list[Visit]) -> str:
    """The tasks that are left running, or else the tree's result and the last task that led to it."""
    results = {visit.node: visit.status for visit in visits if visit.status in (RUNNING, SUCCESS, FAILURE)}
    leaves = [node for node in results if not node.children and not node.callee]
    if running := [node.name for node in leaves if results[node] is RUNNING]:
        return f"runs {', '.join(running)}"
    ended = {SUCCESS: "succeeds", FAILURE: "fails"}.get(visits[-1].status or RUNNING, "")
    return f"{ended} after {leaves[-1].name}" if ended and leaves else ended
