"""A run as plain data, and back into the same tree. An edit of the tree is a reload that comes afterward."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter
from typing import Any

from treeai._behavior.running.blackboards import own_keys
from treeai._behavior.running.control_ops import ComputedSubtreeOp, ControlOp, SubtreeOp, TreeCall
from treeai._behavior.running.generators import WrappedTask
from treeai._behavior.running.ops import Chain, Op
from treeai._behavior.running.program import Program
from treeai._behavior.running.run import Run
from treeai._behavior.running.runner import Runner
from treeai._behavior.running.task_ops import TaskOp
from treeai._behavior.saves_and_edits.patching import for_running_children
from treeai._core.diagnostics import Code, describe
from treeai._core.runtime import BaseControl, Data, Decoder, Encoder, Losses, Memo
from treeai._core.status import RUNNING, Status
from treeai._language.schema.instances import Outdated, SavedClass

_PLACE = attrgetter("place")


class _SavedOp:
    """What all the runs of a tree have in common at one op.

    Attributes:
        other_slot: Where it may have something to save while it is not running. If it never has, its own slot.
        hosts: Whether a generator or a py_trees behaviour may be in it, or in the tree that it calls.
    """

    def __init__(self, name: str, op: Any, memo: Memo) -> None:
        self.name = name
        self.op = op
        self.slot: int = op.slot
        self.other_slot: int = op.memory_slot if op.remembers else op.slot
        self.is_chain = isinstance(op, Chain)
        self.is_control = isinstance(op, ControlOp)
        self.is_call = isinstance(op, TreeCall)
        self.hosts = False
        if self.is_chain:
            return
        self.hosts = op.wraps
        if isinstance(op, ComputedSubtreeOp):
            self.other_slot, self.hosts = op.memory_slot, True
        elif isinstance(op, SubtreeOp):
            below = _saved_tree(op.callee, memo)
            self.other_slot = op.branches_slot if below.remembers else op.slot
            self.hosts = bool(below.hosts)
        self.parameters = {*op.extension.parameter_names, *op.arguments.given}
        self.not_state = {*self.parameters, "children"}
        self.title = f"{op.node.kind} ({op.node.at})"


class _SavedTree:
    """The ops of a program that hold state, by their names in a save."""

    def __init__(self, program: Program, memo: Memo) -> None:
        self.ops = {name: _SavedOp(name, op, memo) for name, op in program.named.items()}
        self.slots = [(one.slot, one.other_slot, one) for one in self.ops.values()]
        self.hosts = [one for one in self.ops.values() if one.hosts]
        self.remembers = any(slot != other for slot, other, _ in self.slots)


def _saved_tree(program: Program, memo: Memo) -> _SavedTree:
    trees = memo[_SavedTree]
    tree: _SavedTree = trees.get(program) or trees.setdefault(program, _SavedTree(program, memo))
    return tree


def rewind_runs(runs: Iterable[Run], losses: Losses) -> None:
    """Before a save, interrupt the generators and behaviours, which cannot be saved midway. They keep their places."""
    memo = Memo()
    for run in runs:
        if _hosts_code(run.runner, memo):
            _rewind_run(run, losses)


def _hosts_code(runner: Runner, memo: Memo) -> bool:
    for one in _saved_tree(runner.program, memo).hosts:
        is_kept = runner.slots[one.slot] is not None or runner.slots[one.other_slot] is not None
        if is_kept and (not one.is_call or any(_hosts_code(inner, memo) for inner in runner.callees(one.op))):
            return True
    return False


def _rewind_run(run: Run, losses: Losses) -> None:
    def rewind(runner: Runner, op: TaskOp) -> None:
        try:
            if op.wraps and runner.slots[op.slot].rewind(runner.ctx):
                run.end_nap(runner.slots[op.slot])  # the code that asked for it is gone
                run.wake_up()
                _note_rewound(op, runner, losses)
        except Exception as error:
            op.crash(runner, error)

    with run.acting():
        _for_running_tasks(run.runner, rewind, run.runner.program.root)
        for task in run.runner.remembered():
            if isinstance(task, WrappedTask) and (name := task.drop_unsavable()):
                message = f"{task.node.kind} is made anew, since its '{name}' cannot be saved"
                losses.note(message, task.node.at, run.actor, Code.TASK_NOT_SAVED)
    run.wake_up()


def _note_rewound(op: TaskOp, runner: Runner, losses: Losses) -> None:
    message = f"{op.node.kind} cannot be saved midway, so it starts over"
    losses.note(message, op.node.at, runner.ctx.actor, Code.TASK_NOT_SAVED)


def _for_running_tasks(runner: Runner, action: Callable[[Runner, TaskOp], None], op: Op) -> None:
    """Call `action` for each running task at and below an op, innermost first."""
    for_running_children(runner, op, partial(_for_running_tasks, runner, action))
    if isinstance(op, TaskOp) and runner.slots[op.slot] is not None:
        if isinstance(op, TreeCall) and (inner := op.inner(runner)):
            _for_running_tasks(inner, action, inner.program.root)
        action(runner, op)


def save_run(run: Run, encode: Encoder) -> Data:
    data = _save_runner(run.runner, encode)
    if run.status is not RUNNING:
        data["status"] = None if run.status is None else run.status.value
    return data


def _save_runner(runner: Runner, encode: Encoder) -> Data:
    ctx = runner.ctx
    program = runner.program
    slots = runner.slots
    owner = f"'{program.asset.name}', for '{ctx.actor.id}'"
    nodes: Data = {}
    data = {"blackboard": encode.blackboard(own_keys(ctx), owner), "nodes": nodes}
    if ctx.event is not None:
        data["event"] = encode.value(ctx.event, f"an event of {owner}")
    if inbox := runner.inbox:
        place = runner.run.runtime.inboxes[ctx.actor].index(inbox)
        if place or inbox.events or not inbox.permanent:  # or else it is as a new brain opens it
            events = [encode.value(event, f"an event of {owner}") for event in inbox.events]
            data["inbox"] = {"place": place, "events": events}
    for slot, other_slot, one in _saved_tree(program, encode.memo).slots:
        if slots[slot] is None and slots[other_slot] is None:
            continue
        if one.is_chain:
            nodes[one.name] = slots[slot]
        elif state := _save_op(one, runner, encode):
            nodes[one.name] = state
    return data


def _save_op(one: _SavedOp, runner: Runner, encode: Encoder) -> Data:
    op = one.op
    is_running = runner.slots[one.slot] is not None
    task = op.kept(runner)
    data: Data = {}
    if task is not None and (is_running or not op.wraps or task.save_state() is not None):
        data = _save_task(task, one, encode, f"{one.title}, for '{runner.ctx.actor.id}'")
        data["running"] = is_running
        if runner.run.naps and id(task) in runner.run.naps:
            data["sleeps_until"] = encode.value(runner.run.naps[id(task)], one.title)
    if one.is_control and (result := runner.slots[op.result_slot]) is not None:
        data["result"] = result.value
    if not one.is_call:
        return data
    inner = op.inner(runner)
    if isinstance(op, ComputedSubtreeOp):
        data |= {"calling": inner.program.asset.name} if inner else {}
        if callees := runner.callees(op):
            data["subtrees"] = {callee.program.asset.name: _save_runner(callee, encode) for callee in callees}
    elif inner and (is_running or any(inner.remembered())):  # its cooldowns outlast the call
        data["subtree"] = _save_runner(inner, encode)
    return data


def _save_task(task: Any, one: _SavedOp, encode: Encoder, owner: str) -> Data:
    """A task as data. A parameter that is still the asset's constant is left out, and so follows the asset."""
    cls: SavedClass = encode.memo[SavedClass][type(task)]
    given = one.op.arguments.given
    changed = {}
    for name, value in (task.parameters if one.op.wraps else cls.attributes(task)).items():
        if name in one.parameters and (name not in given or value is not given[name]):
            changed[name] = value
    parameters = changed and encode.entries(changed, owner)
    data = cls.save(task, one.not_state, encode, owner)
    if parameters:
        data["parameters"] = parameters
    return data


