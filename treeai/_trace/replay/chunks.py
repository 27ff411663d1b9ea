"""A recording, cut into chunks that each stand alone, so that the page can jump to any moment by unpacking one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from treeai._core.actors import Ground
from treeai._language.schema.recorded_values import ABSENT, cell
from treeai._systems.tactics.view.page import Verdicts, digest, order_text, pools
from treeai._trace.replay.behaviours import BehaviourTables
from treeai._trace.replay.definitions import TRACES_REMEMBERED
from treeai._trace.replay.recording import lacks
from treeai._trace.replay.series import Sentences, Summary, Track
from treeai._trace.wording.events import caption
from treeai._world.inspection import decision_words, view_classes

# A chunk ends at this many changes, plus some for each actor, since each chunk has to restate every actor.
_CHANGES = 30_000
_CHANGES_AN_ACTOR = 100
_TRACES = ("brain_traces", "order_traces")
_ROUTINE = ("order", "order_ended")  # in the actor's own log, but too many for the world's
_FIELDS = ("labels", "brains", "commands", "claims", *_TRACES)


class Part(NamedTuple):
    """A stretch of frames. The page keeps every `summary` at hand, and unpacks a `chunk` when it shows one of them."""

    summary: dict[str, Any]
    chunk: dict[str, Any]


class Chunker:
    """Turns frames into parts: `add` each, and `cut` whenever it `is_full`. It keeps no frames of earlier parts."""

    def __init__(self, header: dict[str, Any]) -> None:
        self._header = header
        self._ground = Ground(header["up"])
        self._summary = Summary(0)
        self._verdicts = Verdicts()
        self._sentences = Sentences()
        self._tree_names: dict[int, str] = {}
        self._behaviours = BehaviourTables()
        self._traces: dict[int, list[list[Any]]] = {}
        self._world = Track(None, None, 0)
        self._actors: list[Track] = []
        self._present: dict[str, Track] = {}
        self._extent = [math.inf, math.inf, -math.inf, -math.inf]
        self._teams: dict[str, None] = {}
        self._has_lanes = False
        self._changes = 0

    def about(self) -> dict[str, Any]:
        """What the page needs to know of the whole run."""
        header = self._header
        (left, bottom, *_), (right, top, *_) = map(self._ground.from_above, header["bounds"])
        return {
            "title": header["title"],
            "bounds": [float(edge) for edge in (left, bottom, right, top)],
            "up": self._ground.up,
            "raises": header["on_error"] != "fail",
            "lacks": lacks(header),
            "watched": header.get("watched", False),
            **{key: value for view in view_classes() for key, value in view.about(header).items()},
        }

    def parts(self, frames: Iterable[dict[str, Any]]) -> Iterator[Part]:
        """All the parts of a whole recording."""
        for frame in frames:
            if self.is_full:
                yield self.cut()
            self.add(frame)
        if not self._summary.times:
            self.add({"time": float(self._header["time"])})
        yield self.cut()

    @property
    def is_full(self) -> bool:
        return self._changes > _CHANGES + _CHANGES_AN_ACTOR * len(self._present)

    def peek(self) -> Part:
        """The part so far. On the page, a later part with the same start replaces it."""
        scale = self._scale()
        so_far = {
            "teams": list(self._teams),
            "extent": list(self._extent) if math.isfinite(self._extent[0]) else None,
            "lane_count": int(self._header["lane_count"]) if self._has_lanes else 0,
        }
        chunk = {
            "scale": scale,
            "world": self._world.packed(scale),
            "actors": [history.packed(scale) for history in self._actors],
            **self._sentences.packed(self._actors),
            "traces": {number: self._traces[number] for number in self._used_traces()},
        }
        return Part(self._summary.packed(self._actors) | so_far, chunk)

    def cut(self) -> Part:
        """End the part, and begin the next."""
        part = self.peek()
        self._summary = Summary(self._summary.start + len(self._summary.times))
        self._actors = list(self._present.values())
        self._changes = 0
        for history in (self._world, *self._actors):
            history.trim()
        self._sentences.trim(self._actors)
        if len(self._traces) > 2 * TRACES_REMEMBERED:  # no later frame can name one of the oldest
            kept = {*self._used_traces(), *list(self._traces)[-TRACES_REMEMBERED:]}
            self._traces = {number: visits for number, visits in self._traces.items() if number in kept}
        return part

    def _used_traces(self) -> list[int]:
        series = (history.fields.get(name, ()) for history in self._actors for name in _TRACES)
        return sorted({number for entries in series for _, number in entries if number is not None})

    def add(self, frame: dict[str, Any]) -> None:
        now = self._summary.add(frame)
        self._tree_names |= {tree["number"]: tree["name"] for tree in frame.get("trees", ())}
        self._traces |= {trace["number"]: trace["visits"] for trace in frame.get("traces", ())}
        for entry in frame.get("happenings", ()):
            self._add_event(entry, now)
        for context, unit, verdict in self._verdicts.changes():
            if unit in self._present:
                self._present[unit].tables["verdicts"][context].append((now, verdict))
        self._add_actors(frame, now)
        self._changes += self._behaviours.add(frame, self._present, now)
        self._add_decisions(frame, now)
        self._add_world(frame, now)
        for view in view_classes():
            for id, name, value in view.page_fields(frame, self._ground):
                (self._world if id is None else self._present[id]).fields[name].append((now, value))
        self._changes += sum(len(section) for section in frame.values() if isinstance(section, dict | list))

    def _add_actors(self, frame: dict[str, Any], now: int) -> None:
        present = self._present
        from_above = self._ground.from_above
        for id, position in frame.get("positions", {}).items():
            present[id].positions.append((now, from_above(position)))
        for id, values in frame.get("properties", {}).items():
            self._set(present[id].tables["properties"], values, now)
            _note_full_health(present[id], values.get("health"), now)
        for id, values in frame.get("blackboards", {}).items():
            self._set_keys(present[id], "blackboard", values, now)
        for id, scopes in frame.get("scopes", {}).items():
            for scope, values in scopes.items():
                self._set_keys(present[id], f"scope {scope}", values, now)
        for id, states in frame.get("states", {}).items():
            _replace_brain_states(present[id], states, now)
        for section in _FIELDS:
            for id, value in frame.get(section, {}).items():
                present[id].fields[section].append((now, value))
        for id, orders in frame.get("queues", {}).items():
            present[id].fields["queue"].append((now, list(map(order_text, orders)) or None))
        for id, labels in frame.get("labels", {}).items():
            words = (labels["team"], labels["squad"], labels.get("unit"), *labels["tags"])
            present[id].words |= dict.fromkeys(filter(None, words))
            self._teams |= dict.fromkeys(filter(None, [labels["team"]]))
        for id, number in frame.get("brains", {}).items():
            if number is not None:
                present[id].words[self._tree_names[number]] = None
        for id, edits in frame.get("drawings", {}).items():
            self._draw(present[id], edits, now)

    def _add_decisions(self, frame: dict[str, Any], now: int) -> None:
        questions = self._sentences.questions
        questions |= frame.get("questions", {})
        words = decision_words()
        for id, decisions in frame.get("decisions", {}).items():
            if id in self._present:  # it may have been removed in this tick
                self._sentences.add(self._present[id], decisions, now)
            for question, made in decisions.items():
                if made is not None and (kind := questions[question]["kind"]) in words:
                    self._summary.mark(kind, id, now)
                    if id in self._present:
                        self._present[id].fields["log"].append((now, words[kind].log_line(made[0])))
            self._changes += len(decisions) // 2
        for id in frame.get("brains", ()):
            self._sentences.forget_brain(self._present[id], now)

    def _add_world(self, frame: dict[str, Any], now: int) -> None:
        self._set(self._world.tables["blackboard"], frame.get("shared", {}), now)
        for index, lane in frame.get("lanes", {}).items():
            self._world.fields[f"lane {index}"].append((now, lane))
            self._has_lanes |= any(lane)
        if "places" in frame:
            places = [place | {"position": self._ground.from_above(place["position"])} for place in frame["places"]]
            self._world.fields["places"].append((now, places))
        if "map" in frame:
            self._draw(self._world, frame["map"], now)

    def _draw(self, history: Track, edits: list[Any], now: int) -> None:
        edits = [
            edit | {"points": list(map(self._ground.from_above, edit["points"]))} if isinstance(edit, dict) else edit
            for edit in edits
        ]
        history.draw(now, edits)
        if history is self._world:
            self._cover(edits)
        self._changes += len(edits) + len(history.shapes) // 100  # a jump makes the page copy the list for each edit

    def _cover(self, edits: list[Any]) -> None:
        """Widen the extent to the map's new shapes."""
        for shape in (edit for edit in edits if isinstance(edit, dict)):
            reach = shape.get("radius", 0)
            self._widen([[point[axis] + by for point in shape["points"] for by in (-reach, reach)] for axis in (0, 1)])

    def _widen(self, axes: Iterable[Sequence[float]]) -> None:
        for axis, along in zip((0, 1), axes, strict=False):
            self._extent[axis] = min([self._extent[axis], *along])
            self._extent[axis + 2] = max([self._extent[axis + 2], *along])

    def _set(self, table: defaultdict[str, Any], values: dict[str, Any], now: int) -> None:
        for key, value in values.items():
            table[key].append((now, cell(value)))
        self._changes += len(values)

    def _set_keys(self, history: Track, table: str, values: dict[str, Any] | None, now: int) -> None:
        """Change a blackboard. Without `values`, it is a scope that has ended."""
        if values is None:
            values = {key: ABSENT for key, series in history.tables[table].items() if series[-1][1] is not None}
        self._set(history.tables[table], values, now)
        if not table.startswith("scope command"):  # an order has a line of its own
            _note_referenced_actors(history, {(table, key): value for key, value in values.items()}, now)

    def _add_event(self, entry: dict[str, Any], now: int) -> None:
        kind = entry["kind"]
        id = entry.get("actor")
        if kind == "spawned":
            self._present[entry["actor"]] = Track(id, entry["unit"], now)
            self._actors.append(self._present[entry["actor"]])
        self._verdicts.note(entry if "time" in entry else {"time": self._summary.times[-1], **entry})
        history = None if id is None else self._present.get(id)
        if history is not None:
            self._add_actor_event(history, entry, now)
        if (text := caption(entry, "→")) is not None and not entry.get("earlier"):
            if history is not None:
                history.fields["log"].append((now, [kind, text]))
            if kind not in _ROUTINE:
                self._world.fields["log"].append((now, [kind, text, id]))

    def _add_actor_event(self, history: Track, entry: dict[str, Any], now: int) -> None:
        match entry["kind"]:
            case "removed":
                history.died = now
                del self._present[entry["actor"]]
            case "state":
                why = {"by": entry["transition"], "cause": entry["cause"], "location": entry["location"]}
                state = None if entry["after"] is None else {"path": entry["after"], **why}
                history.tables["states"][_state_key(entry["call"], entry["tree"])].append((now, state))
            case "order":
                standing = [entry["owner"], entry["locked"], entry["priority"]]
                history.fields["order"].append((now, [*self._aim(entry), *standing]))
            case "order_ended":
                history.fields["order"].append((now, None))
            case "evaluation":
                evaluation = entry["evaluation"]
                history.fields["evaluation"].append((now, digest(evaluation)))
                known = history.fields["pools"]
                if [value for _, value in known[-1:]] != [gathered := pools(evaluation)]:
                    known.append((now, gathered))
                history.fields["session"].append((now, True))
                self._follow_places(evaluation, now)
                self._changes += 8 * len(evaluation["units"]) + 2 * len(evaluation["targets"])
            case "session_closed":
                history.fields["session"].append((now, None))

    def _aim(self, order: dict[str, Any]) -> list[Any]:
        """An order's words, and the actor or the place that its line goes to."""
        aim = order["target"]
        target = aim and (self._ground.from_above(aim["position"]) if aim["position"] else aim["actor"])
        return [order_text(order), target]

    def _follow_places(self, evaluation: dict[str, Any], now: int) -> None:
        """An order that is kept has no entry of its own, although its place may have moved, as a slot does."""
        for record in evaluation["records"]:
            unit = self._present.get(record["unit"])
            if unit and record["kind"] == "kept" and record["target"] and record["target"]["position"]:
                orders = unit.fields.get("order")
                order = orders[-1][1] if orders else None
                if order and order[2] == evaluation["context"] and order[:2] != (aim := self._aim(record)):
                    unit.fields["order"].append((now, [*aim, *order[2:]]))

    def _scale(self) -> float:
        """How many steps a unit of distance has: 100, or more on a small field. This also widens the extent."""
        for history in self._actors:
            self._widen(history.axes())
        left, bottom, right, top = self._extent
        return 10_000 if max(right - left, top - bottom) < 10 else 100


def _state_key(call: str, tree: str) -> str:
    """A call's id has no `>>` in it."""
    return f"{call}>>{tree}"


def _replace_brain_states(history: Track, states: list[list[str]], now: int) -> None:
    table = history.tables["states"]
    ended = {key: None for key in table if not key.startswith("command:")}
    for key, state in (ended | {_state_key(call, tree): {"path": path} for call, tree, path in states}).items():
        table[key].append((now, state))


def _note_full_health(history: Track, health: Any, now: int) -> None:
    """Keep the most health that an actor has had, which the page uses where there is no `max_health`."""
    if type(health) in (int, float):
        peaks = history.fields["peak_health"]
        if not peaks or health > peaks[-1][1]:
            peaks.append((now, health))


def _note_referenced_actors(history: Track, values: dict[tuple[str, str], Any], now: int) -> None:
    """Keep the actors on an actor's blackboard, which is where a brain keeps its target."""
    held = {key: value["actor"] for key, value in values.items() if type(value) is dict and "actor" in value}
    if held or not history.referenced.keys().isdisjoint(values):
        history.referenced = {key: id for key, id in history.referenced.items() if key not in values} | held
        history.fields["minds"].append((now, list(history.referenced.values())))
