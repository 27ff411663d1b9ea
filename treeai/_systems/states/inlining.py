"""A state tree as Python: a function for each leaf, with the conditions and the tasks of all its active states.

Only the usual tick is written out. Events, completions, scores, selections that have conditions, and the ticks of an
uninterruptible task go to the `Machine`'s own methods.
In this code, `m` is the machine, `a` its activations and `events` its queue.
"""

from __future__ import annotations

from dataclasses import dataclass

from treeai._behavior.compiling.codegen import Writer
from treeai._behavior.nodes.services import inline_due
from treeai._behavior.running.ops import TaskOp
from treeai._core.runtime import EPSILON
from treeai._systems.states.chart import Chart, ResolvedTransition, StateNode
from treeai._systems.states.steps import RESCORE, Step

_MOST_WRITTEN = 1500  # transitions and tasks, each counted for every leaf below its state
_EARLY = 1e-6  # a run wakes this much before an `after`, whatever the rounding


def inline_machine(out: Writer, op: TaskOp) -> None:
    chart: Chart = op.arguments.given["chart"]
    leaves = [state for state in chart.states if state.can_be_leaf]
    sizes = (1 + len(state.transitions) + len(state.tasks) for leaf in leaves for state in leaf.from_root)
    if sum(sizes) > _MOST_WRITTEN:
        out.tick(op)
        return
    for transition in chart.transitions:
        for action in transition.actions:
            out.function_for(op.children[action])
    machine = out.enter(op)
    out.write(*["c.event = None"] * bool(chart.periods))
    waking = inline_due(out, machine, op.children, chart.periods)
    functions = {leaf.index: out.function(", m, a", _Leaf(out, op, leaf).write) for leaf in leaves}
    table = out.constant(None)
    out.closing.append(f"{table} = [{', '.join(functions.get(state.index, 'None') for state in chart.states)}]")
    out.write(f"a = {machine}.active")
    with out.block("if a:"):
        out.call(f"{table}[a[-1].state](self, {machine}, a)")
    out.write(f"else: r = {machine}.proceed({machine}.start(c), c)", *waking)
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


@dataclass
class _Leaf:
    """Writes the tick of a machine whose active leaf is `leaf`."""

    out: Writer
    op: TaskOp
    leaf: StateNode

    def write(self) -> None:
        out = self.out
        path = self.leaf.from_root
        tasks = (self.op.children[index] for state in path for index in state.tasks)
        holds = " or ".join(f"{out.constant(task)}.holds(self)" for task in tasks if task.may_hold)
        if holds:
            out.write(f"if {holds}: return m.proceed(m.decide(c), c)")
        triggered = [transition for transition in self.leaf.triggered if not self._is_spared(transition)]
        rescores = [
            f"a[{state.depth}].timers.get({RESCORE}, (0.0,))[0] - {EPSILON}" for state in path[:-1] if state.rescores
        ]
        reacts = any(transition.definition.is_internal for state in path for transition in state.transitions)
        out.write("events = self.inbox.events")
        with out.block("try:" if reacts else "if True:"):
            for transition in self.leaf.timed:
                self._watch(transition)
            for transition in triggered:
                self._attempt(transition)
            with out.block(f"if events or m._completed{''.join(f' or now >= {due}' for due in rescores)}:"):
                self._take_if("m.conclude(events, c)")
        if reacts:
            out.write("finally: m.forget_reactions()")
        # Time alone, or an event, which wakes the run, can end the wait for these.
        can_sleep = all(t.definition.delay is None and (t.definition.event or _fixed_after(t)) for t in triggered)
        with out.sleeping(can_sleep):
            self._tasks()
            for transition in triggered if can_sleep else ():
                if not transition.definition.event:
                    after = out.constant(transition.definition.after - _EARLY)
                    out.write(*out.wake_by(f"a[{transition.source.depth}].since + {after}"))
            for due in rescores:
                out.write(*out.wake_by(due))
            may_end = " or a[0].result is not None" if holds else ""
            out.write(*(f"if events or m._completed{may_end}: {line}" for line in out.sleep("0.0")))
        goes_on = " or ".join(filter(None, ["a[0].result is None", holds]))
        out.write(f"return R if {goes_on} else m.finish(c)" if path[0].foreground else "return R")

    def _is_spared(self, transition: ResolvedTransition) -> bool:
        return transition.spares_active_target and transition.target in self.leaf.from_root

    def _test(self, transition: ResolvedTransition) -> None:
        """Leave in `r` what `Machine.applies` would give."""
        out = self.out
        rule = transition.definition
        source = f"a[{transition.source.depth}]"
        if rule.after is not None and not _fixed_after(transition):
            out.write(f"r = m.applies({out.constant(transition)}, {source}.event, c)")
            return
        out.write(f"c.event = {source}.event")
        is_due = "True" if rule.after is None else f"now >= {source}.since + {out.constant(rule.after - EPSILON)}"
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
        with out.block("if r:"):
            if rule.is_internal:
                out.write(f"m.react({out.constant(transition)}, None, events, c)")
            elif step := self._fixed_step(transition):
                out.write("c.event = None", f"return m.proceed({out.constant(step)}, c)")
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
        self.out.write(f"r = {step}", "if r is not None: return m.proceed(r, c)")

    def _tasks(self) -> None:
        out = self.out
        with out.side_by_side() as run_child:
            for state in (state for state in self.leaf.from_root if state.tasks):
                out.write(f"activation = a[{state.depth}]", "unfinished = activation.unfinished")
                with out.block("if unfinished:"):
                    out.write("c.event = activation.event")
                    for index in state.tasks:
                        with out.block(f"if {index} in unfinished:" if len(state.tasks) > 1 else "if True:"):
                            task = self.op.children[index]
                            out.function_for(task)  # for the tick of a transition
                            run_child(task, apart=bool(task.children) or state is not self.leaf)
                            out.write(f"if r is not R: m.task_ended(activation, {index}, r)")


def _fixed_after(transition: ResolvedTransition) -> bool:
    return type(transition.definition.after) is float
