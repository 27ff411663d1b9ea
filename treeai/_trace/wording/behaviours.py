"""py_trees behaviours in words, from the frames of a recording."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from treeai._behavior.hosting.rows import STATUSES, WATCHED
from treeai._language.schema.recorded_values import ABSENT, shown

Data = Mapping[str, Any]


@dataclass
class _Call:
    tree: int = 0
    statuses: str = ""
    feedback: dict[str, str] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)


class BehaviourStory:
    """The behaviours that one actor ticked in its latest tick, with their blackboards."""

    def __init__(self, actor: str) -> None:
        self._actor = actor
        self._trees: dict[int, list[Data]] = {}
        self._calls: dict[str, _Call] = {}

    def add(self, frame: Data) -> None:
        self._trees |= {tree["number"]: tree["nodes"] for tree in frame.get("trees", ())}
        if any(entry["kind"] == "removed" and entry["actor"] == self._actor for entry in frame.get("happenings", ())):
            self._calls.clear()
        for id, changed in frame.get("behaviours", {}).get(self._actor, {}).items():
            call = self._calls.setdefault(id, _Call())
            call.tree, call.statuses = changed["tree"], changed["statuses"]
            call.feedback = changed.get("feedback", call.feedback) | changed.get("news", {})
            if not call.statuses:
                del self._calls[id]
        for id, values in frame.get("scopes", {}).get(self._actor, {}).items():
            if found := self._calls.get(id):
                found.values = {key: value for key, value in (found.values | (values or {})).items() if value != ABSENT}

    def to_list(self) -> list[dict[str, Any]]:
        return [{"call": id, "rows": self._rows(call), "blackboard": call.values} for id, call in self._calls.items()]

    def _rows(self, call: _Call) -> list[dict[str, Any]]:
        nodes = self._trees[call.tree]
        depths = {0: 0}
        rows = []
        for index, (node, letter) in enumerate(zip(nodes, call.statuses, strict=True)):
            depths |= dict.fromkeys(node["children"], depths[index] + 1)
            about = {key: node[key] for key in ("id", "name", "kind", "location")}
            state = {"status": STATUSES.get(letter), "feedback": call.feedback.get(str(index), "")}
            rows.append({**about, "depth": depths[index], **state})
        return rows

    def lines(self) -> Iterator[str]:
        for call in self.to_list():
            if call["call"] != WATCHED:
                yield "In py_trees:"
            indent = "  " * (call["call"] != WATCHED)
            for row in call["rows"]:
                said = f", {row['feedback']}" if row["status"] and row["feedback"] else ""
                status = row["status"] or "not ticked"
                yield f"{indent}{'  ' * row['depth']}{row['name']} ({row['kind']}): {status}{said}"
            if call["blackboard"]:
                yield f"{indent}Blackboard:"
            for key, value in sorted(call["blackboard"].items()):
                yield f"{indent}  {key} = {shown(value)}"
