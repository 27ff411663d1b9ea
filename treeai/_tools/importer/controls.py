"""BehaviorTree.CPP's control nodes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from treeai._tools.importer.literals import boolean_in
from treeai._tools.importer.node_context import NodeContext
from treeai._tools.importer.scripts import negated
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_nodes import YamlNode, assign, condition, group, in_order, with_handlers


def _chain_children(ctx: NodeContext, goes_on: bool) -> list[YamlNode]:
    if ctx.expect_children(1) == 1:
        return [ctx.only_child(ctx.skip_as)]
    children = ctx.children(goes_on)
    ctx.skips = all(ctx.skipping)
    if ctx.skips and ctx.skip_as != goes_on:
        ctx.skip_counts_as(goes_on, " if it is of all its children")
    return children


def _chain(kind: str, ctx: NodeContext) -> YamlNode:
    children = _chain_children(ctx, kind.endswith("sequence"))
    if kind.startswith("reactive"):
        _warn_of_interrupts(ctx, children)
    return group(kind, *children)


def _warn_of_interrupts(ctx: NodeContext, children: list[YamlNode]) -> None:
    if sum(child.runs for child in children) > 1:
        ctx.warn(
            Topic.FLOW,
            f"a long task that enters under this {ctx.id} first interrupts a later child that is running, even if "
            "it then finishes at once. BehaviorTree.CPP halts that child afterwards, and only if it must. "
            "Mark the tasks that never keep running 'instant'",
        )


def _async_chain(kind: str, ctx: NodeContext) -> YamlNode:
    ctx.warn(Topic.TIMING, f"{ctx.id} returns RUNNING between its children, and '{kind}' goes on within the tick")
    return _chain(kind, ctx)


def _sequence_with_memory(ctx: NodeContext) -> YamlNode:
    children = _chain_children(ctx, True)
    if len(children) == 1:
        return group("sequence", *children)
    if ctx.version.major == 3:
        return _sequence_star(ctx, children)
    ctx.warn(
        Topic.TIMING,
        f"{ctx.id} resumes where it failed or was halted, by a key. It no longer returns RUNNING between children",
    )
    done = ctx.add_key("steps_done", "how many children have succeeded", 0, lasts=True)
    nodes = [
        group("selector", condition(f"{done} >= {number}"), in_order([child, assign(done, number)]))
        for number, child in enumerate(children[:-1], 1)
    ]
    return group("sequence", *nodes, children[-1], assign(done, 0))


def _sequence_star(ctx: NodeContext, children: list[YamlNode]) -> YamlNode:
    """Convert version 3's SequenceStar, which resumes after a failure but starts afresh after a halt."""
    failed_at = ctx.add_key("failed_at", "how many children had succeeded when one failed", 0, lasts=True)
    start = ctx.add_key("start", "how many children this run leaves out", 0)
    nodes = [YamlNode("set", {start: f"={failed_at}", failed_at: 0})]
    for index, child in enumerate(children):
        node = with_handlers(child, [], [assign(failed_at, index)] if index else [])
        nodes.append(group("selector", condition(f"{start} > {index}"), node) if child is not children[-1] else node)
    return group("sequence", *nodes)


def _threshold(ctx: NodeContext, port: str, default: str, *older_names: str) -> int:
    count = ctx.expect_children(1)
    port = next((name for name in older_names if name in ctx.unread), port)
    number = ctx.whole(port, ctx.fixed(port, default))
    if number > count:
        raise ctx.error(f"'{port}' is {number}, but this {ctx.id} has only {count} child{'ren' * (count > 1)}")
    return number if number >= 0 else max(count + number + 1, 0)


def _parallel_children(ctx: NodeContext) -> list[YamlNode]:
    children = ctx.children(True)
    ctx.skips = all(ctx.skipping)
    if any(ctx.skipping):
        ctx.skip_counts_as(True, ", and is not tried again while the others run")
    return children


def _parallel(ctx: NodeContext) -> YamlNode:
    # Until 3.5.1 there was only 'threshold', and no limit on failures.
    has_one_threshold = ctx.version.major == 3 and "threshold" in ctx.unread
    needed = _threshold(ctx, "threshold" if has_one_threshold else "success_count", "-1", "success_threshold")
    failure_limit = _threshold(ctx, "failure_count", "-1" if has_one_threshold else "1", "failure_threshold")
    children = _parallel_children(ctx)
    too_many = len(children) - needed + 1
    if not needed or not failure_limit or (failure_limit < too_many and (needed, failure_limit) != (1, 1)):
        return _counting_parallel(ctx, children, needed, failure_limit, too_many)
    if len(children) > 1:
        ctx.warn(
            Topic.FLOW,
            "every child is ticked before the result is decided. Parallel stops at the child that decides it",
        )
    if failure_limit < too_many:
        return group("race", *children)
    return YamlNode("parallel", {} if too_many == 1 else {"succeed": "any" if needed == 1 else needed}, children)


