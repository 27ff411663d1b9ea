"""The ops of control nodes and of subtrees, which tick their children through branches."""

from __future__ import annotations

from collections.abc import Container, Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from typing import Any

from treeai._behavior.nodes.definitions import Tree
from treeai._behavior.running.blackboards import LinkedBlackboard
from treeai._behavior.running.program import Program
from treeai._behavior.running.runner import Branch, Runner
from treeai._behavior.running.task_ops import TaskOp
from treeai._core.diagnostics import DEEPEST, AssetError, Error, reserve_stack, unknown
from treeai._core.status import INTERRUPTED, RUNNING, Status
from treeai._language.schema.references import AssetTable

CONTROL_SLOTS = 4


class Programs:
    """What a running tree needs of its world's engine."""

    def program_of(self, tree: Tree) -> Program:
        raise NotImplementedError


def _program_of(tree: Tree, runner: Runner) -> Program:
    return runner.run.runtime.get(Programs).program_of(tree)


@dataclass(eq=False)
class ControlOp(TaskOp):
    """A control node. After a task's two slots come its branches, and the result that waits while a child holds."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.displaces = False

    def instance(self, runner: Runner, values: dict[str, Any]) -> Any:
        control = super().instance(runner, values)
        control.children = runner.slots[self.branches_slot] or runner.branches(self)
        return control

    def tick_task(self, task: Any, runner: Runner) -> Any:
        """A control that has finished is kept running, with its running children, for as long as one of them holds."""
        if not self.has_holders:
            return task.tick(runner.ctx)
        status: Status | None = runner.slots[self.result_slot]
        if status is None:
            status = self.status_of(task.tick(runner.ctx))
        else:
            for branch in runner.slots[self.branches_slot]:
                if branch.running:
                    branch.tick()
        if status is RUNNING or not self.child_holds(runner):
            return status
        runner.slots[self.result_slot] = status
        return RUNNING

    def exit(self, runner: Runner, outcome: Status) -> bool:
        slots = runner.slots
        slots[self.result_slot] = None
        if slots[self.slot] is not None and not self.traits.interrupts_own_children:
            for branch in slots[self.branches_slot]:
                if branch.runner.slots[branch.op.slot] is not None:
                    if runner.run.runtime.probe.ending_listeners and outcome is not INTERRUPTED:
                        self.tell_ending(runner, outcome)
                    branch.runner.halt(branch.op)
        return TaskOp.exit(self, runner, outcome)


@dataclass(eq=False)
class TreeCall(ControlOp):
    """A subtree node. Its one branch is the root of another runner."""

    def blackboard(self, caller: Runner, own: dict[str, Any]) -> MutableMapping[str, Any]:
        """The blackboard for a call: some keys of its own, and its links to the caller's."""
        links = self.arguments.given.get("link")
        return LinkedBlackboard(own, links, caller.ctx) if links else own

    @property
    def passed_keys(self) -> Container[str]:
        """The callee's keys that the caller gives a value, as far as the tree says."""
        copies = self.node.parameters
        return copies.entries("with") if copies else ()

    def inner(self, runner: Runner) -> Runner | None:
        """The runner of the tree that it calls or last called, if that has been made."""
        branches = runner.slots[self.branches_slot]
        return branches[0].runner if branches else None

    def calls(self, runner: Runner) -> Sequence[Branch]:
        return runner.slots[self.branches_slot] or ()

    def program_for(self, tree: Tree | None, runner: Runner) -> Program | None:
        """Return the program that this node would run for a tree, or None if it never calls that tree."""
        raise NotImplementedError

    def child_holds(self, runner: Runner) -> bool:
        inner = self.inner(runner)
        return inner is not None and inner.program.root.holds(inner)

    def postpone(self, runner: Runner, seconds: float) -> None:
        for branch in self.calls(runner):
            branch.runner.postpone(seconds)

    def tasks(self, runner: Runner) -> Iterator[tuple[Runner, Any]]:
        if runner.slots[self.slot] is not None and (inner := self.inner(runner)):
            yield runner, runner.slots[self.slot]
            yield from inner.tasks()


@dataclass(eq=False)
class SubtreeOp(TreeCall):
    """A subtree whose name is written out. For compiled code, its `memory_slot` has the runner that it calls."""

    callee: Program

    def program_for(self, tree: Tree | None, runner: Runner) -> Program | None:
        return self.callee if tree is self.callee.asset else None


@dataclass(eq=False)
class ComputedSubtreeOp(TreeCall):
    """A subtree whose name is worked out on entry. Its `memory_slot` has its branches by their trees' names."""

    def instance(self, runner: Runner, values: dict[str, Any]) -> Any:
        tree = values["tree"].asset
        for key in (*(values.get("with_") or ()), *(values.get("link") or ())):
            if key not in tree.blackboard.given:
                raise Error(f"in '{tree.name}': {unknown('blackboard key', key, tree.blackboard.given)}")
        runner.slots[self.branches_slot] = (self.branch(runner, _program_of(tree, runner)),)
        runner.branches(self)  # the py_trees engine shows the called tree as its child from here on
        return super().instance(runner, values)

    def branch(self, runner: Runner, program: Program) -> Branch:
        """The branch for a tree. Raises `Error` if calling that would make a cycle, or be too deep."""
        made: dict[str, Branch] = runner.slots[self.memory_slot] or {}
        name = program.root.node.asset
        if name not in made:
            _check_call(runner, program)
            made[name] = runner.new_call(self, program)
            runner.slots[self.memory_slot] = made
        return made[name]

    def calls(self, runner: Runner) -> Sequence[Branch]:
        return list((runner.slots[self.memory_slot] or {}).values())

    def program_for(self, tree: Tree | None, runner: Runner) -> Program | None:
        try:
            return _program_of(tree, runner) if tree else None
        except AssetError:
            return None

    def program_named(self, name: str, runner: Runner) -> Program:
        return _program_of(runner.run.runtime.get(AssetTable).find("tree", name), runner)


def _check_call(runner: Runner, program: Program) -> None:
    callers = [runner]
    while caller := callers[-1].caller:
        callers.append(caller[0])
    names = [caller.program.root.node.asset for caller in reversed(callers)]
    is_command = callers[-1].program.root.node.place == "command"
    name = program.root.node.asset
    if name in names[is_command:]:
        cycle = [*names[names.index(name, is_command) :], name]
        raise Error(f"these subtrees form a cycle: {' -> '.join(cycle)}")
    if len(callers) >= DEEPEST:
        raise Error(f"this call of '{name}' is too deep: the limit is {DEEPEST} subtrees within each other")
    reserve_stack(program.depth + sum(caller.program.depth for caller in callers))
