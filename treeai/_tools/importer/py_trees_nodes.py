"""The nodes of py_trees' XML, with the meaning that its own parser gives them."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from treeai._tools.importer import calls
from treeai._tools.importer.dialects import COMPOSITES
from treeai._tools.importer.literals import key_in
from treeai._tools.importer.node_context import NodeContext
from treeai._tools.importer.py_trees_ports import signature_of
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_nodes import YamlNode, assign, condition, group, in_order, with_handlers
from treeai._tools.importer.yaml_text import Verbatim, literal

N = TypeVar("N", int, float)


def convert(ctx: NodeContext) -> YamlNode:
    name = ctx.unread.pop("name", "")
    if ctx.id == "SubTree":
        node = calls.subtree(ctx)
    elif ctx.id in COMPOSITES:
        node = _parallel(ctx) if ctx.id == "Parallel" else _chain(ctx)
    elif ctx.id in _DECORATORS and ctx.element.children:
        node = _DECORATORS[ctx.id](ctx, ctx.only_child(True))
    else:
        node = calls.custom(ctx, signature_of(ctx))
    node = node.labelled({"name": literal(name)} if name not in ("", ctx.id) else {})
    node.source = ctx.element
    for attribute, value in ctx.unread.items():
        if ctx.id not in COMPOSITES:
            raise ctx.error(f"{ctx.id} has no argument '{attribute}'")
        ctx.warn(Topic.UNUSED, f'py_trees ignores {attribute}="{value}" on a {ctx.id}, so it is left out')
    node.remarks[:0] = ctx.remarks
    return node


def _chain(ctx: NodeContext) -> YamlNode:
    kind = "sequence" if ctx.id == "Sequence" else "selector"
    has_memory = ctx.text("memory", "true").lower() == "true"
    if not ctx.element.children:
        return YamlNode("Succeed" if kind == "sequence" else "Fail")
    children = ctx.children(True)
    if not has_memory and sum(child.runs for child in children) > 1:
        ctx.warn(
            Topic.FLOW,
            "an earlier long task interrupts a later running child as it enters. In py_trees that child goes on if "
            "the task finishes at once. Make the behaviours that never keep running instant",
        )
    return group(kind if has_memory else f"reactive_{kind}", *children)


def _parallel(ctx: NodeContext) -> YamlNode:
    policy = ctx.text("policy", "success_on_one")
    if policy == "success_on_selected":
        raise ctx.error("py_trees cannot read the policy success_on_selected, since its XML selects no children")
    if policy not in ("success_on_all", "success_on_one"):
        ctx.warn(Topic.UNUSED, f"py_trees has no policy '{policy}', and takes it for success_on_one")
    if not ctx.element.children:
        return YamlNode("Succeed")
    first, *others = ctx.children(True)
    if policy == "success_on_all" or not others:
        return group("parallel", first, *others)
    # Any result ends it, as in a race. But a failure outweighs the success of an earlier child in the same tick.
    failed = ctx.add_key("failed", "whether a child has failed", False)
    race = group("race", first, *(with_handlers(child, [], [assign(failed, True)]) for child in others))
    return in_order([assign(failed, False), race, condition(f"not {failed}")])


def _number(ctx: NodeContext, argument: str, kind: type[N], default: str | None = None) -> N | str:
    """Read an argument as a number, or as the name of the key in which a subtree is given one."""
    text = ctx.text(argument, default)
    if (key := key_in(text, argument)) is not None:
        ctx.keys.is_a(key, "number")
        return ctx.read(key)
    try:
        return kind(text)
    except ValueError:
        raise ctx.error(f"'{argument}' must be a {'whole ' * (kind is int)}number, not '{text}'") from None


def _word(ctx: NodeContext, argument: str, words: tuple[str, ...]) -> str:
    text = ctx.text(argument)
    if text.strip().upper() not in words:
        raise ctx.error(f"'{argument}' must be one of {', '.join(words)}, not '{text}'")
    return text.strip().upper()


def _under(modifier: str, value: str, ctx: NodeContext, child: YamlNode) -> YamlNode:
    return child.under(modifier, value)


def _running_is(result: str, ctx: NodeContext, child: YamlNode) -> YamlNode:
    return group("race", child, YamlNode(result)) if child.runs else child


def _repeat(ctx: NodeContext, child: YamlNode) -> YamlNode:
    times = _number(ctx, "num_success", int)
    if isinstance(times, str):
        return child.under("repeat", f"='forever' if {times} < 1 else {times}")
    return child if times == 1 else child.under("repeat", "forever" if times < 1 else times)


def _retry(ctx: NodeContext, child: YamlNode) -> YamlNode:
    times = _number(ctx, "num_failures", int)
    if isinstance(times, str):
        return child.under("attempts", f"=max({times}, 1)")
    return child if times <= 1 else child.under("attempts", times)


def _timeout(ctx: NodeContext, child: YamlNode) -> YamlNode:
    seconds = _number(ctx, "duration", float, "5")
    if not (isinstance(seconds, str) or seconds < math.inf):
        return child
    ctx.warn(Topic.TIMING, "'timeout' counts game time, not the wall clock's")
    if isinstance(seconds, str):
        return child.under("timeout", f"={seconds}")
    return child.under("timeout", Verbatim(f"{max(seconds, 0):.9f}".rstrip("0").rstrip(".") + "s"))


def _until(ctx: NodeContext, child: YamlNode) -> YamlNode:
    """py_trees' `Condition`, which runs until its child has some status."""
    status = _word(ctx, "status", ("SUCCESS", "FAILURE", "RUNNING", "INVALID"))
    if status != "SUCCESS":
        child = child.under("result", "invert" if status == "FAILURE" else "failure")
    return (_running_is("Succeed", ctx, child) if status == "RUNNING" else child).under("attempts", "forever")


