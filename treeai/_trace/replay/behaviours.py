"""py_trees behaviours as a recording holds them: their statuses, their feedback and their blackboard."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import compress
from operator import is_not
from typing import Any

from treeai._behavior.hosting.rows import WATCHED, WATCHED_ACTOR, Behaviours, BehavioursTicked, Row
from treeai._behavior.running.trace import Ticked
from treeai._core.actors import Actor
from treeai._core.runtime import Removed, TraceEvent
from treeai._language.schema.codecs import Codec, Codecs
from treeai._language.schema.recorded_values import changes
from treeai._systems.view import Sections
from treeai._trace.replay.definitions import Definitions
from treeai._trace.replay.series import Track
from treeai._world.inspection import Inspection
from treeai._world.world import World

_LONGEST_FEEDBACK = 1000


class WithAttributes(Codecs):
    """Also shows the public attributes of an object that has no `repr`. py_trees' blackboards are full of those."""

    def __init__(self, codecs: Codecs) -> None:
        super().__init__()
        self._own = codecs
        self.by_class[object] = Codec(object, _attributes, _attributes)

    def of(self, cls: type) -> Codec | None:
        own = self._own.of(cls) if self._own.by_class else None
        has_repr = any("__repr__" in vars(base) for base in cls.__mro__[:-1])
        return own or (None if has_repr else self.by_class[object])


def _attributes(value: object) -> dict[str, Any]:
    state: Any = object.__getstate__(value)  # a pair, if it has slots
    parts = filter(None, state if isinstance(state, tuple) else [state])
    return {name: held for part in parts for name, held in part.items() if not name.startswith("_")}


@dataclass(slots=True)
class _Seen:
    """One tree of behaviours, as it was last written."""

    behaviours: Behaviours
    rows: tuple[Row, ...] = ()
    tree: int = 0
    statuses: str = ""
    feedback: list[object] = field(default_factory=list)
    values: dict[str, Any] = field(default_factory=dict)


class BehaviourSampler:
    """Gives a frame's `behaviours`, and their blackboards as `scopes`.

    docs/reference/graphs-and-recordings.md has the format.
    """

    def __init__(self, world: World, definitions: Definitions) -> None:
        inspection = Inspection(world)
        self._probe = inspection.runtime.probe
        self._codecs = WithAttributes(inspection.catalog.codecs)
        self._definitions = definitions
        self._seen: dict[tuple[Actor, str], _Seen] = {}
        self._ticked: set[tuple[Actor, str]] = set()
        if watched := inspection.watched:
            self._watched = self._seen[world.actors[0], WATCHED] = _Seen(watched)

    def notice(self, event: TraceEvent) -> None:
        if type(event) is BehavioursTicked:
            key = (event.actor, event.call)
            self._ticked.add(key)
            if seen := self._seen.get(key):
                seen.behaviours = event.behaviours
            else:
                self._seen[key] = _Seen(event.behaviours)
        elif type(event) is Removed and self._seen:
            self._seen = {key: seen for key, seen in self._seen.items() if key[0] is not event.actor}

    def sample(self, tick: Ticked | None, sections: Sections) -> None:
        for (actor, call), seen in list(self._seen.items()):
            values: dict[str, Any] | None
            if actor.removed or (
                tick and (actor, call) not in self._ticked and self._was_passed_over(actor, call, tick)
            ):
                del self._seen[actor, call]
                changed = {"tree": seen.tree, "statuses": ""} if seen.rows and not actor.removed else {}
                values = None if changed and seen.values else {}
            else:
                changed = self._changes(seen)
                values = changes(seen.behaviours.values(), seen.values, self._codecs)
            if changed:
                sections["behaviours"].setdefault(actor.id, {})[call] = changed
            if values != {}:
                sections["scopes"].setdefault(actor.id, {})[call] = values
        self._ticked.clear()

    def watched_frame(self, time: float) -> dict[str, Any]:
        """The whole frame of a world that only mirrors a py_trees tree, for a tick in which nothing else happened."""
        seen = self._watched
        frame: dict[str, Any] = {"time": time}
        if changed := self._changes(seen):
            frame["behaviours"] = {WATCHED_ACTOR: {WATCHED: changed}}
        if values := changes(seen.behaviours.values(), seen.values, self._codecs):
            frame["scopes"] = {WATCHED_ACTOR: {WATCHED: values}}
        if trees := self._definitions.trees:
            frame["trees"] = trees.copy()
            trees.clear()
        return frame

    def _was_passed_over(self, actor: Actor, call: str, tick: Ticked) -> bool:
        """A brain that did not think in this tick stands by what it did, for as long as it is traced."""
        is_traced = self._probe.detail or actor in self._probe.followed
        return actor in tick.brains or call.startswith("command:") or not is_traced

    def _changes(self, seen: _Seen) -> dict[str, Any]:
        behaviours = seen.behaviours
        feedback = behaviours.feedback()
        if is_new := behaviours.rows is not seen.rows:
            seen.rows = behaviours.rows
            seen.tree = self._definitions.behaviours(seen.rows)
            seen.feedback = [""] * len(feedback)
        messages = {}
        before = seen.feedback
        for index in compress(range(len(before)), map(is_not, feedback, before)):
            new, old = feedback[index], before[index]
            if type(new) is not str or type(old) is not str or new != old:
                messages[f"{index}"] = "" if new is None else str(new)[:_LONGEST_FEEDBACK]
        if not (is_new or messages) and behaviours.statuses == seen.statuses:
            return {}
        seen.statuses = behaviours.statuses
        seen.feedback = feedback
        return {"tree": seen.tree, "statuses": seen.statuses, "feedback" if is_new else "news": messages}


class BehaviourTables:
    """Fills the page's tables `behaviours` and `feedback <call>`. A watched tree's feedback is also its log."""

    def __init__(self) -> None:
        self._nodes: dict[int, list[dict[str, Any]]] = {}  # by tree

    def add(self, frame: dict[str, Any], tracks: dict[str, Track], now: int) -> int:
        """Take in a frame, and give the number of changes."""
        self._nodes |= {tree["number"]: tree["nodes"] for tree in frame.get("trees", ())}
        total = 0
        for actor, calls in frame.get("behaviours", {}).items():
            track = tracks[actor]
            for call, changed in calls.items():
                track.tables["behaviours"][call].append((now, [changed["tree"], changed["statuses"]]))
                table = track.tables[f"feedback {call}"]
                messages = (
                    dict.fromkeys(table) | changed["feedback"] if "feedback" in changed else changed.get("news", {})
                )
                for index, message in messages.items():
                    if call == WATCHED and message and not (table[index] and table[index][-1][1] == message):
                        name = self._nodes[changed["tree"]][int(index)]["name"]
                        track.fields["log"].append((now, ["log", f"{name}: {message}"]))
                    table[index].append((now, message or None))
                total += len(messages) + 1 + len(changed["statuses"]) // 20
        return total
