"""What an edit of a tree means for the state that its ops hold."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treeai._behavior.nodes.definitions import Node
from treeai._behavior.running.control_ops import ControlOp, TreeCall
from treeai._behavior.running.ops import NEVER_RUNS, Chain, Op
from treeai._behavior.running.program import Program
from treeai._behavior.running.task_ops import TaskOp
from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext, Patch
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.schema.values import Place


@dataclass(frozen=True)
class Moves:
    """How the children of an op have changed. `places` has the new index of each old child that is still there."""

    places: dict[int, int]
    old_count: int
    new_count: int

    @cached_property
    def is_identity(self) -> bool:
        is_same = self.old_count == self.new_count == len(self.places)
        return is_same and all(old == new for old, new in self.places.items())

    @cached_property
    def added(self) -> list[int]:
        return sorted(set(range(self.new_count)).difference(self.places.values()))

    def kept(self, indices: Sequence[int]) -> list[int]:
        """The new indices of the given old children, leaving out the ones that are gone."""
        return [self.places[index] for index in indices if index in self.places]


class Rearrangeable:
    """A built-in control node that goes on when its children are edited. Any other starts again."""

    def within(self, child: int, action: Callable[[], None], ctx: BaseContext) -> None:
        """Call `action`, which may exit tasks below a child, in the context that the child is ticked in."""
        action()

    def restart_around(self, child: int, ctx: BaseContext) -> bool:
        """Start a running child again with its siblings. False if that takes starting the whole node again."""
        return False

    def rearrange(self, old: Node, moves: Moves, patch: Patch, ctx: BaseContext) -> None:
        """Update the node's state after an edit. The node already has its new parameters and children."""


@dataclass
class Fate:
    """Says which new op takes over an old op's state, or why none can.

    Attributes:
        op: The new op that takes over what it remembers, if there is one.
        loss: Why it cannot go on running, and where; or None if it can, provided that its parent does.
    """

    op: Chain | TaskOp | None
    moves: Moves
    loss: tuple[str, Location] | None = None

    def resumption(self, child: int) -> int | None:
        """Return the child at which a chain resumes: the running one or, if that is gone, the one after those done."""
        assert isinstance(self.op, Chain)
        places = self.moves.places
        index = places.get(child)
        if index is not None and not self.op.reactive:
            return index
        if index is None:
            waiting = min((new for old, new in places.items() if old > child), default=math.inf)
            index = max((new + 1 for old, new in places.items() if old < child and new < waiting), default=0)
        children = self.op.children
        can_run = index < len(children) and any(op.slot != NEVER_RUNS for op in children)
        return index if can_run or not self.op.reactive else None


class Edit:
    """Works out how a tree's old program maps onto its new one.

    Attributes:
        fates: By each old op that holds state, parents first.
        is_identity: Whether the tree is as it was, and only read again. Its subtrees may have changed.
        keeps_keys: Whether its blackboard has the same keys and defaults.
        calls: The old ops that call subtrees.
    """

    def __init__(self, old: Program, new: Program, patch: Patch) -> None:
        self._patch = patch
        self._doubts: dict[Op, bool] = {}
        self.fates: dict[Chain | TaskOp, Fate] = {}
        for node, layers in old.layers.items():
            new_layers = new.layers.get(patch.successor(node), {})
            for depth, (key, op) in enumerate(layers.items()):
                heir = new_layers.get(key)
                heir = heir if heir and _has_same_code(op, heir) else None
                fate = self.fates[op] = Fate(heir, self._moves(op, heir))
                if not patch.stays(node):
                    holder = patch.successor(node.parent) or new.root.node
                    fate.loss = (f"a running {node.name} is gone or has moved, so it is stopped", holder.at)
                elif reason := self._why_stopped(op, key, list(new_layers)[depth : depth + 1], fate):
                    successor = patch.successor(node)
                    fate.loss = (f"{successor.name} starts again, since {reason}", successor.at)
        self.is_identity = (
            patch.is_untouched(old.asset)
            and old.size == new.size
            and all(
                fate.op and fate.op.slot == op.slot and not fate.loss and fate.moves.is_identity
                for op, fate in self.fates.items()
            )
        )
        self.keeps_keys = _keys_of(old) == _keys_of(new) and all(
            key == name for key, name in patch.new_keys(old.asset).items()
        )
        self.calls = [op for op in self.fates if isinstance(op, TreeCall)]
        self._by_slot = {slot: op for op in self.fates for slot in _slots_of(op)}

    def holders(self, slots: list[Any]) -> dict[Any, Fate]:
        """The fates of the ops that have anything in a run's slots, parents first. Most of a tree has not."""
        fates = self.fates
        return {op: fates[op] for slot, op in self._by_slot.items() if slots[slot] is not None}

    def is_in_doubt(self, parent: Op, child: Op) -> bool:
        """Whether the running child's match is a guess, so that its parent cannot be sure where to resume."""
        if child not in self._doubts:
            self._doubts[child] = parent.innermost and self._patch.is_in_doubt(child.node, isinstance(parent, Chain))
        return self._doubts[child]

    def _moves(self, old: Op, new: Op | None) -> Moves:
        """Find each old child's new index. This works for a modifier too, whose last child is the node it wraps."""
        indices = {child.node: index for index, child in enumerate(new.children if new else ())}
        staying = ((index, child.node) for index, child in enumerate(old.children) if self._patch.stays(child.node))
        places = {index: indices[heir] for index, node in staying if (heir := self._patch.successor(node)) in indices}
        return Moves(places, len(old.children), len(indices))

    def _why_stopped(self, op: Chain | TaskOp, key: str, new_key: list[str], fate: Fate) -> str | None:
        """Why one of a node's ops cannot go on. `new_key` has the key of the op that is now at its depth, if any."""
        changes = self._patch.changes(op.node)
        is_same_layer = new_key == [key] or not (key or new_key)  # a task that is a function now has no op of its own
        if not is_same_layer or (key == "timeout" and key in changes) or (key == "gates" and "claim" in changes):
            return "its modifiers have changed"
        if key in ("timeout", "") and "parameters" in changes:
            return "its parameters have changed"
        if fate.op is None:
            return "it is another kind of node now"
        if isinstance(op, Chain):
            return None
        if op.wraps and _holds_old_names(op, fate.op.node):
            return "a name in its parameters has changed"
        return (
            None
            if fate.moves.is_identity or issubclass(op.extension.code, Rearrangeable)
            else "its children have changed"
        )


def _keys_of(program: Program) -> list[tuple[str, Any]]:
    return [(key, item.content()) for key, item in program.asset.written.entries("blackboard").items()]


def _slots_of(op: Chain | TaskOp) -> range:
    last = op.branches_slot if isinstance(op, ControlOp) else op.memory_slot if op.remembers else op.slot
    return range(op.slot, last + 1)


def _has_same_code(old: Any, new: Any) -> bool:
    if type(old) is not type(new):
        return False
    if isinstance(old, Chain):
        return bool(old.goes_on is new.goes_on)
    return bool(old.code is new.code)


def _holds_old_names(op: TaskOp, new: Node) -> bool:
    """A generator or a behaviour keeps the outputs and expressions that it was given, so a rename cannot reach them."""
    reads_keys = any(isinstance(value, Place | CheckedExpression) for value in op.arguments.given.values())
    return reads_keys and op.node.label != new.label


def edit_of(old: Program, new: Program, patch: Patch) -> Edit:
    edit: Edit = patch.edits.get((old, new)) or patch.edits.setdefault((old, new), Edit(old, new, patch))
    return edit
