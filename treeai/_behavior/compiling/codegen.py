"""Writing ops out as Python. The code for an op leaves its status in `r`.

Where the code `may_rest`, an op that returns RUNNING also leaves its point, as `running/resuming.py` describes.
Below a busy op it does not, until an op that has a slot for its point.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from treeai._behavior.compiling.refusals import refusals_of
from treeai._behavior.compiling.source import NAMES, Source, is_word
from treeai._behavior.running.control_ops import ComputedSubtreeOp, ControlOp, SubtreeOp, TreeCall
from treeai._behavior.running.decisions import noting
from treeai._behavior.running.ops import NEVER_RUNS, Assign, Chain, Check, Guard, Instant, Op, Rewrite, TaskOp
from treeai._core.runtime import BaseTask
from treeai._core.status import FAILURE, SUCCESS, Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.observing import observing
from treeai._language.schema.instances import attribute_names, is_bare

_MOST_NESTED = 8  # Python allows twenty nested blocks in one function, and an op may need two and the innermost more
_STOP = "if run.stopping: raise Abort"

Code = Callable[[Any], Status]


def generate(root: Op, traced: bool) -> dict[Op, Code]:
    """A function for `root`, and one for each op below it that is ticked from outside. Each takes the runner."""
    if traced not in root.compiled:
        out = Writer(traced)
        out.function_for(root)
        module = out.compile(f"<tree {root.node.asset}>")
        root.compiled[traced] = {op: module[name] for op, name in out.functions.items()}
    functions: dict[Op, Code] = root.compiled[traced]
    return functions


def _is_written_out(op: TaskOp) -> bool:
    return op.traits.inline is not None and (op.traits.ends_last or not op.has_holders)


def _can_run(op: Op) -> bool:
    """Whether an op can return RUNNING. Even an instant one does, while it waits for its turn."""
    return op.slot != NEVER_RUNS or op.yields


def _polls(op: Op) -> bool:
    """Whether an op has work of its own in every tick, even while all its children wait."""
    if isinstance(op, Chain):
        return op.reactive and any(map(_can_run, op.children[1:]))
    if isinstance(op, Guard):
        return op.always and op.slot != NEVER_RUNS
    if not isinstance(op, ControlOp):
        return False
    if _is_written_out(op):
        return op.traits.polls is not None and op.traits.polls(op)
    return op.traits.rests is None


def _is_busy(op: Op) -> bool:
    """Whether the point of an op's child cannot stand for the op."""
    return _polls(op) or (isinstance(op, ControlOp) and (op.traits.side_by_side or op.traits.binds is not None))


def _may_be_point(op: Op) -> bool:
    return _is_busy(op) or (isinstance(op, ControlOp) and op.traits.restarts)


def _displaced(op: TaskOp) -> Iterator[str]:
    """The tests for whether a task that enters may have to interrupt another branch of a reactive parent."""
    parents = op.reactive_parents
    while parents is not None:
        parent, index, parents = parents
        yield f"s[{parent.slot}] is not None and s[{parent.slot}] != {index}"


