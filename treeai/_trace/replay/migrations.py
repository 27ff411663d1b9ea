"""Bringing an older recording's data up to date, so that the pages and `treeai explain` read only today's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from treeai._behavior.nodes.definitions import step
from treeai._trace.wording.answers import call_words, tree_id

Data = dict[str, Any]


def migrate_header(header: Data) -> Data:
    return {"up": "z", "on_error": "raise", "details": [], **header}


class Migration:
    """Fills in what the frames of one recording lack. Give it every frame, in order."""

    def __init__(self, header: Data) -> None:
        self._details = header["details"]
        self._trees: dict[int, Data] = {}
        self._locations: dict[str, str] = {}  # by node id
        self._spawn_questions: set[str] = set()
        self._traces: dict[int, list[list[Any]]] = {}
        self._brains: dict[str, int | None] = {}  # the number of each actor's tree
        self._latest: defaultdict[str, dict[str, int | None]] = defaultdict(dict)  # its brain's and its order's trace
        self._states: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)  # by actor and tree, then call

    def apply(self, frame: Data) -> None:
        for tree in frame.get("trees", ()):
            _complete_tree(tree)
            self._trees[tree["number"]] = tree
            self._locations |= {node["id"]: node["location"] for node in tree["nodes"]}
        for entry in frame.get("happenings", ()):
            _complete_entry(entry)
        self._complete_decisions(frame)
        if "calls" not in self._details:
            self._add_calls(frame)

    def _complete_decisions(self, frame: Data) -> None:
        for number, question in frame.get("questions", {}).items():
            if "within" not in question:
                route = question["call"].split(">") if question["call"] != tree_id(question["subject"]) else []
                callers = [self._locations[id] for id in reversed(route) if id in self._locations]
                question["within"] = call_words(question["subject"], callers)
                self._spawn_questions.update([number] if question["kind"] == "spawn" else [])
        for answers in frame.get("decisions", {}).values() if self._spawn_questions else ():
            for number in self._spawn_questions.intersection(answers):
                if answers[number] is not None:
                    answers[number][0].append([])  # which lanes were level is not known

    def _add_calls(self, frame: Data) -> None:
        """Work out from the traces which command each unit ran, and in which call each state changed."""
        self._traces |= {trace["number"]: trace["visits"] for trace in frame.get("traces", ())}
        self._brains |= frame.get("brains", {})
        for section in ("brain_traces", "order_traces"):
            for actor, number in frame.get(section, {}).items():
                self._latest[actor][section] = number
        for actor, number in frame.get("order_traces", {}).items():
            frame.setdefault("commands", {})[actor] = None if number is None else self._traces[number][-1][0]
        ended: defaultdict[str, set[str]] = defaultdict(set)  # each actor's calls that have ended in this frame
        for entry in frame.get("happenings", ()):
            if entry["kind"] == "state":
                entry["call"] = self._call_of(entry, ended[entry["actor"]])

    def _call_of(self, change: Data, ended: set[str]) -> str:
        """The call that was in the state that was left; or else, for a tree that starts, one that the tick visited."""
        active = self._states[change["actor"], change["tree"]]
        calls = [call for call, path in active.items() if path == change["before"]]
        calls = calls or list(self._calls(change["actor"], change["tree"]))
        if change["before"] is None:
            calls.sort(key=lambda call: (call in active, call in ended))
        call = calls[0] if calls else f"tree:{step(change['tree'])}"
        active.pop(call, None)
        if change["after"] is not None:
            active[call] = change["after"]
        else:
            ended.add(call)
        return call

    def _calls(self, actor: str, name: str) -> Iterator[str]:
        """The ids of the calls of a tree that an actor's latest traces have visited."""
        traces = [self._traces[number] for number in self._latest[actor].values() if number is not None]
        visited = {(tree, node) for visits in traces for tree, node, _ in visits}
        tops = dict.fromkeys([self._brains.get(actor), *(visits[-1][0] for visits in traces)])
        waiting: list[tuple[int, list[str]]] = [(number, []) for number in tops if number is not None]
        for number, route in waiting:
            tree = self._trees[number]
            if tree["name"] == name:
                yield ">".join(route) or tree["nodes"][0]["id"]
            for index, node in enumerate(tree["nodes"]):
                if node["calls"] is not None and (number, index) in visited and node["id"] not in route:
                    waiting.append((node["calls"], [*route, node["id"]]))


def _complete_tree(tree: Data) -> None:
    root = f"tree:{step(tree['name'])}"
    for index, node in enumerate(tree["nodes"]):
        _default(node, id=f"{root}/{index}" if index else root, on_exit=[], computes_callee=False)
    for state in tree.get("states", ()):
        _default(state, id=f"{root}[{state['path']}]", settings={}, transitions=[])


def _complete_entry(entry: Data) -> None:
    match entry["kind"]:
        case "state":
            _default(entry, transition=None)
        case "order":
            _default(entry, priority=0)
        case "evaluation":
            evaluation = entry["evaluation"]
            _default(evaluation, parameters={})
            for batch in evaluation["batches"]:
                _default(batch, refusal=None, kept=0)
            for capacity in evaluation["capacity"]:
                capacity.setdefault("share", None)
            for stop in evaluation["idle"].values():
                _default(stop, others=[])


def _default(data: Data, **defaults: Any) -> None:
    for key, value in defaults.items():
        data.setdefault(key, value)