def _counting_parallel(
    ctx: NodeContext, children: list[YamlNode], needed: int, failure_limit: int, too_many: int
) -> YamlNode:
    """Convert a Parallel by counting results in keys, since `parallel` has no limit on failures."""
    if not needed or not failure_limit:
        ctx.warn(
            Topic.FLOW,
            "a count of 0 makes Parallel decide after its first child. Here it is no limit on failures, or none needed",
        )
    if ctx.version.major == 3:
        message = "the child that reaches a threshold decides. Version 3 counts in the children's order"
        ctx.warn(Topic.FLOW, f"{message}, and may first tick those before one that finished earlier")
    successes = ctx.add_key("successes", "children that succeeded", 0)
    failures = ctx.add_key("failures", "those that failed", 0)
    is_open = f"{successes} < {needed} and {failures} < {min(failure_limit or too_many, too_many)}"
    counted = [
        with_handlers(child, [assign(successes, f"={successes} + 1")], [assign(failures, f"={failures} + 1")])
        .under("while", is_open)
        .under("result", "success")
        for child in children
    ]
    race = group("race", group("parallel", *counted), condition(negated(is_open)).under("attempts", "forever"))
    return in_order([YamlNode("set", {successes: 0, failures: 0}), race, condition(f"{successes} >= {needed}")])


def _parallel_all(ctx: NodeContext) -> YamlNode:
    failure_limit = _threshold(ctx, "max_failures", "1")
    children = _parallel_children(ctx)
    failures = ctx.add_key("failures", "children that failed", 0)
    counted = [group("selector", child, assign(failures, f"={failures} + 1")) for child in children]
    return in_order([assign(failures, 0), group("parallel", *counted), condition(f"{failures} < {failure_limit}")])


def _branch(prefix: str, modifier: str, ctx: NodeContext) -> YamlNode:
    """Convert IfThenElse or, with reactive nodes, WhileDoElse."""
    count = ctx.expect_children(2, 3)
    test, *branches = [ctx.child(index, ctx.skip_as if index else False) for index in range(count)]
    ctx.skips = any(ctx.skipping[1:])
    if ctx.skipping[0]:
        ctx.skip_counts_as(False, ", if it is of the condition")
    if prefix and test.runs:
        ctx.warn(
            Topic.FLOW,
            "a long task in the condition interrupts the running branch, which WhileDoElse leaves alone. "
            "Mark it 'instant' if it never keeps running",
        )
    has_preconditions = bool(ctx.element.children[0].attributes.keys() & {"_failureIf", "_successIf"})
    if not prefix and count == 2 and (test.runs or has_preconditions):
        ctx.warn(
            Topic.FLOW,
            "a condition that failed starts afresh next time. With two children, IfThenElse does not reset it",
        )
    if prefix and has_preconditions:
        ctx.warn(
            Topic.FLOW,
            "the condition's pre-conditions are checked in every tick. WhileDoElse checks them only in its first",
        )
    if count == 2:
        return group(f"{prefix}sequence", test, *branches)
    holds = ctx.add_key("holds", "whether its condition held", False)
    note = group("selector", in_order([test, assign(holds, True)]), assign(holds, False))
    choice = group(f"{prefix}selector", branches[0].under(modifier, holds), branches[1].under(modifier, f"not {holds}"))
    return group(f"{prefix}sequence", assign(holds, f"={test.expression}") if test.expression else note, choice)


def _try_catch(ctx: NodeContext) -> YamlNode:
    """Convert a TryCatch: its last child runs if one of the others fails, and then it fails."""
    ctx.expect_children(2)
    if boolean_in(ctx.text("catch_on_halt", "false")) is not False:
        ctx.warn(Topic.UNCONVERTED, "'catch_on_halt' is left out: only a task's own exit runs when it is interrupted")
    *tried, catch = ctx.children(True)
    ctx.skips = all(ctx.skipping[:-1])
    if ctx.skips and not ctx.skip_as:
        ctx.skip_counts_as(True, " if it is of all the children that it tries")
    return with_handlers(in_order(tried), [], [catch])


CONTROLS: dict[str, Callable[[NodeContext], YamlNode]] = {
    "Sequence": partial(_chain, "sequence"),
    "Fallback": partial(_chain, "selector"),
    "ReactiveSequence": partial(_chain, "reactive_sequence"),
    "ReactiveFallback": partial(_chain, "reactive_selector"),
    "AsyncSequence": partial(_async_chain, "sequence"),
    "AsyncFallback": partial(_async_chain, "selector"),
    "SequenceWithMemory": _sequence_with_memory,
    "SequenceStar": _sequence_with_memory,
    "Parallel": _parallel,
    "ParallelAll": _parallel_all,
    "IfThenElse": partial(_branch, "", "if"),
    "WhileDoElse": partial(_branch, "reactive_", "while"),
    "TryCatch": _try_catch,
}
