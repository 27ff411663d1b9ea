"""The trees and traces of a recording, each written once and then referred to by its number."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from treeai._behavior.hosting.rows import Row
from treeai._behavior.nodes.definitions import Node, Visit
from treeai._systems.states.chart import Chart, ResolvedTransition, StateNode

_SETTINGS = ("history", "rescore", "margin", "defer")
TRACES_REMEMBERED = 50_000  # so that a long game's memory stays flat


class Definitions:
    """The trees and traces that a recording numbers. `trees` and `traces` hold those not written yet."""

    def __init__(self) -> None:
        self.trees: list[dict[str, Any]] = []
        self.traces: list[dict[str, Any]] = []
        self._roots: dict[Node | tuple[Row, ...], int] = {}
        self._places: dict[Node, tuple[int, int]] = {}
        self._known_traces: dict[tuple[Visit, ...], int] = {}
        self._trace_count = 0

    def tree(self, root: Node) -> int:
        if root not in self._roots:
            number = self._roots[root] = len(self._roots)
            nodes = {node: index for index, node in enumerate(root.walk())}
            self._places.update({node: (number, index) for node, index in nodes.items()})
            tree = {"number": number, "name": root.asset, "nodes": [self._node(node, nodes) for node in nodes]}
            if chart := chart_of(root):
                tree["evaluators"] = [nodes[node] for node in chart.tree.evaluators]
                tree["states"] = [_state(state_node, chart, nodes) for state_node in chart.states]
            self.trees.append(tree)
        return self._roots[root]

    def behaviours(self, rows: tuple[Row, ...]) -> int:
        """The number of a tree of py_trees behaviours. Those that are alike share it."""
        if rows not in self._roots:
            self._roots[rows] = len(self._roots)
            nodes = list(map(_behaviour, rows))
            for index, row in enumerate(rows):
                if row.parent is not None:
                    nodes[row.parent]["children"].append(index)
            self.trees.append({"number": self._roots[rows], "name": rows[0].name, "nodes": nodes})
        return self._roots[rows]

    def trace(self, visits: Sequence[Visit]) -> int:
        key = tuple(visits)
        number = self._known_traces.get(key)
        if number is None:
            if len(self._known_traces) >= TRACES_REMEMBERED:
                self._known_traces.clear()
            number = self._known_traces[key] = self._trace_count
            self._trace_count += 1
            self.traces.append({"number": number, "visits": self._visits(visits)})
        return number

    def _visits(self, visits: Sequence[Visit]) -> list[list[Any]]:
        # A root comes last, so this meets a command's tree, or a reloaded one, from its top.
        for visit in reversed(visits):
            if visit.node not in self._places:
                self.tree(visit.node)
        return [[*self._places[visit.node], visit.status.value if visit.status else "started"] for visit in visits]

    def _node(self, node: Node, nodes: dict[Node, int]) -> dict[str, Any]:
        written = {key: entry for key in node.modifiers if (entry := node.written.get(key))}
        modifiers = {key: entry.inline() for key, entry in written.items() if key not in ("name", "services")}
        if node.ends_turn:
            modifiers.setdefault("ends_turn", "true")  # it may be the task's default
        called = node.callee
        return {
            "id": node.id,
            "kind": node.kind,
            "name": node.modifiers.get("name"),
            "parameters": node.parameters.inline() if node.parameters else None,
            "modifiers": modifiers,
            "location": str(node.at),
            "services": [nodes[service] for service in node.services],
            "children": [nodes[child] for child in node.children],
            "on_exit": [nodes[step] for step in node.on_exit],
            "calls": self.tree(called.root) if called else None,
            "computes_callee": node.computes_callee,
        }


def _behaviour(row: Row) -> dict[str, Any]:
    parameters = ", ".join(f"{name}: {text}" for name, text in row.parameters) or None
    about = {"id": row.id, "kind": row.kind, "name": row.name, "parameters": parameters, "location": row.location}
    below: dict[str, Any] = {"services": [], "children": [], "on_exit": [], "calls": None, "computes_callee": False}
    return {**about, "modifiers": {}, **below}


def chart_of(node: Node) -> Chart | None:
    """The states of a state tree's root node."""
    return chart if isinstance(chart := node.arguments.given.get("chart"), Chart) else None


def _transition(transition: ResolvedTransition, nodes: dict[Node, int]) -> dict[str, Any]:
    given = transition.definition
    return {
        "id": transition.id,
        "trigger": given.trigger,
        "to": transition.target.path if transition.target else None,
        "finish": given.finish,
        "priority": given.priority,
        "location": str(transition.at),
        "do": [nodes[node] for node in given.do],
    }


def _state(state_node: StateNode, chart: Chart, nodes: dict[Node, int]) -> dict[str, Any]:
    return {
        "id": state_node.id,
        "name": state_node.state.name,
        "path": state_node.path,
        "if": state_node.state.if_.text if state_node.state.if_ else None,
        "location": str(state_node.at),
        "tasks": [nodes[chart.nodes[index]] for index in state_node.tasks],
        "children": [child.index for child in state_node.children],
        "settings": {key: entry.inline() for key in _SETTINGS if (entry := state_node.state.written.get(key))},
        "transitions": [_transition(transition, nodes) for transition in state_node.transitions],
    }