class Writer(Source):
    """Writes the code of one tree. A node's `inline` trait uses it to write its own."""

    def __init__(self, traced: bool) -> None:
        super().__init__()
        self.traced = traced
        self.functions: dict[Op, str] = {}
        self.may_rest = not traced
        self._depth = 0

    def test(self, check: Check, negated: bool = False) -> str:
        """Return the code of a condition, for an `if`. When tracing, first write the lines that record it."""
        if not self.traced:
            return self.expression(check.expression, negated)
        tree, inputs = observing(check.expression, "b")
        self.write(*noting(self.graft(check.expression, tree), self.constant(check.node.question(check.kind)), inputs))
        return f"{'not ' * negated}holds"

    def failure(self, op: Op, expression: CheckedExpression | None = None) -> str:
        """The call that reports the exception `e` as the op's."""
        at = f", {self.constant(expression.location)}" if expression else ""
        return f"self.fail({self.constant(op.node)}, e{at})"

    def holds(self, *ops: Op) -> str:
        """The code for whether any of some ops holds. It is empty if none of them can."""
        tests = [
            f"s[{op.slot}] is not None"
            if op.uninterruptible
            else f"{self.constant(op)}.holds(self)"
            if isinstance(op, TreeCall)
            else self.holds(*op.children)
            for op in ops
            if op.may_hold
        ]
        return " or ".join(tests)

    def function_for(self, op: Op) -> str:
        if op not in self.functions:
            self.functions[op] = self.function("", partial(self._function_body, op))
        return self.functions[op]

    def _function_body(self, op: Op) -> None:
        if self.traced or not _may_be_point(op):
            self._op(op)
        elif _is_busy(op):  # its point is a function of its own, which need not look for an outcome or leave a point
            work = self.function("", partial(self._work, op))
            self.take_outcome(op, "return")
            self.write(f"r = {work}(self)")
            self.write(f"if r is R and {_polls(op) or 'run.found is not ASLEEP'}: run.found = {self.point(op, work)}")
        else:
            self.take_outcome(op, "return")
            self._op(op)
        self.write("return r")

    def _work(self, op: Op) -> None:
        with self.resting(not _polls(op)):
            self._op(op)
        self.write("return r")

    def take_outcome(self, op: Op, how: str) -> None:
        """Write the `if` that takes the outcome of an op's own point, if it has one."""
        self.write(f"if run.outcome is not None and run.outcome.is_of({self.constant(op)}): {how} run.take_outcome()")

    def point(self, op: Op, function: str | None = None) -> str:
        """The code for a point at which a function of an op is called: by default, the one that ticks it."""
        function = function or self.functions[op]
        self.closing.append(f"{function}.op = {self.constant(op)}")
        return f"({function}, self)"

    def leave(self, point: str) -> list[str]:
        """Return the line that leaves a running op's point."""
        return [f"run.found = {point}"] if self.may_rest else []

    def sleep(self, until: str | None = None) -> list[str]:
        """Return the lines that let a running op sleep, until a time or else until something wakes its run."""
        return [*self.leave("ASLEEP"), *(self.wake_by(until) if until else ())]

    def wake_by(self, time: str) -> list[str]:
        """Return the line that has a control ticked by a time, whatever its children do."""
        return [f"if {time} < run.due: run.due = {time}"] if self.may_rest else []

    def stop_if_asked(self) -> None:
        self.write(_STOP)

    def child(self, op: Op) -> None:
        """Tick a control node's child."""
        self.stop_if_asked()
        self.op(op)

    def call(self, op: Op) -> None:
        """Tick an op through a function of its own, for one that would otherwise be written more than once."""
        self.write(f"r = {self.function_for(op)}(self)")

    @contextmanager
    def resting(self, allowed: bool) -> Iterator[None]:
        outer = self.may_rest
        self.may_rest = allowed and not self.traced
        yield
        self.may_rest = outer

    @contextmanager
    def side_by_side(self) -> Iterator[Callable[..., None]]:
        """Gives a function that ticks one of a busy op's children. The op sleeps once all of them do."""
        asleep = f"asleep{self._depth}"

        def run_child(op: Op, apart: bool = False) -> None:
            self.stop_if_asked()
            write = partial(self.call, op) if apart else partial(self._reach, op)
            if op.point_slot:
                self._resume(op, write)
            else:
                write()
            if self.may_rest:
                point = f"s[{op.point_slot}]" if op.point_slot else "run.found"
                self.write(f"if r is R and {point} is not ASLEEP: {asleep} = False")

        self.write(*[f"{asleep} = True"] * self.may_rest)
        yield run_child
        if self.may_rest:
            with self.block(f"if {asleep}:"):
                self.write("run.found = ASLEEP", "if run.quiet: run.due = 0.0")  # whoever kept its point must hear
            self.write("else: run.found = None")

    def op(self, op: Op) -> None:
        refusals = refusals_of(op) if isinstance(op, SubtreeOp) and not (self.traced or op.yields) else []
        if not refusals:
            self._admitted(op)
            return
        self.write("r = None")
        with self.block(f"if s[{op.slot}] is None:"):
            with self.block("try:"):
                for index, (expression, tree) in enumerate(refusals):
                    self.write(f"{'el' * bool(index)}if {self.graft(expression, tree)}: r = F")
            self.write("except Exception: pass")  # the subtree will meet it again, and report it
        with self.block("if r is None:"):
            self._admitted(op)

    def _admitted(self, op: Op) -> None:
        if op.point_slot and not (self.may_rest or self.traced):
            self._resume(op, partial(self._reach, op))
        else:
            self._reach(op)

    def _resume(self, op: Op, write_usual_tick: Callable[[], None]) -> None:
        """Tick an op at its point if the run is quiet, as `resume_runs` does at the top."""
        point = f"s[{op.point_slot}]"
        self.write(f"k = {point}", f"if k is None or not run.quiet or s[{op.slot}] is None: r = None")
        with self.block("else:"):
            self.tick_point()
        with self.block("if r is None:"), self.resting(True):
            self.write("run.found = None")
            write_usual_tick()
            self.write(f"{point} = run.found if r is R else None")

    def tick_point(self) -> None:
        """Tick the point `k`. That leaves `r` RUNNING, or else None, with an outcome for the ops above the point."""
        self.write("if k is ASLEEP: r = R")
        with self.block("else:"):
            self.write("try: r = k[0](k[1])", "except BaseException as e: r = run.hand_over(k[0], None, e)")
            with self.block("else:"):
                self.write("if r is not R or not run.quiet: r = run.hand_over(k[0], r)")

    def _reach(self, op: Op) -> None:
        is_too_deep = self._depth >= _MOST_NESTED and bool(op.children) and isinstance(op, Chain | TaskOp)
        if is_too_deep or (self.may_rest and _may_be_point(op)):
            self.call(op)
        else:
            self._op(op)

    def _op(self, op: Op) -> None:
        if not op.yields:
            self._op_in_turn(op)
            return
        self.write("; ".join(["if run.has_acted and run.outcome is None: r = R", *self.leave("None")]))
        with self.block("else:"):
            self._op_in_turn(op)

    def _op_in_turn(self, op: Op) -> None:
        nests = bool(op.children) and isinstance(op, Chain | TaskOp)
        if self.traced and op.innermost and not op.outermost:
            self.write(f"_visit({self.constant(op.node.visits['started'])})")
        self._depth += nests
        match op:
            case Chain():
                self._chain(op)
            case Check():
                with self.block("try:"):
                    self.write(f"if {self.test(op)}: r = S", "else: r = F")
                self.write(f"except Exception as e: r = {self.failure(op, op.expression)}")
            case Guard():
                self._guard(op)
            case Rewrite():
                self.op(op.children[0])
                self.write(f"if r is not R: r = {NAMES[op.on_success]} if r is S else {NAMES[op.on_failure]}")
            case Assign():
                self._assign(op)
            case Instant():
                self._instant(op)
            case TaskOp():
                self._task(op)
        self._depth -= nests
        if op.ends_turn:
            self.write(f"if r is not F: {self.constant(op)}.acted(self)")
        if self.traced and op.outermost:
            success, failure, running = (self.constant(op.node.visits[status.value]) for status in NAMES)
            self.write(f"_visit({failure} if r is F else {success} if r is S else {running})")
        if isinstance(op, Instant):  # after the trace, which must show a task that stopped its own run
            self.write(_STOP)

    def _chain(self, op: Chain) -> None:
        slot = f"s[{op.slot}]"
        resume = f"at{self._depth}"
        can_run = [index for index, child in enumerate(op.children) if _can_run(child)]
        resumes = bool(can_run) and (op.has_holders or not op.reactive)
        if resumes:
            self.write(f"{resume} = {slot} or 0", *[f"if not ({self.holds(*op.children)}): {resume} = 0"] * op.reactive)
        with self.block("while True:"):
            if not (can_run or op.reactive):  # only an edit can have left it running
                self.write(f"if {slot} is not None: r = self.resume_chain({self.constant(op)}); break")
            for index, child in enumerate(op.children):
                with self.block(f"if {resume} <= {index}:" if resumes else "if True:"):
                    self._link(op, index, child)
            self.write(f"r = {NAMES[op.goes_on]}", "break")
        if can_run and op.reactive:
            with self.block(f"if {slot} is not None and r is not R:"):
                self.write(f"{self.constant(op)}.halt_child(self)", _STOP)  # an exit may stop the run
        elif can_run:
            self.write(f"if r is not R and {slot} is not None:", f" {slot} = None", f" {_STOP}")

    def _link(self, chain: Chain, index: int, child: Op) -> None:
        """Write one child of a chain, and the jump out of the chain if that child ends it."""
        goes_on = chain.goes_on
        inverted = isinstance(child, Rewrite) and (child.on_success, child.on_failure) == (FAILURE, SUCCESS)
        check = child.children[0] if inverted else child
        if isinstance(check, Check) and not (child.yields or check.ends_turn):
            self._checked_link(check, goes_on, inverted)
            return
        self.op(child)
        with self.block(f"if r is not {NAMES[goes_on]}:"):
            if _can_run(child):
                slot = f"s[{chain.slot}]"
                with self.block(f"if r is R and {slot} != {index}:"):
                    if chain.reactive:
                        self.write(f"if {slot} is not None: {self.constant(chain)}.halt_child(self)")
                    self.write(f"{slot} = {index}")
            self.write("break")

    def _checked_link(self, check: Check, goes_on: Status, inverted: bool) -> None:
        """A condition in a chain is a plain branch, with no status to keep."""

        def traced(visit: str) -> list[str]:
            return [f"_visit({self.constant(check.node.visits[visit])})"] if self.traced else []

        stops = FAILURE if goes_on is SUCCESS else SUCCESS
        stop = [*traced(stops.value), f"r = {NAMES[stops]}", "break"]
        stops_when_false = (goes_on is SUCCESS) != inverted
        if inverted:
            self.write(*traced("started"))
        with self.block("try:"), self.block(f"if {self.test(check, negated=stops_when_false)}:"):
            self.write(*stop)
        with self.block("except Exception as e:"):
            self.write(self.failure(check, check.expression))
            if stops_when_false:
                self.write(*stop)
        self.write(*traced(goes_on.value))

    def _guard(self, op: Guard) -> None:
        self.write("r = R")
        is_free = f"not ({self.holds(op)})" if op.may_hold else "True"
        is_entering = f"s[{op.slot}] is None" + " and run.outcome is None" * self.may_rest  # its point may have ended
        with self.block(f"if {is_free if op.always else is_entering}:"):
            with self.block("try:"):
                self.write(f"if {self.test(op.check, negated=True)}: r = F")
            self.write(f"except Exception as e: r = {self.failure(op, op.check.expression)}")
        with self.block("if r is R:"):
            self.op(op.children[0])
        if op.always:
            with self.block(f"elif s[{op.slot}] is not None:"):
                self.write(f"{self.constant(op.children[0])}.halt(self)", _STOP)

    def _assign(self, op: Assign) -> None:
        with self.block("try:"):
            for place, value in op.assignments:
                source = self.value(value, "r")
                if place.owner == "self":
                    self.write(f"setattr(c.actor, {self.constant(place.key)}, {source})")
                elif place.owner == "blackboard":
                    self.write(f"b[{self.constant(place.key)}] = {source}")
                else:
                    self.write(f"{self.constant(place)}.write(c, {source})")
            self.write("r = S")
        self.write(f"except Exception as e: r = {self.failure(op)}")

    def _arguments(self, op: Instant | TaskOp) -> dict[str, str]:
        """Work a task's parameters out. Gives the name that then holds each."""
        given = op.arguments.given.items()
        return {name: self.value(value, f"v{index}") for index, (name, value) in enumerate(given)}

    def _instant(self, op: Instant) -> None:
        this = self.constant(op)
        with self.block("try:"):
            if self.traced:
                arguments = f", **{this}.traced_arguments(self)"
            elif all(map(is_word, op.arguments.given)):  # these are the function's own names, not the asset's
                arguments = "".join(f", {name}={value}" for name, value in self._arguments(op).items())
            else:
                arguments = f", **{self.constant(op.arguments)}.evaluate(c)"
            self.write(f"r = {self.constant(op.extension.code)}(c{arguments})")
            if op.extension.returns_nothing:
                self.write(f"r = S if r is None else {this}.status_of(r)")
            else:
                self.write(f"r = S if r is True else F if r is False else {this}.status_of(r)")
            self.write(*[f"if self.reason: self.note_reason({this}.node, r)"] * self.traced)
        self.write(f"except Exception as e: r = {self.failure(op)}")

    def _task(self, op: TaskOp) -> None:
        with self.block("try:"):
            if op.traits.inline is not None and not self.traced and _is_written_out(op):
                op.traits.inline(self, op)
            else:
                self.tick(op)
            self.write(_STOP)
        self.write(f"except BaseException as e: r = {self.constant(op)}.crash(self, e)")

    def tick(self, op: TaskOp) -> None:
        """Tick a task through its own methods."""
        for child in op.children:
            self.function_for(child)
        task = self.enter(op)
        this = self.constant(op)
        if not isinstance(op, ControlOp):
            self.write(f"r = {this}.tick_task({task}, self) if run.detours else {task}.tick(c)")
            self.finish(op)
            if not op.extension.instant:
                self.write(f"elif run.detours: {this}.rest({task}, self)")
                swaps_its_tick = self.may_rest and "tick" in attribute_names(op.extension.code)
                self.write(*(f"else: {line}" for line in self.leave("None" if swaps_its_tick else f"({task}.tick, c)")))
            return
        rests = op.traits.rests
        if rests is None and not self.traced:  # it may leave a running child out, whose timers then go unseen
            self.write("run.quiet = False")
        self.write(f"r = {this}.tick_task({task}, self)" if op.has_holders else f"r = {task}.tick(c)")
        self.finish(op)
        if self.may_rest and not op.extension.instant:
            with self.block("else:"):
                self.write(
                    *[f"k = {self.constant(rests)}({task})", *self.wake_by("k")] if rests else self.leave("None")
                )

    def finish(self, op: TaskOp) -> None:
        """Exit a task, and whatever it leaves running, if `r` says that it has finished."""
        self.write(f"if {'True' if op.extension.instant else 'r is not R'}: r = {self.constant(op)}.finish(self, r)")

    def enter(self, op: TaskOp) -> str:
        """Enter a task unless it is running. Returns the name of the variable that then holds it."""
        task = f"t{self._depth}{'' if op.children else '_'}"
        this = self.constant(op)
        cls = op.extension.code
        self.write(f"{task} = s[{op.slot}]")
        with self.block(f"if {task} is None:"):
            is_plain = is_bare(cls) and not (op.wraps or isinstance(op, ComputedSubtreeOp))
            if self.traced or not is_plain or not all(map(is_word, op.arguments.given)):
                self.write(f"{task} = {this}.enter(self)")
                return task
            if op.displaces:
                room = f"make_room(self, {self.constant(op.reactive_parents)})"
                self.write(f"if {' or '.join([*_displaced(op), 'self.displaces'])}: {room}")
            self.write(_STOP)
            values = self._arguments(op)
            made = f"new({self.constant(cls)})"
            kept = f"s[{op.memory_slot}]"
            self.write(f"{task} = {made} if {kept} is None else {kept}" if op.remembers else f"{task} = {made}")
            self.write(*(f"{task}.{name} = {value}" for name, value in values.items()))
            if isinstance(op, ControlOp):
                self.write(f"{task}.children = s[{op.branches_slot}] or self.branches({this})")
            self.write(f"s[{op.slot}] = {task}", *[f"{kept} = {task}"] * op.remembers)
            if cls.enter is not BaseTask.enter:
                self.write("run.nap = None", f"r = {task}.enter(c)")
                self.write(f"if r is not None or run.detours: {this}.entered({task}, r, run)")
            self.write(*[_STOP] * (bool(op.arguments.dynamic) or cls.enter is not BaseTask.enter))
        return task
