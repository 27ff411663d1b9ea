"""How a save names the parts of a tree, and tells whether the tree still has them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from treeai._behavior.nodes import Node
from treeai._behavior.ops import Chain, Long, Op, Program
from treeai._behavior.subtree import callee
from treeai._states.chart import Chart
from treeai._world.saves.files import digest

_SOURCE_LISTS = ("assignee_sources", "target_sources")


class Shapes:
    def __init__(self) -> None:
        self._known: dict[Program, tuple[str, dict[str, Chain | Long]]] = {}

    def of(self, program: Program) -> tuple[str, dict[str, Chain | Long]]:
        """A digest of the tree's structure, without its values; and the ops that hold state, parents first.

        An op's name is its node's number in file order, and for a modifier, that modifier's key.
        """
        if program not in self._known:
            numbers = {node: number for number, node in enumerate(program.root.node.walk())}
            ops = {_name(op, numbers[op.node]): op for op in _walk(program.root) if isinstance(op, Chain | Long)}
            self._known[program] = (digest([*map(_shape, numbers), sorted(n for n in ops if "." in n)])[:16], ops)
        return self._known[program]


def _walk(root: Op) -> Iterator[Op]:
    waiting = [root]
    while waiting:
        op = waiting.pop()
        yield op
        waiting.extend(reversed(op.children))


def _name(op: Op, number: int) -> str:
    if op.innermost or not isinstance(op, Long):
        return str(number)
    is_gate = op.extension.name not in ("timeout", "attempts", "repeat", "services")
    return f"{number}.{'gates' if is_gate else op.extension.name}"


def _shape(node: Node) -> list[Any]:
    given, tree = node.arguments.given, callee(node)
    shape = [node.kind, len(node.services), len(node.children), tree.name if tree else None]
    if isinstance(chart := given.get("chart"), Chart):
        shape += [[vertex.path, len(vertex.tasks), len(vertex.routes)] for vertex in chart.vertices]
    if node.kind == "RunTacticalAssignmentPlan":
        shape += [[use.extension.name for use in given.get(key, ())] for key in _SOURCE_LISTS]
    return shape