def restore_run(run: Run, data: Data, decode: Decoder) -> None:
    run.status = data["status"] and Status(data["status"]) if "status" in data else RUNNING
    restorer = _Restorer(decode)
    restorer.runner(run.runner, data)
    if restorer.outdated:
        decode.later(partial(restorer.stop_outdated, run))


def _set_keys(runner: Runner, own: dict[str, Any]) -> None:
    """Give a runner a blackboard. The py_trees engine has made its subtrees already, whose links must follow."""
    runner.ctx.blackboard = runner.caller[1].blackboard(runner.caller[0], own) if runner.caller else own
    for op in runner.program.scopes if any(runner.slots) else ():
        for inner in runner.callees(op):
            _set_keys(inner, own_keys(inner.ctx))


class _Restorer:
    """Restores one run. `outdated` has the running tasks whose code has changed too much to go on, each with why."""

    def __init__(self, decode: Decoder) -> None:
        self._decode = decode
        self.outdated: dict[tuple[Runner, TaskOp], str] = {}

    def runner(self, runner: Runner, data: Data) -> None:
        decode = self._decode
        ctx = runner.ctx
        _set_keys(runner, decode.value(data["blackboard"], ctx))
        if "event" in data:
            ctx.event = decode.value(data["event"])
        if saved := data.get("inbox"):
            inbox = runner.open_inbox()
            inbox.events = decode.value(saved["events"])
            inbox.place = saved["place"]
            runner.run.runtime.inboxes[ctx.actor].sort(key=_PLACE)
        ops = _saved_tree(runner.program, decode.memo).ops
        for name, state in data["nodes"].items():
            if (one := ops.get(name)) is None:
                if isinstance(state, dict) and state.get("running"):
                    decode.losses.note("a running task starts again, since it is a function now", None, ctx.actor)
            elif one.is_chain:
                runner.slots[one.slot] = state
            else:
                self._op(one, runner, state)
        runner.slots_changed()

    def _op(self, one: _SavedOp, runner: Runner, state: Data) -> None:
        op = one.op
        if state.get("running") or (op.remembers and "running" in state):
            task = self._task(one, runner, state)
            runner.slots[op.slot] = task if state["running"] else None
            if "sleeps_until" in state:
                runner.run.ask_for_nap(self._decode.value(state["sleeps_until"]))
                runner.run.take_nap(task)
        if "subtree" in state and isinstance(op, SubtreeOp):
            self.runner(runner.branches(op)[0].runner, state["subtree"])
        if "subtrees" in state and isinstance(op, ComputedSubtreeOp):
            for name, saved in state["subtrees"].items():
                self.runner(op.branch(runner, op.program_named(name, runner)).runner, saved)
        if "result" in state and one.is_control:
            runner.slots[op.result_slot] = Status(state["result"])

    def _task(self, one: _SavedOp, runner: Runner, data: Data) -> Any:
        decode = self._decode
        ctx = runner.ctx
        op = one.op
        saved = decode.entries(data["parameters"], ctx) if "parameters" in data else {}
        try:
            values = op.arguments.given | saved
            for name, computed in op.arguments.dynamic:
                if name not in saved:
                    values[name] = computed.evaluate(ctx) if data["running"] else None
            for name in saved:
                if name not in one.parameters:
                    del values[name]
            task = op.instance(runner, values)
        except Exception as error:
            self.outdated[runner, op] = f"it cannot be made as it was: {describe(error)}"
            return BaseControl(children=runner.branches(op) if one.is_control else ())  # which has no exit
        cls: SavedClass = decode.memo[SavedClass][type(task)]
        try:
            cls.restore(task, data, decode, ctx)
        except Outdated as reason:
            self.outdated[runner, op] = str(reason)
        if cls.declared is None:  # a built-in has a default for each attribute
            runner.run.runtime.restored[id(task)] = task
        if op.wraps and data["running"]:
            decode.later(partial(task.enter, ctx))
            _note_rewound(op, runner, decode.losses)
        return task

    def stop_outdated(self, run: Run) -> None:
        def stop(runner: Runner, op: TaskOp) -> None:
            if reason := self.outdated.get((runner, op)):
                self._decode.losses.note(f"{op.node.name} starts again, since {reason}", op.node.at, run.actor)
                runner.halt(op)

        with run.acting():
            _for_running_tasks(run.runner, stop, run.runner.program.root)
