"""A run as plain data, and back into the same tree. An edit of the tree is a reload that comes afterward."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from treeai._behavior.running.blackboards import own_keys
from treeai._behavior.running.control_ops import ComputedSubtreeOp, ControlOp, SubtreeOp, TreeCall
from treeai._behavior.running.generators import WrappedTask
from treeai._behavior.running.ops import Chain, Op, TaskOp
from treeai._behavior.running.run import Run
from treeai._behavior.running.runner import Runner
from treeai._behavior.saves_and_edits.patching import for_running_children
from treeai._core.diagnostics import Code, describe
from treeai._core.runtime import BaseControl, Data, Decoder, Encoder, Losses
from treeai._core.status import Status
from treeai._language.schema.instances import Outdated, attributes_of, restore_state, save_state
from treeai._language.schema.values import Arguments


def rewind_run(run: Run, losses: Losses) -> None:
    """Before a save, interrupt the generators and behaviours, which cannot be saved midway. They keep their places."""

    def rewind(runner: Runner, op: TaskOp) -> None:
        try:
            if op.wraps and runner.slots[op.slot].rewind(runner.ctx):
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
    return {"status": run.status.value if run.status else None, **_save_runner(run.runner, encode)}


def _save_runner(runner: Runner, encode: Encoder) -> Data:
    ctx = runner.ctx
    owner = f"'{runner.program.asset.name}', for '{ctx.actor}'"
    inbox = runner.inbox
    return {
        "blackboard": encode.blackboard(own_keys(ctx), owner),
        "event": encode.value(ctx.event, f"an event of {owner}"),
        "inbox": inbox
        and {
            "place": runner.run.runtime.inboxes[ctx.actor].index(inbox),
            "events": [encode.value(event, f"an event of {owner}") for event in inbox.events],
        },
        "nodes": {name: state for name, op in runner.program.named.items() if (state := _save_op(op, runner, encode))},
    }


def _save_op(op: Chain | TaskOp, runner: Runner, encode: Encoder) -> Data:
    state = runner.slots[op.slot]
    if isinstance(op, Chain):
        return {} if state is None else {"child": state}
    data: Data = {}
    task = op.kept(runner)
    if task is not None and not (state is None and op.wraps and task.save_state() is None):
        owner = f"{op.node.kind} ({op.node.at}), for '{runner.ctx.actor}'"
        data = {"running": state is not None, **_save_task(task, op, encode, owner)}
    if isinstance(op, SubtreeOp) and (inner := op.inner(runner)):
        if state is not None or any(inner.remembered()):  # its cooldowns outlast the call
            data["subtree"] = _save_runner(inner, encode)
    elif isinstance(op, ComputedSubtreeOp) and (inner := op.inner(runner)):
        data["calling"] = inner.program.asset.name
    if isinstance(op, ComputedSubtreeOp) and (callees := runner.callees(op)):
        data["subtrees"] = {callee.program.asset.name: _save_runner(callee, encode) for callee in callees}
    if isinstance(op, ControlOp) and (result := runner.slots[op.result_slot]):
        data["result"] = result.value
    return data


def _save_task(task: Any, op: TaskOp, encode: Encoder, owner: str) -> Data:
    """A task as data. A parameter that is still the asset's constant is left out, and so follows the asset."""
    given = op.arguments.given
    names = op.extension.parameter_names | given.keys()
    attributes = task.parameters if op.wraps else attributes_of(task)
    changed = {name: value for name, value in attributes.items() if name not in given or value is not given[name]}
    data = {"parameters": encode.entries({name: value for name, value in changed.items() if name in names}, owner)}
    return data | save_state(task, {*names, "children"}, encode, owner)


def restore_run(run: Run, data: Data, decode: Decoder) -> None:
    run.status = Status(data["status"]) if data["status"] else None
    restorer = _Restorer(decode)
    restorer.runner(run.runner, data)
    if restorer.outdated:
        decode.later(partial(restorer.stop_outdated, run))


class _Restorer:
    """Restores one run. `outdated` has the running tasks whose code has changed too much to go on, each with why."""

    def __init__(self, decode: Decoder) -> None:
        self._decode = decode
        self.outdated: dict[tuple[Runner, TaskOp], str] = {}

    def runner(self, runner: Runner, data: Data) -> None:
        decode = self._decode
        ctx = runner.ctx
        own = decode.value(data["blackboard"], ctx)
        ctx.blackboard = runner.caller[1].blackboard(runner.caller[0], own) if runner.caller else own
        ctx.event = decode.value(data["event"])
        if data["inbox"]:
            runner.open_inbox().events = decode.value(data["inbox"]["events"])
            runner.open_inbox().place = data["inbox"]["place"]
            runner.run.runtime.inboxes[ctx.actor].sort(key=lambda inbox: inbox.place)
        for name, state in data["nodes"].items():
            if op := runner.program.named.get(name):
                self._op(op, runner, state)
            elif state.get("running"):
                decode.losses.note("a running task starts again, since it is a function now", None, ctx.actor)
        runner.slots_changed()

    def _op(self, op: Chain | TaskOp, runner: Runner, state: Data) -> None:
        if isinstance(op, Chain):
            runner.slots[op.slot] = state["child"]
        elif state.get("running") or (op.remembers and "running" in state):
            task = self._task(op, runner, state)
            runner.slots[op.slot] = task if state["running"] else None
        if isinstance(op, SubtreeOp) and "subtree" in state:
            self.runner(runner.branches(op)[0].runner, state["subtree"])
        if isinstance(op, ComputedSubtreeOp):
            for name, saved in state.get("subtrees", {}).items():
                self.runner(op.branch(runner, op.program_named(name, runner)).runner, saved)
        if isinstance(op, ControlOp) and "result" in state:
            runner.slots[op.result_slot] = Status(state["result"])

    def _task(self, op: TaskOp, runner: Runner, data: Data) -> Any:
        decode = self._decode
        ctx = runner.ctx
        saved = decode.entries(data["parameters"], ctx)
        known = op.extension.parameter_names | op.arguments.given.keys()
        fresh = Arguments({name: value for name, value in op.arguments.given.items() if name not in saved})
        try:
            values = fresh.evaluate(ctx) if data["running"] else fresh.given | {name: None for name, _ in fresh.dynamic}
            task = op.instance(runner, values | {name: saved[name] for name in saved if name in known})
        except Exception as error:
            self.outdated[runner, op] = f"it cannot be made as it was: {describe(error)}"
            return BaseControl(children=runner.branches(op) if isinstance(op, ControlOp) else ())  # which has no exit
        try:
            restore_state(task, data, decode, ctx)
        except Outdated as reason:
            self.outdated[runner, op] = str(reason)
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
