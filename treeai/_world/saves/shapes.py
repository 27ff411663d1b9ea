"""How a save names the parts of a tree, and tells whether the tree still has them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from treeai._behavior.nodes import GATES, GUARDS, Node
from treeai._behavior.ops import Chain, Long, Op, Program
from treeai._behavior.subtree import callee
from treeai._core.errors import Location
from treeai._states.chart import Chart
from treeai._world.saves.files import digest

_SOURCE_LISTS = ("assignee_sources", "target_sources")
_WRAPPERS = ("timeout", "attempts", "repeat", "services")


class _Part(NamedTuple):
    """A node, a state or a transition. Its `form` must not change. Its `mark` may, and tells it from its likes."""

    form: str
    mark: str
    at: Location


class Shape:
    """A tree's structure, without its values."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._numbers = {node: number for number, node in enumerate(program.root.node.walk())}

    @cached_property
    def ops(self) -> dict[str, Chain | Long]:
        """Those that hold state, parents first, by their node's number in file order and for a modifier, its key."""
        stateful = (op for op in self._program.root.walk() if isinstance(op, Chain | Long))
        return {f"{self._numbers[op.node]}{_suffix(op)}": op for op in stateful}

    @cached_property
    def _parts(self) -> list[_Part]:
        return [part for node in self._numbers for part in _parts_of(node)]

    def data(self) -> list[list[str]]:
        return [[part.form, part.mark] for part in self._parts]

    def first_change(self, saved: list[list[str]]) -> Location | None:
        """Where the tree no longer fits what `data` once gave."""
        for part, old in zip_longest(self._parts, saved):
            if part is None or old is None or part.form != old[0]:
                return (part or self._parts[-1]).at
        changes = {part: old[1] for part, old in zip(self._parts, saved, strict=True) if part.mark != old[1]}
        # Edited values are welcome. But where old marks only went round, parts have changed places.
        while changes:
            new_marks = {part.mark for part in changes}
            moved = {part: old for part, old in changes.items() if old in new_marks}
            if len(moved) == len(changes):
                return next(iter(moved)).at
            changes = moved
        return None


def _suffix(op: Op) -> str:
    if op.innermost or not isinstance(op, Long):
        return ""
    return f".{op.extension.name if op.extension.name in _WRAPPERS else 'gates'}"


def _parts_of(node: Node) -> Iterator[_Part]:
    given, tree = node.arguments.given, callee(node)
    form = [node.kind, tree.name if tree else "", f"children={len(node.children)}" * bool(node.children)]
    form += [f"services={len(node.services)}" * bool(node.services), *(k for k in _WRAPPERS if k in node.modifiers)]
    form += ["gates" * any(key in node.modifiers for key in GATES)]
    if node.kind == "RunTacticalAssignmentPlan":
        form += [f"{key}={','.join(use.extension.name for use in given.get(key, ()))}" for key in _SOURCE_LISTS]
    conditions = [str(node.modifiers.get(key)) for key in GUARDS]
    yield _part(" ".join(filter(None, form)), node.modifiers.get("name") or [node.label, *conditions], node.at)
    for vertex in chart.vertices if isinstance(chart := given.get("chart"), Chart) else ():
        yield _part(f"state /{vertex.path} tasks={len(vertex.tasks)}", None, vertex.at)
        for route in vertex.routes:
            rule = route.transition
            yield _part("transition", [rule.outcome, rule.event, str(rule.if_), rule.to, rule.finish], route.at)


def _part(form: str, identity: object, at: Location) -> _Part:
    return _Part(form, digest([form, identity])[:8], at)
