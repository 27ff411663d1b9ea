"""Writing ops out as Python. The code for an op leaves its status in `r`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Literal

from treeai._behavior.compiling.points import STOP, PointWriter, is_written_out, may_run
from treeai._behavior.compiling.source import NAMES, is_word
from treeai._behavior.running.control_ops import ComputedSubtreeOp, ControlOp, TreeCall
from treeai._behavior.running.decisions import noting
from treeai._behavior.running.ops import Assign, Chain, Check, Guard, Op, Rewrite
from treeai._behavior.running.runner import NUMBER_DEFAULTS
from treeai._behavior.running.task_ops import Instant, TaskOp
from treeai._core.runtime import BaseTask
from treeai._core.status import FAILURE, SUCCESS, Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.observing import observing
from treeai._language.schema.instances import attribute_names, is_bare
from treeai._language.schema.values import Dynamic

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


def _displaced(op: TaskOp) -> Iterator[str]:
    """The tests for whether a task that enters may have to interrupt another branch of a reactive parent."""
    parents = op.reactive_parents
    while parents is not None:
        parent, index, parents = parents
        yield f"s[{parent.slot}] is not None and s[{parent.slot}] != {index}"


class Writer(PointWriter):
    """Writes the code of one tree. A node's `inline` trait uses it to write its own."""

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
            self.write(STOP)

    def _chain(self, op: Chain) -> None:
        slot = f"s[{op.slot}]"
        resume = f"at{self._depth}"
        can_run = [index for index, child in enumerate(op.children) if may_run(child)]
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
            tests = [
                f"{slot} is not None",
                "r is not R",
            ]  # an outermost chain mostly runs, and an inner one mostly fails
            with self.block(f"if {' and '.join(tests if self._depth > 1 else reversed(tests))}:"):
                self.write(f"{self.constant(op)}.halt_child(self)", STOP)  # an exit may stop the run
        elif can_run:
            self.write(f"if r is not R and {slot} is not None:", f" {slot} = None", f" {STOP}")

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
            if may_run(child):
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
                self.write(f"{self.constant(op.children[0])}.halt(self)", STOP)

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
            if op.traits.inline is not None and not self.traced and is_written_out(op):
                op.traits.inline(self, op)
                self.write(STOP)
            else:
                self.tick(op)
        self.write(f"except BaseException as e: r = {self.constant(op)}.crash(self, e)")

    def tick(self, op: TaskOp) -> None:
        """Tick a task through its own methods."""
        for child in op.children:
            self.function_for(child)
        task = self.enter(op)
        this = self.constant(op)
        if not isinstance(op, ControlOp):
            self._tick_leaf(op, task)
            return
        if not self.traced:  # it may leave a running child out, whose timers then go unseen
            self.write("run.quiet = False")
        self.write(f"r = {this}.tick_task({task}, self)" if op.has_holders else f"r = {task}.tick(c)")
        self.finish(op)
        if not op.extension.instant:
            self.write(*(f"else: {line}" for line in self.leave("None")))
        self.write(STOP)

    def _tick_leaf(self, op: TaskOp, task: str) -> None:
        this = self.constant(op)
        self.write(f"if not run.detours: r = {task}.tick(c)")
        if not self.may_rest:  # so it comes here in every tick of its sleep
            is_asleep = f"run.runtime.time < run.naps.get(id({task}), 0.0)"
            self.write(f"elif run.outcome is None and {is_asleep}: r = R; run.nap = None")
        self.write(f"else: r = {this}.tick_task({task}, self)")
        if op.extension.instant:
            self.finish(op)
            self.write(STOP)
        elif self.may_rest:
            swaps_its_tick = not {"tick", "__class__"}.isdisjoint(attribute_names(op.extension.code))
            self.finish(op)
            self.write(f"elif run.detours: {this}.rest({task}, self)")
            self.write(f"else: run.found = {None if swaps_its_tick else f'({task}.tick, c)'}", STOP)
        else:
            with self.block("if r is not R or not run.quiet:"):  # which it is not after a wish to sleep or to stop
                self.finish(op)
                self.write(f"elif run.nap is not None: run.take_nap({task})", STOP)

    def numbers(self, op: Op, key: Literal["score", "weight"]) -> str:
        """Work out the score or the weight of each child, as its `Branch` would. Returns the code for their list."""
        default, on_error = NUMBER_DEFAULTS[key]
        names = []
        for index, node in enumerate(child.node for child in op.children):
            rule = node.modifiers.get(key, default)
            if not isinstance(rule, CheckedExpression | Dynamic) and rule == rule:
                names.append(self.constant(float(rule)))
                continue
            names.append(name := f"n{index}")
            with self.block("try:"):
                is_expression = isinstance(rule, CheckedExpression)
                self.write(f"{name} = {self.expression(rule) if is_expression else self.value(rule, name)}")
                self.write(f"if type({name}) is not float or {name} != {name}: {name} = as_number({name})")
            failure = f"self.fail({self.constant(node)}, e, {self.constant(node.written.where(key))})"
            self.write(f"except Exception as e: {failure}; {name} = {self.constant(on_error)}")
        return f"[{', '.join(names)}]"

    def finish(self, op: TaskOp) -> None:
        """Exit a task, and whatever it leaves running, if `r` says that it has finished."""
        self.write(f"if {'True' if op.extension.instant else 'r is not R'}: r = {self.constant(op)}.finish(self, r)")

    def enter(self, op: TaskOp, write_enter: Callable[[str], None] | None = None) -> str:
        """Enter a task unless it is running. Returns the name of the variable that then holds it.

        `write_enter` is given that name, and writes the task's `enter` out.
        """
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
            self.write(STOP)
            values = self._arguments(op)
            made = f"new({self.constant(cls)})"
            kept = f"s[{op.memory_slot}]"
            self.write(f"{task} = {made} if {kept} is None else {kept}" if op.remembers else f"{task} = {made}")
            self.write(*(f"{task}.{name} = {value}" for name, value in values.items()))
            if isinstance(op, ControlOp):
                self.write(f"{task}.children = s[{op.branches_slot}] or self.branches({this})")
            self.write(f"s[{op.slot}] = {task}", *[f"{kept} = {task}"] * op.remembers)
            if write_enter is not None:
                write_enter(task)
            elif cls.enter is not BaseTask.enter:
                self.write("run.nap = None", f"r = {task}.enter(c)")
                self.write(f"if r is not None or run.detours: {this}.entered({task}, r, run)")
            self.write(*[STOP] * (bool(op.arguments.dynamic) or cls.enter is not BaseTask.enter))
        return task
