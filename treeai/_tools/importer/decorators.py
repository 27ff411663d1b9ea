"""BehaviorTree.CPP's decorators and leaves."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from treeai._tools.importer.literals import boolean_in, is_inexact, key_in
from treeai._tools.importer.node_context import NodeContext
from treeai._tools.importer.scripts import Unsupported
from treeai._tools.importer.signatures import Port
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_nodes import (
    YamlNode,
    assign,
    condition,
    group,
    in_order,
    opposite,
    unless,
    with_handlers,
)

_GAME_TIME = "counts game time, not the wall clock's"


def _inverter(ctx: NodeContext) -> YamlNode:
    return ctx.only_child(not ctx.skip_as).under("result", "invert")


def _force(result: str, ctx: NodeContext) -> YamlNode:
    child = ctx.only_child(ctx.skip_as)
    if ctx.skips and ctx.skip_as != (result == "success"):
        ctx.skip_counts_as(result == "success")
    return child.under("result", result)


def _repeat(modifier: str, port: str, ctx: NodeContext) -> YamlNode:
    times = ctx.count(port)
    goes_on = modifier == "repeat"
    child = ctx.only_child(ctx.skip_as)
    if isinstance(times, int) and (times == 0 or times < -1):
        ctx.skips = False
        ctx.warn(Topic.UNUSED, f"'{port}' is {times}, so the child never runs")
        return group("selector", YamlNode("Succeed"), child) if goes_on else group("sequence", YamlNode("Fail"), child)
    if times == 1:
        return child
    if ctx.skips:
        ctx.skip_counts_as(ctx.skip_as, " of that run")
    ctx.warn(Topic.TIMING, f"'{modifier}' starts each new run in the next tick. {ctx.id} can start it in the same one")
    if isinstance(times, str):
        ctx.warn(Topic.FLOW, f"'{times}' is read on entry, and must be -1 or at least 1")
        return child.under(modifier, f"='forever' if {times} == -1 else {times}")
    return child.under(modifier, "forever" if times == -1 else times)


def _keep_running(ctx: NodeContext) -> YamlNode:
    child = ctx.only_child(True)
    ctx.skips = False
    return child.under("repeat", "forever")


def _timeout(ctx: NodeContext) -> YamlNode:
    duration = ctx.duration("msec")
    child = ctx.only_child(ctx.skip_as)
    if duration == "0s":
        ctx.remarks.append("A Timeout of 0 sets no limit.")
        return child
    at_zero = ". A time of 0 ends it at once, where Timeout sets no limit" * duration.startswith("=")
    ctx.warn(Topic.TIMING, f"'timeout' {_GAME_TIME}, and ticks the child once more when the time is up{at_zero}")
    return child.under("timeout", duration)


def _wait(ctx: NodeContext, port: str) -> YamlNode:
    ctx.warn(Topic.TIMING, f"'wait' {_GAME_TIME}")
    return YamlNode("wait", ctx.duration(port), runs=True)


def _delay(ctx: NodeContext) -> YamlNode:
    return in_order([_wait(ctx, "delay_msec"), ctx.only_child(ctx.skip_as)])


def _run_once(ctx: NodeContext) -> YamlNode:
    then_skip = boolean_in(text := ctx.fixed("then_skip", "true"))
    if then_skip is None:
        raise ctx.error(f"'then_skip' must be true or false, not '{text}'")
    child = ctx.only_child(ctx.skip_as)
    if ctx.skips:
        ctx.skip_differs("counts as its one run")
    ctx.skips |= then_skip
    if then_skip:
        done = ctx.add_key("has_run", "whether its child has finished", False, lasts=True)
        return unless(condition(done), ctx.skip_as, with_handlers(child, [assign(done, True)], [assign(done, True)]))
    result = ctx.add_key("succeeded", "its child's result, once it has one", lasts=True)
    first = with_handlers(child, [assign(result, True)], [assign(result, False)])
    return group("selector", condition(result), first.under("if", f"{result} == null"))


def _precondition(ctx: NodeContext) -> YamlNode:
    otherwise = ctx.word("else", ("FAILURE", "SUCCESS", "RUNNING", "SKIPPED"))
    test = ctx.test(ctx.text("if"))
    child = ctx.only_child(ctx.skip_as)
    if child.runs or ctx.skips:
        ctx.warn(
            Topic.FLOW,
            "the condition is checked on every entry. Precondition omits that after its child was halted or skipped",
        )
    ctx.skips |= otherwise == "SKIPPED"
    if otherwise == "RUNNING":
        return in_order([test.under("attempts", "forever"), child])
    return unless(opposite(test), ctx.skip_as if otherwise == "SKIPPED" else otherwise == "SUCCESS", child)


def _loop(type: str, ctx: NodeContext) -> YamlNode:
    queue = ctx.fixed("queue")
    if_empty = ctx.word("if_empty", ("SUCCESS", "FAILURE", "SKIPPED"))
    if if_empty == "SKIPPED":
        raise Unsupported("it ends by skipping")
    items = [Port("queue", "in", type).value(part) for part in queue.removesuffix(";").split(";") if queue]
    if None in items:
        raise ctx.error(f"'{queue}' is not a queue for {ctx.id}")
    key = key_in(ctx.text("value", ""), "value")
    nodes = []
    item = ctx.add_key("item", "the current item")
    if key is not None:
        ctx.keys.is_a(key, "text" if type == "text" else "number")
        for part in queue.split(";"):
            ctx.keys.may_hold(key, part)
        if any(map(is_inexact, queue.split(";"))):
            ctx.keys.gets(key, "inexact")
        nodes.append(assign(ctx.write(key), f"={item}"))
    nodes.append(ctx.only_child(True))
    ctx.skips = False
    ctx.warn(Topic.TIMING, f"'for_each' goes on to the next item within the tick. {ctx.id} returns RUNNING after each")
    loop = YamlNode("for_each", {"in": [ctx.keys.literal(value) for value in items], "as": item}, [in_order(nodes)])
    return loop if if_empty == "SUCCESS" else loop.under("result", "failure")


def _named_key(ctx: NodeContext, port: str) -> str:
    text = ctx.element.needs(port)
    del ctx.unread[port]
    if (key := key_in(text, port)) is None:
        return text
    ctx.warn(
        Topic.VALUES, f"'{text}' is taken to mean the key '{key}'. BehaviorTree.CPP uses the key that its value names"
    )
    return key


def _set_blackboard(ctx: NodeContext) -> YamlNode:
    key = _named_key(ctx, "output_key")
    value = ctx.text("value")
    if (source := key_in(value, "value")) is None:
        return assign(ctx.write(key), ctx.keys.literal(ctx.keys.value_for(key, value), ctx.keys.types_of(key)))
    ctx.keys.is_like(key, source)
    ctx.keys.gets_value_of(key, source)
    return assign(ctx.write(key), f"={ctx.read(source)}")


def _unset_blackboard(ctx: NodeContext) -> YamlNode:
    ctx.warn(Topic.VALUES, "a key cannot be removed, so it is set to null")
    return assign(ctx.write(_named_key(ctx, "key")), None)


def _needs_write_counts(ctx: NodeContext) -> YamlNode:
    raise Unsupported("treeai does not count the writes to a key")


DECORATORS: dict[str, Callable[[NodeContext], YamlNode]] = {
    "Inverter": _inverter,
    "ForceSuccess": partial(_force, "success"),
    "ForceFailure": partial(_force, "failure"),
    "Repeat": partial(_repeat, "repeat", "num_cycles"),
    "RetryUntilSuccessful": partial(_repeat, "attempts", "num_attempts"),
    "RetryUntilSuccesful": partial(_repeat, "attempts", "num_attempts"),  # as version 3 spelled it
    "KeepRunningUntilFailure": _keep_running,
    "Timeout": _timeout,
    "Delay": _delay,
    "RunOnce": _run_once,
    "Precondition": _precondition,
    "LoopInt": partial(_loop, "integer"),
    "LoopDouble": partial(_loop, "number"),
    "LoopBool": partial(_loop, "boolean"),
    "LoopString": partial(_loop, "text"),
    "SkipUnlessUpdated": _needs_write_counts,
    "WaitValueUpdate": _needs_write_counts,
}
ACTIONS: dict[str, Callable[[NodeContext], YamlNode]] = {
    "AlwaysSuccess": lambda ctx: YamlNode("Succeed"),
    "AlwaysFailure": lambda ctx: YamlNode("Fail"),
    "Script": lambda ctx: in_order(ctx.statements(ctx.text("code"))),
    "ScriptCondition": lambda ctx: ctx.test(ctx.text("code")),
    "SetBlackboard": _set_blackboard,
    "UnsetBlackboard": _unset_blackboard,
    "Sleep": lambda ctx: _wait(ctx, "msec"),
    "WasEntryUpdated": _needs_write_counts,
}
