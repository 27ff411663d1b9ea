"""A whole tree, as ops."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treeai._behavior.nodes.definitions import WRAPPERS, Node, Tree
from treeai._behavior.running.ops import Chain, Op
from treeai._behavior.running.task_ops import TaskOp


@dataclass(eq=False)
class Program:
    """A lowered tree, shared by all the actors and worlds that run it. `asset` is its tree or its command."""

    root: Op
    asset: Any
    size: int
    depth: int
    callees: Sequence[Tree]  # the subtrees that it names
    scopes: Sequence[TaskOp] = ()  # the ops below which there are further keys: subtrees and loops

    @cached_property
    def ops(self) -> list[Op]:
        return list(self.root.walk())

    @cached_property
    def gates_orders(self) -> bool:
        """Whether it, or a subtree that it names, has a task that its actor's orders wait for."""
        calls = (callee for op in self.ops if (callee := getattr(op, "callee", None)))
        return any(op.node.traits.gates_orders for op in self.ops) or any(callee.gates_orders for callee in calls)

    @cached_property
    def layers(self) -> dict[Node, dict[str, Chain | TaskOp]]:
        """Each node's ops that hold state, outermost first, by their modifier. The node's own op has the key ""."""
        layers: dict[Node, dict[str, Chain | TaskOp]] = {}
        for op in self.root.walk():
            if isinstance(op, Chain | TaskOp):
                modifier = op.extension.name if isinstance(op, TaskOp) and not op.innermost else ""
                layers.setdefault(op.node, {})[modifier if modifier in ("", *WRAPPERS) else "gates"] = op
        return layers

    @cached_property
    def named(self) -> dict[str, Chain | TaskOp]:
        """The ops of `layers` by their names in a save: the node's number and the modifier, as in "3.timeout"."""
        numbers = {node: number for number, node in enumerate(self.root.node.walk())}
        return {
            f"{numbers[node]}.{key}".rstrip("."): op
            for node, layers in self.layers.items()
            for key, op in layers.items()
        }
