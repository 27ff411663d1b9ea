"""Reloading a running tree: first stop the tasks that the edit removed, then move the rest to the new tree."""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import partial
from typing import Any

from treeai._behavior.running.blackboards import own_keys, renew_keys
from treeai._behavior.running.control_ops import ComputedSubtreeOp, ControlOp, TreeCall
from treeai._behavior.running.ops import Chain, Op
from treeai._behavior.running.program import Program
from treeai._behavior.running.run import Run
from treeai._behavior.running.runner import Runner
from treeai._behavior.running.task_ops import TaskOp
from treeai._behavior.saves_and_edits.counts_and_cooldowns import keep_limit, limits_at_stake
from treeai._behavior.saves_and_edits.edits import Edit, Fate, Rearrangeable, edit_of
from treeai._core.runtime import Patch


def stop_lost(run: Run, program: Program, patch: Patch) -> None:
    """Exit the tasks that cannot go on in another program."""
    run.runtime.catch_up_timers(run.actor)
    if _runs_edited_tree(run.runner, program, patch):
        with run.acting():
            _prune(run.runner, edit_of(run.runner.program, program, patch), patch, run.runner.program.root)


def _runs_edited_tree(runner: Runner, program: Program, patch: Patch) -> bool:
    edit = edit_of(runner.program, program, patch)
    if not edit.is_identity:
        return True
    for op in edit.calls:
        if runner.slots[op.slot] is not None and (inner := op.inner(runner)):
            new: Any = edit.fates[op].op
            callee = new.program_for(patch.successor(inner.program.asset), runner)
            if callee is None or _runs_edited_tree(inner, callee, patch):
                return True
    return False


def carry_over(run: Run, program: Program, patch: Patch, is_current: bool = True) -> None:
    """Move a run to a new program, after `stop_lost`. `is_current` is false if its keys are about to be reset."""
    _transfer(run.runner, program, patch, () if is_current else None)
    run.wake_up()


def for_running_children(runner: Runner, op: Op, action: Callable[[Op], None]) -> None:
    """Call `action` for each running child of an op, in the context and the order in which it would exit."""
    state = runner.slots[op.slot]
    children = list(enumerate(op.children))
    for index, child in (
        reversed(children) if isinstance(op, TaskOp) and op.traits.interrupts_own_children else children
    ):
        if runner.slots[child.slot] is not None:
            if isinstance(state, Rearrangeable) and isinstance(op, TaskOp):
                state.within(index, partial(action, child), runner.ctx)
            else:
                action(child)


def _prune(runner: Runner, edit: Edit, patch: Patch, op: Op) -> None:
    state = runner.slots[op.slot]
    if state is None:
        return
    prune = partial(_prune, runner, edit, patch)
    if not isinstance(op, (Chain, TaskOp)):
        prune(op.children[0])
        return
    fate = edit.fates[op]
    if fate.loss:
        patch.losses.note(*fate.loss, runner.ctx.actor)
        runner.halt(op)
    elif isinstance(op, TreeCall) and (inner := op.inner(runner)):
        _prune_call(runner, op, inner, fate, patch)
    elif _settle_doubts(runner, op, edit, patch):
        for_running_children(runner, op, prune)
        if isinstance(op, Chain) and fate.resumption(state) is None:
            runner.halt(op)


def _settle_doubts(runner: Runner, op: Chain | TaskOp, edit: Edit, patch: Patch) -> bool:
    """Restart a parent whose running child was matched only by a guess. Returns whether it still runs."""
    state = runner.slots[op.slot]
    for index, child in enumerate(op.children):
        if runner.slots[child.slot] is not None and edit.is_in_doubt(op, child):
            node = patch.successor(child.node) or patch.successor(op.node)
            message = (
                f"the nodes around a running {child.node.name} start again, since several of one kind have changed"
            )
            patch.losses.note(f"{message}. Give them names to tell them apart", node.at, runner.ctx.actor)
            if not (isinstance(state, Rearrangeable) and state.restart_around(index, runner.ctx)):
                runner.halt(op)
                return False
    return True


def _prune_call(runner: Runner, op: TreeCall, inner: Runner, fate: Fate, patch: Patch) -> None:
    assert isinstance(fate.op, TreeCall)
    if program := fate.op.program_for(patch.successor(inner.program.asset), runner):
        _prune(inner, edit_of(inner.program, program, patch), patch, inner.program.root)
    else:
        patch.losses.note(
            f"the running subtree '{inner.program.asset.name}' is gone", fate.op.node.at, runner.ctx.actor
        )
        runner.halt(op)


def _transfer(runner: Runner, program: Program, patch: Patch, passed: Container[str] | None) -> None:
    """Move a runner to a program. `passed` has the keys that its caller gives, or is None if all will be reset."""
    old = runner.program
    edit = edit_of(old, program, patch)
    fates = edit.holders(runner.slots)
    limits = list(limits_at_stake(runner, fates, patch)) if patch.is_stale(old.asset) else ()
    slots: list[Any] = [None] * program.size
    if passed is not None and not edit.keeps_keys:
        renew_keys(runner.ctx, old, program, passed, patch)
    for op, fate in fates.items():
        if fate.op is not None:
            _move(runner, op, fate, slots, patch)
    runner.rebuild(program, slots)
    for op, fate in fates.items():
        new = fate.op
        if isinstance(new, TaskOp) and new.kept(runner) is not None:
            new.renew(op, runner, patch)
            task = slots[new.slot]
            if task is not None and isinstance(new, ControlOp):
                task.children = runner.branches(new)
            if not edit.is_identity and isinstance(task, Rearrangeable):
                task.rearrange(op.node, fate.moves, patch, runner.ctx)
    for limit in limits:
        keep_limit(limit, runner, edit, patch)


def _move(runner: Runner, op: Chain | TaskOp, fate: Fate, slots: list[Any], patch: Patch) -> None:
    """Put an op's state in the slots of the op that takes its place."""
    new = fate.op
    assert new is not None
    state = runner.slots[op.slot]
    if isinstance(op, Chain):
        slots[new.slot] = fate.resumption(state)
        return
    slots[new.slot] = state
    if op.remembers:
        slots[new.memory_slot] = runner.slots[op.memory_slot]
    if not isinstance(op, ControlOp):
        return
    if new.has_holders:
        slots[new.result_slot] = runner.slots[op.result_slot]
    if isinstance(op, TreeCall) and isinstance(new, TreeCall):
        _move_calls(runner, op, new, slots, patch)
    elif fate.moves.is_identity and runner.slots[op.branches_slot]:
        slots[new.branches_slot] = runner.slots[op.branches_slot]  # since a game's control may hold on to one
        for branch, child in zip(slots[new.branches_slot], new.children, strict=True):
            branch.op = child


def _move_calls(runner: Runner, op: TreeCall, new: TreeCall, slots: list[Any], patch: Patch) -> None:
    kept = {}
    for branch in op.calls(runner):
        inner = branch.runner
        if program := new.program_for(patch.successor(inner.program.asset), runner):
            is_current = inner is op.inner(runner)
            is_running = is_current and runner.slots[op.slot] is not None
            inner.set_caller(runner, new)
            inner.ctx.blackboard = new.blackboard(runner, own_keys(inner.ctx))  # its links may have changed
            _transfer(inner, program, patch, new.passed_keys if is_running else None)
            branch.op = program.root
            kept[program.asset.name] = branch
            if is_current:
                slots[new.branches_slot] = (branch,)
    if kept:
        slots[new.memory_slot] = kept if isinstance(new, ComputedSubtreeOp) else runner.slots[op.memory_slot]
