"""Marking, in the outline of a tree that extends another, what it has changed."""

from __future__ import annotations

from treeai._behavior.nodes.definitions import Node, Tree
from treeai._language.yaml.items import Item
from treeai._outline.parts import Part
from treeai._systems.states.chart import ResolvedTransition, StateNode
from treeai._systems.states.definitions import StateTree

_NO_CHANGE = ("name", "states", "extends", "description", "format", "behavior_tree", "state_tree")


def mark_changes(top: Part, variant: Tree, base: Tree) -> None:
    """Mark a new state with all that is in it as added, and all else that the variant gives itself as changed."""
    states = base.chart.by_path if isinstance(base, StateTree) else {}
    inherited = {node.written for node in base.nodes()}
    inherited.update(one.definition.written for state in states.values() for one in state.transitions)
    top.mark = "changed" * _differs(variant.written, base.written)
    waiting = [(child, "changed") for child in top.children]
    while waiting:
        part, own_mark = waiting.pop()
        match part.source:
            case StateNode(path=path, state=state) if path in states:
                part.mark = "changed" * _differs(state.written, states[path].state.written)
            case StateNode():
                part.mark = own_mark = "added"
            case Node(written=written) if written not in inherited:
                part.mark = own_mark
            case ResolvedTransition(definition=definition) if definition.written not in inherited:
                part.mark = own_mark
        waiting += [(child, own_mark) for child in part.children if child.role != "calls"]


def _differs(merged: Item, base: Item) -> bool:
    given = (key for key in merged.value if key not in _NO_CHANGE)
    return any(not (old := base.get(key)) or old.content() != merged.value[key].content() for key in given)
