"""From nodes to ops: each modifier becomes a wrapper, and each running op gets its slots."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from treeai._behavior.nodes import repeat_and_timeout
from treeai._behavior.nodes.cooldown_and_max_runs import Cooldown, Gate
from treeai._behavior.nodes.definitions import GATES, GUARDS, Node, Tree
from treeai._behavior.nodes.services import Services
from treeai._behavior.nodes.traits import PLAIN
from treeai._behavior.running.control_ops import CONTROL_SLOTS, ComputedSubtreeOp, ControlOp, SubtreeOp
from treeai._behavior.running.ops import NEVER_RUNS, Chain, Check, Guard, Op, ReactiveParents, Rewrite
from treeai._behavior.running.program import Program
from treeai._behavior.running.task_ops import Instant, TaskOp
from treeai._core.diagnostics import asset_error, reserve_stack
from treeai._core.status import FAILURE, SUCCESS
from treeai._language.schema.catalog import Extension
from treeai._language.schema.values import NO_ARGUMENTS, Arguments, Dynamic

_REWRITES = {"success": (SUCCESS, SUCCESS), "failure": (FAILURE, FAILURE), "invert": (FAILURE, SUCCESS)}


def lower(root: Node, asset: Any, mocks: Mapping[str, Extension], program_of: Callable[[Tree], Program]) -> Program:
    callees = list(dict.fromkeys(filter(None, (node.callee for node in root.walk()))))
    for tree in callees:
        program_of(tree)  # from here, where the stack is shallow
    lowering = _Lowering(mocks, program_of)
    op, depth = lowering.node(root, None)
    reserve_stack(depth)
    _mark_holders_and_actions(op)
    lowering.place_points(op)
    tasks = (task for task in op.walk() if isinstance(task, TaskOp))
    scopes = [task for task in tasks if task.traits.calls or task.traits.binds]
    return Program(op, asset, lowering.size, depth, callees, scopes)


def _mark_holders_and_actions(root: Op) -> None:
    """Note where an uninterruptible node or an action may run, so that no other op has to look."""
    for op in reversed(list(root.walk())):
        below = [op.callee.root] if isinstance(op, SubtreeOp) else op.children
        op.has_holders = isinstance(op, ComputedSubtreeOp) or any(child.may_hold for child in below)
        op.may_hold = op.has_holders or op.uninterruptible
        has_actions = isinstance(op, ComputedSubtreeOp) or any(child.may_act for child in below)
        op.may_act = has_actions or op.ends_turn
        if has_actions and op.innermost:  # a modifier has one child that can act, and `on_exit` never waits
            first = next((index for index, child in enumerate(op.children) if child.may_act), 0)
            for child in op.children[first + 1 :] if isinstance(op, Chain) else op.children:
                child.yields = True


def _beyond_those_that_poll(node: Node, parents: ReactiveParents) -> ReactiveParents:
    """Leave out the reactive chains in which a branch begins with this node, and which so enter it in every tick.

    To make room for it there would restart their later branch in every tick. They interrupt that afterward.
    """
    while node.parent and node.parent.traits.chain and node.modifiers.keys().isdisjoint((*GUARDS, *GATES)):
        if parents is not None and parents[0].node is node.parent:
            parents = parents[2]
        if node is not node.parent.children[0]:
            break
        node = node.parent
    return parents


@cache
def _wrapper(name: str, control: type) -> Extension:
    return Extension("node", name, control, has_children=True)


class _Lowering:
    def __init__(self, mocks: Mapping[str, Extension], program_of: Callable[[Tree], Program]) -> None:
        self.mocks = mocks
        self.program_of = program_of
        self.size = 1

    def slots(self, count: int) -> int:
        self.size += count
        return self.size - count

    def place_points(self, root: Op) -> None:
        """Give a slot for a point to the ops that are slow to walk through, and to those that run side by side."""
        for op in root.walk():
            traits = op.traits if isinstance(op, ControlOp) else PLAIN
            together = op.children if traits.side_by_side or traits.hears_events or traits.binds else ()
            for below in (*[op] * traits.keeps_point, *together):
                if below.slot != NEVER_RUNS:
                    below.point_slot = below.point_slot or self.slots(1)

    def node(self, node: Node, reactive_parents: ReactiveParents) -> tuple[Op, int]:
        """The node's outermost op, and how many levels of ops it has."""
        op, depth = self.core(node, reactive_parents)
        op.innermost = True
        op.ends_turn = node.ends_turn
        op.uninterruptible = node.modifiers.get("uninterruptible", False)
        if node.modifiers or node.services or node.on_exit:
            services, service_depth = self.nodes(node.services, lambda _: reactive_parents)
            on_exit, exit_depth = self.nodes(node.on_exit, lambda _: None)
            op = self.wrap(op, services, on_exit)
            depth = max(depth, service_depth, exit_depth) + len(node.modifiers) + 1 + bool(on_exit)
        op.outermost = True
        return op, depth + 1

    def nodes(self, nodes: Sequence[Node], parents_of: Callable[[int], ReactiveParents]) -> tuple[list[Op], int]:
        lowered = [self.node(node, parents_of(index)) for index, node in enumerate(nodes)]
        return [op for op, _ in lowered], max((depth for _, depth in lowered), default=0)

    def core(self, node: Node, reactive_parents: ReactiveParents) -> tuple[Op, int]:
        traits = node.traits
        if traits.chain:
            chain = Chain(node, *traits.chain, slot=self.slots(1))
            chain.children, depth = self.nodes(
                node.children, lambda i: (chain, i, reactive_parents) if chain.reactive else reactive_parents
            )
            return chain, depth
        if traits.op:
            return traits.op(node), 0
        mock = self.mocks.get(node.kind)
        extension, arguments = (mock, NO_ARGUMENTS) if mock else (node.extension, node.arguments)
        if extension is None or extension.code is None:
            message = f"the task '{node.kind}' has no code yet. Register it, or mock it in a scenario"
            raise asset_error(message, node.at)
        if not mock and (tree := node.callee):
            program = self.program_of(tree)
            return SubtreeOp(
                node, extension, arguments, reactive_parents, program, slot=self.slots(CONTROL_SLOTS)
            ), program.depth
        if not mock and node.computes_callee:
            slot = self.slots(CONTROL_SLOTS)
            return ComputedSubtreeOp(node, extension, arguments, reactive_parents, slot=slot), 0
        if extension.has_children:
            control = ControlOp(node, extension, arguments, reactive_parents, slot=self.slots(CONTROL_SLOTS))
            is_reactive = traits.reactive_with in arguments.given
            control.children, depth = self.nodes(
                node.children, lambda i: (control, i, reactive_parents) if is_reactive else reactive_parents
            )
            return control, depth
        if isinstance(extension.code, type):
            slot = self.slots(1 + extension.code.remembers)  # type: ignore[attr-defined]
            displaced = _beyond_those_that_poll(node, reactive_parents) if traits.may_be_check else reactive_parents
            return TaskOp(node, extension, arguments, displaced, slot=slot), 0
        return Instant(node, extension, arguments), 0

    def wrap(self, op: Op, services: list[Op], on_exit: list[Op]) -> Op:
        """Wrap a node's own op in its modifiers, from the innermost outward. `WRAPPERS` lists the same order."""
        node = op.node
        given = node.modifiers
        if "timeout" in given:
            op = self.control("timeout", repeat_and_timeout.Timeout, [op], timeout=given["timeout"])
        for key, after in (("attempts", FAILURE), ("repeat", SUCCESS)):
            if key in given:
                op = self.control(key, repeat_and_timeout.Repeat, [op], after=after, times=given[key])
        if services:
            op = self.control("services", Services, [*services, op], periods=periods(node.services))
        if on_exit:
            op = self.control("on_exit", repeat_and_timeout.OnExit, [*on_exit, op])
        if gates := {key: given[key] for key in GATES if key in given}:
            cooldown = gates.get("cooldown")
            parts = {"cooldown": cooldown.time, "group": cooldown.group} if isinstance(cooldown, Cooldown) else {}
            values = gates | parts
            computed = (values.pop("cooldown"),) if isinstance(values.get("cooldown"), Dynamic) else ()
            op = self.control(", ".join(gates), Gate, [op], **values, computed=computed)
        for key in reversed(GUARDS):
            if key in given:
                op = Guard(node, Check(node, given[key], key), key == "while", slot=op.slot, children=[op])
        if "result" in given:
            op = Rewrite(node, *_REWRITES[given["result"]], slot=op.slot, children=[op])
        return op

    def control(self, name: str, control: type, children: list[Op], **values: Any) -> ControlOp:
        extension = _wrapper(name, control)
        return ControlOp(
            children[-1].node, extension, Arguments(values), None, slot=self.slots(CONTROL_SLOTS), children=children
        )


def periods(services: Sequence[Node]) -> tuple[Any, ...]:
    return tuple(service.modifiers.get("every", 0.0) for service in services)
