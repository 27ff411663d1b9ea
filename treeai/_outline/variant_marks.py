"""Marking, in the outline of a tree that extends another, what it has changed."""

from __future__ import annotations

from dataclasses import replace

from treeai._behavior.nodes.definitions import Node, Tree
from treeai._outline.parts import Part
from treeai._outline.settings import record_settings
from treeai._systems.states.chart import ResolvedTransition, StateNode
from treeai._systems.states.definitions import State, StateTree

_NO_CHANGE = ("name", "states", "extends", "description", "format", "behavior_tree", "state_tree")


def mark_changes(top: Part, variant: Tree, base: Tree) -> None:
    """Mark a new state with all that is in it as added, and all else that the variant gives itself as changed."""
    states = base.chart.by_path if isinstance(base, StateTree) else {}
    inherited = {node.written for node in base.nodes()}
    inherited.update(one.definition.written for state in states.values() for one in state.transitions)
    _compare(top, variant, base)
    waiting = [(child, "changed") for child in top.children]
    while waiting:
        part, own_mark = waiting.pop()
        match part.source:
            case StateNode(path=path, state=state) if path in states:
                _compare(part, state, states[path].state)
            case StateNode():
                part.mark = own_mark = "added"
            case Node(written=written) if written not in inherited:
                part.mark = own_mark
            case ResolvedTransition(definition=definition) if definition.written not in inherited:
                part.mark = own_mark
        waiting += [(child, own_mark) for child in part.children if child.role != "calls"]


def _compare(part: Part, merged: Tree | State, base: Tree | State) -> None:
    """Mark a tree or a state if its own keys differ from the base's, and show both values of each setting."""
    given = ((item, base.written.get(key)) for key, item in merged.written.value.items() if key not in _NO_CHANGE)
    if all(old and old.content() == item.content() for item, old in given):
        return
    part.mark = "changed"
    before = record_settings(base, leave_out=("root", "evaluators", "tasks", "transitions", "states"))
    for key, setting in part.settings.items():
        old = before.get(key)
        if key not in _NO_CHANGE and (old and old.meaning) != setting.meaning:
            part.settings[key] = replace(setting, text=f"{old.text if old else '(none)'} → {setting.text}", block=())
