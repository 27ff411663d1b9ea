"""Keeping `max_runs` counts and cooldowns through a reload. Each follows its nodes if they are moved."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple

from treeai._behavior.nodes.cooldown_and_max_runs import Gate
from treeai._behavior.nodes.definitions import Node
from treeai._behavior.running.control_ops import ControlOp, SubtreeOp
from treeai._behavior.running.ops import Op
from treeai._behavior.running.program import Program
from treeai._behavior.running.runner import Runner
from treeai._behavior.running.task_ops import TaskOp
from treeai._behavior.saves_and_edits.edits import Edit, Fate
from treeai._core.runtime import Patch

_Path = tuple[Any, ...]  # the subtree ops that lead to a gate, and then the gate's op
_WORDS = {"max_runs": "count for 'max_runs'", "cooldown": "cooldown"}


class Limit(NamedTuple):
    """A count or a cooldown that is in force. `key` is the modifier of the old `node` that it comes from."""

    node: Node
    key: str
    gate: Gate
    keeper: Any = None  # the new op that has its gate, if that still has the modifier


def limits_at_stake(runner: Runner, fates: Mapping[Op, Fate], patch: Patch) -> Iterator[Limit]:
    """Collect a runner's limits before a reload, and those of the subtrees that it will no longer call."""
    for op, fate in fates.items():
        if not isinstance(op, ControlOp):
            continue
        new: Any = fate.op
        for key in _in_force(op, runner):
            yield Limit(op.node, key, runner.slots[op.memory_slot], new if new and key in new.node.modifiers else None)
        for inner in runner.callees(op):
            if not (new and new.program_for(patch.successor(inner.program.asset), runner)):
                yield from _all_limits(inner)


def _in_force(op: Op, runner: Runner) -> list[str]:
    gate = op.kept(runner) if isinstance(op, TaskOp) and op.code is Gate else None
    return gate.in_force(runner.ctx.time) if gate else []


def _all_limits(runner: Runner) -> Iterator[Limit]:
    for op in runner.program.named.values():
        yield from (Limit(op.node, key, runner.slots[op.memory_slot]) for key in _in_force(op, runner))
        for inner in runner.callees(op):
            yield from _all_limits(inner)


def keep_limit(limit: Limit, runner: Runner, edit: Edit, patch: Patch) -> None:
    """Hand a limit to the node that has it after the reload, or report that it is lost."""
    node, key, gate, keeper = limit
    if (edit, node, key) not in patch.edits:
        patch.edits[edit, node, key] = _has_rival(limit, patch) if keeper else _heir(limit, runner.program, edit, patch)
    found = patch.edits[edit, node, key]
    ctx = runner.ctx
    if keeper and found:
        message = f"the {_WORDS[key]} of {node.name} goes to the likeliest of several nodes that have changed"
        patch.losses.note(f"{message}. Give them names to tell them apart", keeper.node.at, ctx.actor)
    elif found:
        keeper = found[-1]
        _gate_at(found, runner).take_over(gate, key)
    elif not keeper and patch.may_have_moved(key) and not (key == "cooldown" and gate.group):
        message = f"the {_WORDS[key]} of {node.name} is dropped, since no node can be recognized as that one"
        patch.losses.note(message, runner.program.root.node.at, ctx.actor)
    if keeper and key == "cooldown" and (group := keeper.arguments.given.get("group")):
        gate.share_cooldown(group, ctx)  # the group may be new


def _has_rival(limit: Limit, patch: Patch) -> bool:
    """Whether the limit's node was matched by a guess, and a similar sibling could just as well be the match."""
    old = limit.node
    new = patch.successor(old)
    if not (old.parent and new.parent and patch.is_in_doubt(old, False)):
        return False
    sure = {patch.successor(sibling) for sibling in old.parent.children if not patch.is_in_doubt(sibling, False)}
    rivals = (one for one in new.parent.children if one is not new and one not in sure)
    return any(one.kind == new.kind and limit.key in one.modifiers for one in rivals)


def _heir(limit: Limit, program: Program, edit: Edit, patch: Patch) -> _Path | None:
    """Find where a limit has moved: the one new node with that modifier over some of the same nodes, or None."""
    steps = {patch.counterpart(node) for node in limit.node.walk()}
    taken = {fate.op for op, fate in edit.fates.items() if fate.op and _is_taken(op, fate.op, limit.key, patch)}
    paths = _gates(program, limit.key, steps, taken, {})
    exact = [path for path in paths if path[-1].node is patch.counterpart(limit.node)]
    return (exact or paths)[0] if len(exact or paths) == 1 else None


def _is_taken(old: Op, new: Op, key: str, patch: Patch) -> bool:
    """Whether a new gate or call already has its state from an old one."""
    if isinstance(new, SubtreeOp):
        return isinstance(old, SubtreeOp) and patch.successor(old.callee.asset) is new.callee.asset
    return key in old.node.modifiers


def _gates(
    program: Program, key: str, steps: set[Node], taken: Container[Op], known: dict[Program, list[_Path]]
) -> list[_Path]:
    if program not in known:
        paths: list[_Path] = []
        for op in (op for op in program.named.values() if op not in taken):
            if isinstance(op, SubtreeOp):
                paths += [(op, *path) for path in _gates(op.callee, key, steps, (), known)]
            elif isinstance(op, TaskOp) and op.code is Gate and key in op.node.modifiers:
                paths += [] if steps.isdisjoint(op.node.walk()) else [(op,)]
        known[program] = paths[:8]  # more than one is a doubt, and calls within calls can multiply
    return known[program]


def _gate_at(path: _Path, runner: Runner) -> Gate:
    *calls, op = path
    for call in calls:
        runner = runner.branches(call)[0].runner
    gate: Gate = op.kept(runner) or op.instance(runner, op.arguments.given | dict.fromkeys(dict(op.arguments.dynamic)))
    return gate
