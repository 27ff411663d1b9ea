"""A state tree as Python: a function for each leaf, with the conditions and the tasks of all its active states.

Only the usual tick is written out. Events, completions, scores and selections that have conditions go to the
`Machine`'s own methods. In this code, `m` is the machine, `a` its activations and `events` its queue.

A leaf's function is told whether this tick's step has been `decided`. When it is called as a point, that is None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from treeai._behavior.compiling.codegen import Writer
from treeai._behavior.nodes.services import inline_due
from treeai._behavior.running.ops import Op
from treeai._behavior.running.task_ops import TaskOp
from treeai._core.runtime import EPSILON
from treeai._language.expressions.expression import CheckedExpression
from treeai._systems.states.chart import Chart, ResolvedTransition, StateNode
from treeai._systems.states.steps import RESCORE, Step, after_timer

_MOST_WRITTEN = 1500  # transitions and tasks, each counted for every leaf below its state


def _leaves(chart: Chart) -> list[StateNode]:
    return [state for state in chart.states if state.can_be_leaf]


def _is_too_large(chart: Chart) -> bool:
    sizes = (1 + len(state.transitions) + len(state.tasks) for leaf in _leaves(chart) for state in leaf.from_root)
    return sum(sizes) > _MOST_WRITTEN


def polls(op: TaskOp) -> bool:
    chart: Chart = op.arguments.given["chart"]
    return not all(chart.periods) or _is_too_large(chart)


def inline_machine(out: Writer, op: TaskOp) -> None:
    chart: Chart = op.arguments.given["chart"]
    if _is_too_large(chart):
        out.tick(op)
        return
    for transition in chart.transitions:
        for action in transition.actions:
            out.function_for(op.children[action])
    machine = out.enter(op)
    out.write(*["c.event = None"] * bool(chart.periods))
    waking = inline_due(out, machine, op.children, chart.periods)
    table = out.new_name()
    functions = {leaf.index: _Leaf(out, op, leaf, table).function for leaf in _leaves(chart)}
    out.closing.append(f"{table} = [{', '.join(functions.get(state.index, 'None') for state in chart.states)}]")
    out.write(f"a = {machine}.active")
    out.take_outcome(op, "r =")
    out.write(f"elif a: r = {table}[a[-1].state](self, run.outcome is not None)")
    with out.block("else:"):
        out.write(f"step = {machine}.start(c)", f"{machine}.take(step, c)")
        out.write(f"r = step.result if step.leaf is None else {table}[step.leaf.index](self, True)")
    out.write(f"if r is R and run.runtime.turn_based: r = {machine}.think_on(c)", *waking)
    out.finish(op)


def _always_selected(state: StateNode) -> StateNode | None:
    """The leaf that selecting a state leads to, if that depends on nothing."""
    while state.state.if_ is None and not state.state.history:
        if state.can_be_leaf:
            return state
        if state.state.select != "in_order":
            break
        state = state.children[0]
    return None


class _Leaf:
    """Writes the tick of a machine whose active leaf is `leaf`. `table` names the list of all such functions."""

    def __init__(self, out: Writer, op: TaskOp, leaf: StateNode, table: str) -> None:
        self.out = out
        self.op = op
        self.leaf = leaf
        self.table = table
        self.triggered = [transition for transition in leaf.triggered if not self._is_spared(transition)]
        self.rescores = [f"a[{state.depth}].timers.get({RESCORE}, (0.0,))[0] - {EPSILON}" for state, _ in leaf.rescored]
        self.function = out.function(", decided=None", self.write)

    def write(self) -> None:
        out = self.out
        is_polled = polls(self.op) or not all(map(_only_waits, self.triggered))
        tasks = [index for state in self.leaf.from_root for index in state.tasks]
        if is_polled and len(tasks) < 2:
            self._shortcut([self.op.children[index] for index in tasks])
        out.write(f"m = s[{self.op.slot}]", "a = m.active", "events = self.inbox.events")
        with out.block("if not decided:"):
            self._decide()
        if is_polled:
            with out.resting(False), out.side_by_side() as run_child:
                self._tasks(run_child)
        elif len(tasks) > 1:
            with out.side_by_side() as run_child:
                self._tasks(run_child)
        else:  # the task's point can stand for the machine
            out.write("run.found = ASLEEP")
            self._tasks(self._only_task)
        with out.block("if decided is not None or not run.quiet:"):
            if is_polled or len(tasks) > 1:
                is_awake = "True" if is_polled else "run.found is not ASLEEP"
                out.write(f"if {is_awake}: run.found = {out.point(self.op, self.function)}")
            for time in self._deadlines():
                out.write(f"k = {time}", *out.wake_by("k"))
            out.write("if m._completed or events and m.has_news(events): run.due = 0.0")
        if self.leaf.from_root[0].foreground:
            with out.block("if a[0].result is not None:"):
                out.write("run.due = 0.0", f"if not ({self._holds(0) or False}): return m.finish(c)")
        out.write("return R")

    def _shortcut(self, tasks: list[Op]) -> None:
        """In a quiet tick, go straight to the one task if no transition's condition holds.

        The conditions must be pure, since the usual tick asks them again if one does hold.
        """
        out = self.out
        polled = [(one.definition, one.source) for one in self.triggered if not _only_waits(one)]
        if not all(rule.delay is None and rule.after is None and rule.if_ and rule.if_.is_pure for rule, _ in polled):
            return
        with out.block("while decided is None and run.quiet:"):
            for rule, source in polled:
                assert rule.if_ is not None
                if _sees_event(rule.if_):
                    out.write("k = c.event", f"c.event = s[{self.op.slot}].active[{source.depth}].event")
                with out.block("try:"):
                    out.write(f"if {out.expression(rule.if_)}: break")
                out.write("except Exception: break", *["c.event = k"] * _sees_event(rule.if_))
            for task in (task for task in tasks if task.point_slot):
                out.write(f"k = s[{task.point_slot}]")
                with out.block("if k is None:"):
                    out.write("decided = True", "break")
                out.tick_point()
                out.write(f"if r is None: s[{task.point_slot}] = None; decided = True; break")
            out.write("return R")

    def _decide(self) -> None:
        """Write `Machine.decide` out, and the taking of its step."""
        out = self.out
        out.write("step = None", "asked = False")
        with out.block("try:"), out.block("while True:"):
            for transition in self.leaf.timed:
                self._watch(transition)
            for transition in self.triggered:
                self._attempt(transition)
            self._keep_to_child()
            timers = " or ".join(["m._completed", *(f"now >= {due}" for due in self.rescores)])
            with out.block(f"if events or not run.quiet and ({timers}):"):
                self._take_if("m.conclude(events, c)")
            out.write("break")
        with out.block("finally:"):
            out.write("if asked: m.forget_reactions()")
        with out.block("if step is not None:"):
            out.write("m.take(step, c)", "if step.leaf is None: return step.result")
            out.write("if decided is None: run.wake_up()")  # whoever kept this point must hear of the new one
            out.write(f"return {self.table}[step.leaf.index](self, True)")

    def _keep_to_child(self) -> None:
        """When pure scores are read again and none beats the active child's, only the timer moves on."""
        out = self.out
        if len(self.leaf.rescored) != 1 or self._holds(0):
            return
        [(parent, child)] = self.leaf.rescored
        period, margin = parent.state.rescore, parent.state.margin
        scores: dict[StateNode, Any] = {state: getattr(state.state, "score", None) for state in parent.children}
        if not (type(period) is type(margin) is float and all(map(_is_plain, scores.values()))):
            return
        timers = f"a[{parent.depth}].timers"
        is_due = f"{RESCORE} in {timers} and now >= {self.rescores[0]}"
        with out.block(f"if not (run.quiet or events or m._completed) and {is_due}:"):
            with out.block("try:"):
                for state, score in scores.items():
                    out.write(f"score{state.index} = {out.expression(score)}")
                out.write(f"k = score{child.index} + {out.constant(margin)}")
                with out.block(f"if {' and '.join(f'score{state.index} <= k' for state in scores)}:"):
                    out.write(f"{timers}[{RESCORE}] = (now + {out.constant(period)}, None)")
            out.write("except Exception: pass")  # `conclude` will meet it again, and report it

    def _deadlines(self) -> Iterator[str]:
        """The code for each time at which the machine has work, whatever its tasks do."""
        yield from self.rescores
        for transition in filter(_only_waits, self.triggered):
            source = f"a[{transition.source.depth}]"
            rule = transition.definition
            if rule.event and rule.delay is not None:
                yield f"{source}.timers.get({transition.index}, (inf,))[0]"
            elif not rule.event and _fixed_after(transition):
                yield f"{source}.since + {self.out.constant(rule.after - EPSILON)}"
            elif not rule.event:
                yield f"{source}.timers.get({after_timer(transition.index)}, (0.0,))[0]"

    def _holds(self, depth: int) -> str:
        states = self.leaf.from_root[depth:]
        return self.out.holds(*(self.op.children[index] for state in states for index in state.tasks))

    def _is_spared(self, transition: ResolvedTransition) -> bool:
        return transition.spares_active_target and transition.target in self.leaf.from_root

    def _test(self, transition: ResolvedTransition) -> None:
        """Leave in `r` what `Machine.applies` would give."""
        out = self.out
        rule = transition.definition
        source = f"a[{transition.source.depth}]"
        out.write(f"c.event = {source}.event")
        if rule.after is None or _fixed_after(transition):
            is_due = "True" if rule.after is None else f"now >= {source}.since + {out.constant(rule.after - EPSILON)}"
        else:
            out.write(f"k = {source}.timers.get({after_timer(transition.index)})")
            is_due = f"now >= (k[0] if k else m.after_ends({out.constant(transition)}, c))"
        if rule.if_ is None:
            out.write(f"r = {is_due}")
            return
        out.write("r = False")
        with out.block(f"if {is_due}:"):
            with out.block("try:"):
                out.write(f"if {out.expression(rule.if_)}: r = True")
            out.write(f"except Exception as e: {out.failure(self.op, rule.if_)}")

    def _watch(self, transition: ResolvedTransition) -> None:
        out = self.out
        timers = f"a[{transition.source.depth}].timers"
        if self._is_spared(transition):
            out.write("r = False")
        else:
            self._test(transition)
        with out.block(f"if {transition.index} in {timers}:"):
            out.write(f"if not r: del {timers}[{transition.index}]")
        out.write(f"elif r: m.arm({out.constant(transition)}, None, c)")

    def _attempt(self, transition: ResolvedTransition) -> None:
        out = self.out
        rule = transition.definition
        if rule.event or rule.delay is not None:
            timers = f"a[{transition.source.depth}].timers"
            timer = f"({transition.index} in {timers} and now >= {timers}[{transition.index}][0])"
            needs = ["events"] * bool(rule.event) + [timer] * (rule.delay is not None)
            with out.block(f"if {' or '.join(needs)}:"):
                self._take_if(f"m.attempt({out.constant(transition)}, events, c)")
            return
        self._test(transition)
        if rule.is_internal:
            out.write(f"if r: asked = True; m.react({out.constant(transition)}, None, events, c)")
            return
        holds = self._holds(transition.first_entered(self.leaf) if transition.target else 0)
        with out.block(f"if r and not ({holds or False}):"):
            if step := self._fixed_step(transition):
                out.write("c.event = None", f"step = {out.constant(step)}", "break")
            else:
                self._take_if(f"m.follow({out.constant(transition)}, None, c)")

    def _fixed_step(self, transition: ResolvedTransition) -> Step | None:
        """The step that a transition always takes from this leaf, if no condition bears on it."""
        if transition.target is None or (leaf := _always_selected(transition.target)) is None:
            return None
        depth = transition.first_entered(self.leaf)
        is_fixed = all(state.state.if_ is None for state in transition.target.from_root[depth:])
        return Step("", leaf, depth, transition) if is_fixed else None

    def _take_if(self, step: str) -> None:
        self.out.write("asked = True", f"step = {step}", "if step is not None: break")

    def _tasks(self, run_child: Callable[..., None]) -> None:
        out = self.out
        for state in (state for state in self.leaf.from_root if state.tasks):
            out.write(f"activation = a[{state.depth}]", "unfinished = activation.unfinished")
            with out.block("if unfinished:"):
                out.write("c.event = activation.event")
                for index in state.tasks:
                    with out.block(f"if {index} in unfinished:" if len(state.tasks) > 1 else "if True:"):
                        task = self.op.children[index]
                        out.function_for(task)  # for `think_on`
                        run_child(task, apart=bool(task.children) or state is not self.leaf)
                        with out.block("if r is not R:"):
                            out.write(f"m.task_ended(activation, {index}, r)", "run.found = ASLEEP")
                            out.write("if m._completed: run.wake_up()")

    def _only_task(self, task: Op, apart: bool) -> None:
        self.out.stop_if_asked()
        if apart:
            self.out.call(task)
        else:
            self.out.op(task)


def _sees_event(expression: CheckedExpression) -> bool:
    return expression.passes_context or "event" in expression.names_in[expression.tree]


def _is_plain(score: CheckedExpression | None) -> bool:
    return score is not None and score.is_pure and not _sees_event(score)


def _only_waits(transition: ResolvedTransition) -> bool:
    """Whether only an event or a time can make a transition fire."""
    rule = transition.definition
    return bool(rule.event) or (rule.after is not None and rule.if_ is None and rule.delay is None)


def _fixed_after(transition: ResolvedTransition) -> bool:
    return type(transition.definition.after) is float