def _one_shot(ctx: NodeContext, child: YamlNode) -> YamlNode:
    keeps_failure = _word(ctx, "policy", ("ON_COMPLETION", "ON_SUCCESSFUL_COMPLETION")) == "ON_COMPLETION"
    result = ctx.add_key("succeeded", "its child's result, once that is final", lasts=True)
    first = with_handlers(child, [assign(result, True)], [assign(result, False)] * keeps_failure)
    return group("selector", condition(result), first.under("if", f"{result} == null") if keeps_failure else first)


def _for_each(ctx: NodeContext, child: YamlNode) -> YamlNode:
    source, target = (ctx.text(argument).removeprefix("/") for argument in ("source_key", "target_key"))
    ctx.warn(
        Topic.TIMING,
        "'for_each' goes on to the next item in the same tick, and ticks nothing for an empty list. ForEach waits for "
        "the next tick, and ticks its child once",
    )
    if ctx.keys.tree.is_called:
        ctx.warn(
            Topic.VALUES, f"'{source}' and '{target}' are this tree's keys here. In py_trees they are the top one's"
        )
    item = ctx.add_key("item", "the current item")
    body = in_order([assign(ctx.write(target), f"={item}"), child])
    return YamlNode("for_each", {"in": f"={ctx.read(source)} or []", "as": item}, [body])


def _count(ctx: NodeContext, child: YamlNode) -> YamlNode:
    ctx.warn(Topic.UNUSED, "Count is left out, and its counters with it")
    return child


def _status_to_blackboard(ctx: NodeContext, child: YamlNode) -> YamlNode:
    ctx.warn(Topic.UNCONVERTED, f"StatusToBlackboard is left out, so nothing writes '{ctx.text('variable_name')}'")
    return child


def _eternal_guard(ctx: NodeContext, child: YamlNode) -> YamlNode:
    raise ctx.error("py_trees cannot read an EternalGuard, whose condition is a function. In YAML it is 'while'")


_DECORATORS: dict[str, Callable[[NodeContext, YamlNode], YamlNode]] = {
    "Inverter": partial(_under, "result", "invert"),
    "FailureIsSuccess": partial(_under, "result", "success"),
    "SuccessIsFailure": partial(_under, "result", "failure"),
    "FailureIsRunning": partial(_under, "attempts", "forever"),
    "SuccessIsRunning": partial(_under, "repeat", "forever"),
    "RunningIsFailure": partial(_running_is, "Fail"),
    "RunningIsSuccess": partial(_running_is, "Succeed"),
    "Repeat": _repeat,
    "Retry": _retry,
    "Timeout": _timeout,
    "Condition": _until,
    "OneShot": _one_shot,
    "ForEach": _for_each,
    "PassThrough": lambda ctx, child: child,
    "Count": _count,
    "StatusToBlackboard": _status_to_blackboard,
    "EternalGuard": _eternal_guard,
}
