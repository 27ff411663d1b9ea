"""Ticking ops one by one, for the compiled engine: in trees too large to compile whole, and for the probe."""

from __future__ import annotations

from collections.abc import Callable

from treeai._behavior.running.ops import Assign, Chain, Check, Guard, Op, Rewrite
from treeai._behavior.running.run import Abort
from treeai._behavior.running.runner import Runner
from treeai._behavior.running.task_ops import Instant, TaskOp
from treeai._core.status import FAILURE, INTERRUPTED, RUNNING, SUCCESS, Status


def interpret(op: Op, tick_child: Callable[[Runner, Op], Status], runner: Runner) -> Status:
    """Tick one op, as its compiled code would."""
    if op.yields and runner.run.has_acted:
        return RUNNING
    trace = runner.run.trace
    if trace is not None and op.innermost and not op.outermost:
        trace.append(op.node.visits["started"])
    is_watched = trace is not None and report_start(op, runner)
    try:
        status = _tick(op, tick_child, runner)
    except BaseException:
        if is_watched:
            report_end(op, runner, INTERRUPTED)
        raise
    if op.ends_turn and status is not FAILURE:
        op.acted(runner)
    if is_watched:
        report_end(op, runner, status)
    if trace is not None and op.outermost:
        trace.append(op.node.visits[status.value])
    if isinstance(op, Instant):
        abort_if_stopping(runner)
    return status


def interpret_all(runner: Runner, op: Op) -> Status:
    """Tick an op without any generated code, which tells a listener nothing unless the whole world is traced."""
    return interpret(op, interpret_all, runner)


def report_start(op: Op, runner: Runner) -> bool:
    """Tell the probe if a chain or an instant node is entering. False for any other op: a task reports itself."""
    if not op.innermost or isinstance(op, TaskOp):
        return False
    if runner.slots[op.slot] is None:
        runner.entered(op.node)
    return True


def report_end(op: Op, runner: Runner, status: Status) -> None:
    """Tell the probe that a chain or an instant node has ended. One that is left running is reported later."""
    if runner.slots[op.slot] is None:
        runner.exited(op.node, status)


def abort_if_stopping(runner: Runner) -> None:
    if runner.run.stopping:
        raise Abort


def tick_leaf(op: Op, runner: Runner) -> Status:
    """Tick an op that ticks no children, or that does so through its branches."""
    if isinstance(op, TaskOp):
        return op.tick(runner)
    if isinstance(op, Check):
        return SUCCESS if op.is_true(runner) else FAILURE
    assert isinstance(op, Assign | Instant)
    try:
        return op.run(runner.ctx)
    except Exception as error:
        return runner.fail(op.node, error)


def _tick(op: Op, tick_child: Callable[[Runner, Op], Status], runner: Runner) -> Status:
    if isinstance(op, Chain):
        return tick_chain(op, tick_child, runner)
    if isinstance(op, Rewrite):
        return op.rewrite(tick_child(runner, op.children[0]))
    if not isinstance(op, Guard):
        return tick_leaf(op, runner)
    if op.admits(runner):
        return tick_child(runner, op.children[0])
    if runner.slots[op.slot] is not None:
        op.halt(runner)
        abort_if_stopping(runner)
    return FAILURE


def tick_chain(op: Chain, tick_child: Callable[[Runner, Op], Status], runner: Runner) -> Status:
    slots = runner.slots
    status = op.goes_on
    index = op.first(runner)
    while index < len(op.children) and (status := tick_child(runner, op.children[index])) is op.goes_on:
        index += 1
    was_running = slots[op.slot] is not None
    if was_running and (status is not RUNNING or slots[op.slot] != index):
        op.halt_child(runner)
    if status is RUNNING:
        slots[op.slot] = index
    elif was_running:
        abort_if_stopping(runner)
    return status
