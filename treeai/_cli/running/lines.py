"""From a run log's entries to the lines that are printed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from treeai._cli.running.run_log import EntryKind, LogEntry
from treeai._core.actor import Actor
from treeai._core.names import some

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_MOST_LINES_IN_FULL = 50
_MOST_SUMMARY_LINES = 70
_PERIODS = 5
_MOST_NAMED = 4
_SUMMED_UP = ("spawn", "removal", "property")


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
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return f"{value:.6g}" if isinstance(value, float) else str(value)
