"""The story that `treeai run` tells: a log of what happened, and the lines that sum it up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar

from treeai._behavior.nodes.definitions import Visit
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor, Order
from treeai._core.diagnostics import some
from treeai._core.runtime import Detail, EventSent, Logged, OrderStarted, Removed, SessionClosed, Spawned, TraceEvent
from treeai._core.status import FAILURE, RUNNING, SUCCESS
from treeai._language.expressions.observing import spelled
from treeai._systems.states.definitions import StateTree
from treeai._systems.states.trace import StateChanged
from treeai._trace.wording.events import told
from treeai._world.inspection import Inspection
from treeai._world.world import World, probe_of

EntryKind = Literal["state", "task", "order", "spawn", "removal", "property", "event", "log"]
T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_MOST_LINES_IN_FULL = 50
_MOST_SUMMARY_LINES = 70
_PERIODS = 5
_MOST_NAMED = 4
_SUMMED_UP = ("spawn", "removal", "property")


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


class Line(NamedTuple):
    start: float
    end: float
    kind: EntryKind | None
    text: str


def condensed(entries: Sequence[LogEntry], duration: float, verbose: bool) -> list[Line]:
    """All the lines of a short run, or a summary of a long one."""
    whole = lines_of(entries, verbose=verbose)
    if verbose or len(whole) <= _MOST_LINES_IN_FULL:
        return whole
    summary = lines_of([entry for entry in entries if entry.notable], period=duration / _PERIODS)
    if len(summary) < _MOST_LINES_IN_FULL / 5:  # this run has little but details
        summary = whole
    if len(summary) > _MOST_SUMMARY_LINES:
        half = _MOST_SUMMARY_LINES // 2
        gap = summary[half:-half]
        summary[half:-half] = [Line(gap[0].start, gap[-1].end, None, f"... {len(gap)} more lines ...")]
    return [*summary, Line(duration, duration, None, f"This is the gist. --verbose tells all {len(whole)} lines.")]


def lines_of(entries: Iterable[LogEntry], period: float = 0.0, verbose: bool = False) -> list[Line]:
    """A line for each group of like entries in a tick. Spawns, removals and properties are grouped by `period`."""
    groups: dict[Hashable, list[LogEntry]] = {}
    state_changes = 0
    for entry in entries:
        state_changes += entry.kind == "state"
        is_summed = period and entry.kind in _SUMMED_UP and entry.time > 0
        key = (entry.kind, (state_changes, -(-entry.time // period)) if is_summed else entry.time, _subject(entry))
        # A summary stands where the last of its entries happened, so that it gives nothing away.
        group = groups.pop(key, []) if is_summed else groups.get(key, [])
        groups[key] = group
        group.append(entry)
    wording = _Wording(verbose)
    return [Line(group[0].time, group[-1].time, group[0].kind, wording.of(group)) for group in groups.values()]


def _subject(entry: LogEntry) -> Hashable:
    match entry.kind:
        case "order":
            return entry.by
        case "spawn":
            return team_or_side(entry.actor)
        case "removal":
            return None
        case "property":
            return (entry.actor, entry.text)
    return entry.text


class _Wording:
    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose

    def of(self, group: list[LogEntry]) -> str:
        first = group[0]
        last = group[-1]
        match first.kind:
            case "order":
                orders = (
                    f"{self._names(entries)} to {text}" for text, entries in grouped(group, lambda b: b.text).items()
                )
                return f"{first.by or 'a direct order'} sends {self._list(orders, '; ')}"
            case "spawn":
                verb = "spawns" if first.time else "starts with"
                return f"{team_or_side(first.actor) or 'the world'} {verb} {self._arrivals(group)}"
            case "removal":
                removals = grouped(group, lambda entry: (team_or_side(entry.actor), entry.text))
                return self._list(map(self._losses, removals.values()), "; ")
            case "property" if first.change and last.change:
                return f"{first.actor}: {first.text} {shown(first.change[0])} -> {shown(last.change[1])}"
            case "event":
                return f"{self._names(group)}: gets {first.text}"
            case "log":
                return f'{self._names(group)}: "{first.text}"'
        return f"{self._names(group)}: {first.text}"

    def _losses(self, entries: list[LogEntry]) -> str:
        whose = team_or_side(entries[0].actor)
        who = self._names_or_types(entries, most=3)
        if entries[0].text == "dead":
            return f"{whose} loses {who}" if whose else f"{who} died"
        return f"{who} removed"

    def _arrivals(self, group: list[LogEntry]) -> str:
        parts = []
        for key, entries in grouped(group, lambda entry: entry.place and (entry.place[0], entry.actor.unit)).items():
            noun, unit = key or (None, None)
            places = dict.fromkeys(str(entry.place[1]) for entry in entries if entry.place)
            where = f" in {noun}{'s' * (len(places) > 1)} {self._list(places)}" if noun else ""
            parts.append(self._names_or_types(entries, most=1 if unit else _MOST_NAMED) + where)
        return self._list(parts, "; ")

    def _names_or_types(self, entries: list[LogEntry], most: int = _MOST_NAMED) -> str:
        """The entries' actors: a few by name, and more by their unit types."""
        if self._verbose or len(entries) <= most:
            return self._names(entries)
        kinds = Counter(entry.actor.unit or entry.actor.id for entry in entries)
        return self._list(kind if count == 1 else f"{kind} x{count}" for kind, count in kinds.items())

    def _names(self, entries: list[LogEntry]) -> str:
        return self._list(dict.fromkeys(entry.actor.id for entry in entries))

    def _list(self, items: Iterable[str], separator: str = ", ") -> str:
        return separator.join(items) if self._verbose else some(items, separator)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def team_or_side(actor: Actor) -> str | None:
    name: str | None = actor.team or actor.side
    return name


def shown(value: Any) -> str:
    return spelled(value) if isinstance(value, bool | float | None) else str(value)
