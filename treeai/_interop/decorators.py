"""BehaviorTree.CPP's decorators and leaves."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from treeai._interop.keys import key_in
from treeai._interop.literals import boolean_in, is_inexact
from treeai._interop.scripts import Unkept
from treeai._interop.signatures import Port
from treeai._interop.site import Site
from treeai._interop.steps import Step, assign, condition, followed, group, in_order, opposite, unless

_GAME_TIME = "counts game time, not the wall clock's"


def _inverter(site: Site) -> Step:
    return site.only_child(not site.skip_as).under("result", "invert")


def _force(result: str, site: Site) -> Step:
    child = site.only_child(site.skip_as)
    if site.skips and site.skip_as != (result == "success"):
        site.skip_counts_as(result == "success")
    return child.under("result", result)


def _again(modifier: str, port: str, site: Site) -> Step:
    times, goes_on = site.count(port), modifier == "repeat"
    child = site.only_child(site.skip_as)
    if isinstance(times, int) and (times == 0 or times < -1):
        site.skips = False
        site.warn(f"'{port}' is {times}, so the child never runs")
        return group("selector", Step("Succeed"), child) if goes_on else group("sequence", Step("Fail"), child)
    if times == 1:
        return child
    if site.skips:
        site.skip_counts_as(site.skip_as, " of that run")
    site.warn(f"'{modifier}' starts each new run in the next tick. {site.id} can start it in the same one")
    if isinstance(times, str):
        site.warn(f"'{times}' is read on entry, and must be -1 or at least 1")
        return child.under(modifier, f"='forever' if {times} == -1 else {times}")
    return child.under(modifier, "forever" if times == -1 else times)


def _keep_running(site: Site) -> Step:
    child = site.only_child(True)
    site.skips = False
    return child.under("repeat", "forever")


def _timeout(site: Site) -> Step:
    duration, child = site.duration("msec"), site.only_child(site.skip_as)
    if duration == "0s":
        site.remarks.append("A Timeout of 0 sets no limit.")
        return child
    at_zero = ". A time of 0 ends it at once, where Timeout sets no limit" * duration.startswith("=")
    site.warn(f"'timeout' {_GAME_TIME}, and ticks the child once more when the time is up{at_zero}")
    return child.under("timeout", duration)


def _wait(site: Site, port: str) -> Step:
    site.warn(f"'wait' {_GAME_TIME}")
    return Step("wait", site.duration(port), runs=True)


def _delay(site: Site) -> Step:
    return in_order([_wait(site, "delay_msec"), site.only_child(site.skip_as)])


def _run_once(site: Site) -> Step:
    then_skip = boolean_in(text := site.fixed("then_skip", "true"))
    if then_skip is None:
        raise site.error(f"'then_skip' must be true or false, not '{text}'")
    child = site.only_child(site.skip_as)
    if site.skips:
        site.skip_differs("counts as its one run")
    site.skips |= then_skip
    if then_skip:
        done = site.add_key("has_run", "whether its child has finished", False, lasts=True)
        return unless(condition(done), site.skip_as, followed(child, [assign(done, True)], [assign(done, True)]))
    result = site.add_key("succeeded", "its child's result, once it has one", lasts=True)
    first = followed(child, [assign(result, True)], [assign(result, False)])
    return group("selector", condition(result), first.under("if", f"{result} == null"))


def _precondition(site: Site) -> Step:
    otherwise = site.word("else", ("FAILURE", "SUCCESS", "RUNNING", "SKIPPED"))
    test, child = site.test(site.text("if")), site.only_child(site.skip_as)
    if child.runs or site.skips:
        site.warn(
            "the condition is checked on every entry. Precondition omits that after its child was halted or skipped"
        )
    site.skips |= otherwise == "SKIPPED"
    if otherwise == "RUNNING":
        return in_order([test.under("attempts", "forever"), child])
    return unless(opposite(test), site.skip_as if otherwise == "SKIPPED" else otherwise == "SUCCESS", child)


def _loop(type: str, site: Site) -> Step:
    queue, if_empty = site.fixed("queue"), site.word("if_empty", ("SUCCESS", "FAILURE", "SKIPPED"))
    if if_empty == "SKIPPED":
        raise Unkept("it ends by skipping")
    items = [Port("queue", "in", type).value(part) for part in queue.removesuffix(";").split(";") if queue]
    if None in items:
        raise site.error(f"'{queue}' is not a queue for {site.id}")
    key, steps = key_in(site.text("value", ""), "value"), []
    item = site.add_key("item", "the current item")
    if key is not None:
        site.board.is_a(key, "text" if type == "text" else "number")
        if any(map(is_inexact, queue.split(";"))):
            site.board.gets(key, "inexact")
        steps.append(assign(site.write(key), f"={item}"))
    steps.append(site.only_child(True))
    site.skips = False
    site.warn(f"'for_each' goes on to the next item within the tick. {site.id} returns RUNNING after each")
    loop = Step("for_each", {"in": items, "as": item}, [in_order(steps)])
    return loop if if_empty == "SUCCESS" else loop.under("result", "failure")


def _named_key(site: Site, port: str) -> str:
    text = site.element.needs(port)
    del site.unread[port]
    if (key := key_in(text, port)) is None:
        return text
    site.warn(f"'{text}' is taken to mean the key '{key}'. BehaviorTree.CPP 4.8 would use the key named by its value")
    return key


def _set_blackboard(site: Site) -> Step:
    key, value = _named_key(site, "output_key"), site.text("value")
    if (source := key_in(value, "value")) is None:
        return assign(site.write(key), site.board.value_for(key, value))
    site.board.is_like(key, source)
    site.board.gets_value_of(key, source)
    return assign(site.write(key), f"={site.read(source)}")


def _unset_blackboard(site: Site) -> Step:
    site.warn("a key cannot be removed, so it is set to null")
    return assign(site.write(_named_key(site, "key")), None)


def _watches_writes(site: Site) -> Step:
    raise Unkept("treeai does not count the writes to a key")


DECORATORS: dict[str, Callable[[Site], Step]] = {
    "Inverter": _inverter,
    "ForceSuccess": partial(_force, "success"),
    "ForceFailure": partial(_force, "failure"),
    "Repeat": partial(_again, "repeat", "num_cycles"),
    "RetryUntilSuccessful": partial(_again, "attempts", "num_attempts"),
    "RetryUntilSuccesful": partial(_again, "attempts", "num_attempts"),  # as version 3 spelled it
    "KeepRunningUntilFailure": _keep_running,
    "Timeout": _timeout,
    "Delay": _delay,
    "RunOnce": _run_once,
    "Precondition": _precondition,
    "LoopInt": partial(_loop, "integer"),
    "LoopDouble": partial(_loop, "number"),
    "LoopBool": partial(_loop, "boolean"),
    "LoopString": partial(_loop, "text"),
    "SkipUnlessUpdated": _watches_writes,
    "WaitValueUpdate": _watches_writes,
}
ACTIONS: dict[str, Callable[[Site], Step]] = {
    "AlwaysSuccess": lambda site: Step("Succeed"),
    "AlwaysFailure": lambda site: Step("Fail"),
    "Script": lambda site: in_order(site.statements(site.text("code"))),
    "ScriptCondition": lambda site: site.test(site.text("code")),
    "SetBlackboard": _set_blackboard,
    "UnsetBlackboard": _unset_blackboard,
    "Sleep": lambda site: _wait(site, "msec"),
    "WasEntryUpdated": _watches_writes,
}
