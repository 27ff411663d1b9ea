"""The outline of a py_trees tree."""

from __future__ import annotations

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.trees import BehaviourTree

from treeai._behavior.hosting.outline import Outline
from treeai._behavior.hosting.rows import WATCHED
from treeai._outline.parts import Part, Setting

_KINDS = {composites.Sequence: "sequence", composites.Selector: "selector", composites.Parallel: "parallel"}


def outline_of(tree: object) -> Part:
    """The outline of a `BehaviourTree`, or of a behaviour and all below it."""
    root = tree.root if isinstance(tree, BehaviourTree) else tree
    if not isinstance(root, Behaviour):
        raise TypeError(f"expected what treeai.graph() gives, or a py_trees tree or behaviour, not {tree!r}")
    outline = Outline(root, WATCHED)
    parts: list[Part] = []
    for row, behaviour in zip(outline.rows, outline.behaviours, strict=True):
        other = "control" if behaviour.children else "task"
        kind = next((kind for cls, kind in _KINDS.items() if isinstance(behaviour, cls)), other)
        settings = {name: Setting(text, text) for name, text in row.parameters}
        parts.append(Part(kind, row.kind, row.name, settings=settings))
        if row.parent is not None:
            parts[row.parent].children.append(parts[-1])
    return parts[0]
