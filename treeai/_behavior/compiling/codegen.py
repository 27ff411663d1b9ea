"""Writing ops out as Python.

The skeleton is made from templates with numbered names in them. Expressions are grafted in as syntax trees, and every
other value is a global, so that no text from an asset is ever parsed as code.

The code for an op leaves its status in `r`. In it, `self` is the runner, `c` its context, `b` its blackboard, `s` its
slots, `run` its run and `now` the time; `S`, `F` and `R` are the statuses.

A node that is only waiting sets `run.wake` to the time at which it will next have work. Whatever is above it either
brings that time forward to its own next work, or has the node written so that it does not sleep at all.
"""

from __future__ import annotations

import ast
import keyword
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from treeai._behavior.compiling.grafting import graft, put_on_one_line
from treeai._behavior.running.control_ops import ComputedSubtreeOp, ControlOp
from treeai._behavior.running.decisions import NOTING_GLOBALS, noting
from treeai._behavior.running.ops import (
    NEVER_RUNS,
    Assign,
    Chain,
    Check,
    Guard,
    Instant,
    Op,
    Rewrite,
    TaskOp,
    make_room,
)
from treeai._behavior.running.run import Abort
from treeai._core.runtime import BaseTask, Runtime
from treeai._core.status import FAILURE, RUNNING, SUCCESS, Status
from treeai._language.expressions.expression import CheckedExpression
from treeai._language.expressions.observing import observing
from treeai._language.expressions.python import compile_python, parse_python
from treeai._language.schema.containers import Anything
from treeai._language.schema.instances import is_bare
from treeai._language.schema.values import Computed, Dynamic, copied

_MOST_NESTED = 11  # Python allows twenty nested blocks in one function, and the innermost op needs some
_NAMES = {SUCCESS: "S", FAILURE: "F", RUNNING: "R"}
_GLOBALS = {
    **{name: status for status, name in _NAMES.items()},
    **{thing.__name__: thing for thing in (Abort, BaseException, Exception, copied, len, type, make_room)},
    "containers": (list, dict),
    "inf": math.inf,
    **NOTING_GLOBALS,
    "new": object.__new__,
}
_LOCALS = {
    "s": "self.slots",
    "b": "c.blackboard",
    "now": "runtime.time",
    "_visit": "run.trace.append",
    "_note": "run.notes.extend",
}
_STOP = "if run.stopping: raise Abort"

Code = Callable[[Any], Status]


def generate(root: Op, runtime: Runtime, traced: bool) -> dict[Op, Code]:
    """A function for `root`, and one for each op below it that is ticked from outside. Each takes the runner."""
    out = Writer(runtime, traced)
    out.function_for(root)
    while out.waiting:
        out.waiting.pop()()
    module = parse_python("\n".join([*out.lines, *out.closing]))
    graft(module.body, out.grafts)
    put_on_one_line(module)
    exec(compile_python(module, f"<tree {root.node.asset}>"), out.globals)
    return {op: out.globals[name] for op, name in out.functions.items()}


def _is_word(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


class Writer:
    """Writes the code of one tree. A node's `inline` trait uses it to write its own."""

    def __init__(self, runtime: Runtime, traced: bool) -> None:
        self.traced = traced
        self.lines: list[str] = []
        self.closing: list[str] = []  # lines that follow all the functions
        self.globals: dict[str, Any] = {**_GLOBALS, "runtime": runtime}
        self.grafts: dict[str, ast.expr] = {}
        self.functions: dict[Op, str] = {}
        self.waiting: list[Callable[[], None]] = []
        self._indent = ""
        self._depth = 0
        self._may_sleep = False

    def write(self, *lines: str) -> None:
        self.lines.extend(self._indent + line for line in lines)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.write(header)
        self._indent += " "
        yield
        self._indent = self._indent[:-1]

    def constant(self, value: Any) -> str:
        name = f"g{len(self.globals)}"
        self.globals[name] = value
        return name

    def expression(self, expression: CheckedExpression, negated: bool = False) -> str:
        """A name that stands for an expression. It must be the whole of an `if`'s test or of an assigned value."""
        self.globals.update(expression.namespace)
        name = f"x{len(self.grafts)}"
        tree = expression.translate("b")
        self.grafts[name] = ast.UnaryOp(ast.Not(), tree) if negated else tree
        return name

    def test(self, check: Check, negated: bool = False) -> str:
        """Return the code of a condition, for an `if`. When tracing, first write the lines that record it."""
        if not self.traced:
            return self.expression(check.expression, negated)
        name = self.expression(check.expression)
        self.grafts[name], inputs = observing(check.expression, "b")
        self.write(*noting(name, self.constant(check.node.question(check.kind)), inputs))
        return f"{'not ' * negated}holds"

    def value(self, value: Any, variable: str) -> str:
        """Return the name that holds a parameter's value. If it is computed, write the lines that set `variable`."""
        if isinstance(value, Computed):
            self.write(f"{variable} = {self.expression(value.expression)}")
            self.write(f"{variable} = {self.constant(value.convert)}({variable}, c)")
        elif isinstance(value, Dynamic):
            self.write(f"{variable} = {self.constant(value.evaluate)}(c)")
        return variable if isinstance(value, Dynamic) else self.constant(value)

    def failure(self, op: Op, expression: CheckedExpression | None = None) -> str:
        """The call that reports the exception `e` as the op's."""
        at = f", {self.constant(expression.location)}" if expression else ""
        return f"self.fail({self.constant(op.node)}, e{at})"

    def function(self, parameters: str, write_body: Callable[[], None]) -> str:
        """Declare a function of the runner and `parameters`, and return its name. Its body is written later."""
        name = self.constant(None)

        def write_function() -> None:
            self._may_sleep = not self.traced
            with self.block(f"def {name}(self{parameters}):"):
                start = len(self.lines)
                grafts = len(self.grafts)
                write_body()
                used = set(re.findall(r"\w+", "\n".join(self.lines[start:]) + " b" * (len(self.grafts) > grafts)))
                loads = (f"; {local} = {source}" for local, source in _LOCALS.items() if local in used)
                self.lines.insert(start, f" c = self.ctx; run = self.run{''.join(loads)}")

        self.waiting.append(write_function)
        return name

    def function_for(self, op: Op) -> str:
        def write_body() -> None:
            self.op(op)
            self.write("return r")

        if op not in self.functions:
            self.functions[op] = self.function("", write_body)
        return self.functions[op]

    def sleep(self, until: str) -> list[str]:
        """Return the lines that let a running node sleep until a time."""
        return [f"run.wake = {until}"] if self._may_sleep else []

    def wake_by(self, time: str) -> list[str]:
        """Return the lines that wake a control node by a time, even if its children would sleep longer."""
        return [f"if run.wake > now and run.wake > {time}: run.wake = {time}"] if self._may_sleep else []

    def call(self, call: str) -> None:
        """Tick code that was written elsewhere, and so may go to sleep."""
        self.write(f"r = {call}", *([] if self._may_sleep or self.traced else ["run.wake = 0.0"]))

    def call_unless_asleep(self, runner: str) -> None:
        """Tick a subtree that only time can wake. Where the whole run must stay awake, it sleeps alone."""
        if self._may_sleep:
            self.call(f"{runner}.tick()")
        else:
            self.write(f"if {runner}.wake > now: r = R")
            self.write(f"else: r = {runner}.tick(); {runner}.wake = run.wake; run.wake = 0.0")

    def stop_if_asked(self) -> None:
        self.write(_STOP)

    def child(self, op: Op) -> None:
        """Tick a control node's child."""
        self.stop_if_asked()
        self.op(op)

    @contextmanager
    def sleeping(self, allowed: bool) -> Iterator[None]:
        outer = self._may_sleep
        self._may_sleep &= allowed
        yield
        self._may_sleep = outer

    @contextmanager
    def side_by_side(self) -> Iterator[Callable[..., None]]:
        """Gives a function that ticks one of several children. The run sleeps for as long as all of them do."""
        wake = f"wake{self._depth}"

        def run_child(op: Op, apart: bool = False) -> None:
            if apart:
                self.write(_STOP)
                self.call(f"{self.function_for(op)}(self)")
            else:
                self.child(op)
            if self._may_sleep:
                self.write(f"if r is R and run.wake < {wake}: {wake} = run.wake", "run.wake = 0.0")

        self.write(*[f"{wake} = inf; {wake}_sent = runtime.events_sent"] * self._may_sleep)
        yield run_child
        # One child may have sent an event to a state tree in another, which had gone to sleep already.
        self.write(*(f"if runtime.events_sent == {wake}_sent: {line}" for line in self.sleep(wake)))

    def op(self, op: Op) -> None:
        nests = bool(op.children) and isinstance(op, Chain | TaskOp)
        if nests and self._depth >= _MOST_NESTED:
            self.call(f"{self.function_for(op)}(self)")
            return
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
                self.write(f"if r is not R: r = {_NAMES[op.on_success]} if r is S else {_NAMES[op.on_failure]}")
            case Assign():
                self._assign(op)
            case Instant():
                self._instant(op)
            case TaskOp():
                self._task(op)
        self._depth -= nests
        if self.traced and op.outermost:
            success, failure, running = (self.constant(op.node.visits[status.value]) for status in _NAMES)
            self.write(f"_visit({failure} if r is F else {success} if r is S else {running})")
        if isinstance(op, Instant):  # after the trace, which must show a task that stopped its own run
            self.write(_STOP)

    def _chain(self, op: Chain) -> None:
        slot = f"s[{op.slot}]"
        resume = f"at{self._depth}"
        can_run = [index for index, child in enumerate(op.children) if child.slot != NEVER_RUNS]
        resumes = bool(can_run) and (op.has_holders or not op.reactive)
        if resumes:
            self.write(f"{resume} = {self.constant(op)}.first(self)" if op.reactive else f"{resume} = {slot} or 0")
        with self.block("while True:"):
            if not (can_run or op.reactive):  # only an edit can have left it running
                self.write(f"if {slot} is not None: r = self.resume_chain({self.constant(op)}); break")
            for index, child in enumerate(op.children):
                with self.block(f"if {resume} <= {index}:" if resumes else "if True:"):
                    self._link(op, index, child)
            self.write(f"r = {_NAMES[op.goes_on]}", "break")
        if can_run and op.reactive:
            with self.block(f"if r is not R and {slot} is not None:"):
                self.write(f"{self.constant(op)}.halt_child(self)", _STOP)  # an exit may stop the run
        elif can_run:
            self.write(f"if r is not R and {slot} is not None:", f" {slot} = None", f" {_STOP}")

    def _link(self, chain: Chain, index: int, child: Op) -> None:
        """Write one child of a chain, and the jump out of the chain if that child ends it."""
        goes_on = chain.goes_on
        inverted = isinstance(child, Rewrite) and (child.on_success, child.on_failure) == (FAILURE, SUCCESS)
        check = child.children[0] if inverted else child
        if isinstance(check, Check):
            self._checked_link(check, goes_on, inverted)
            return
        with self.sleeping(index == 0 or not chain.reactive):
            self.op(child)
        with self.block(f"if r is not {_NAMES[goes_on]}:"):
            if child.slot != NEVER_RUNS:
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
        stop = [*traced(stops.value), f"r = {_NAMES[stops]}", "break"]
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
        is_free = f"not {self.constant(op)}.holds(self)" if op.may_hold else "True"
        with self.block(f"if {is_free}:" if op.always else f"if s[{op.slot}] is None:"):
            with self.block("try:"):
                self.write(f"if {self.test(op.check, negated=True)}: r = F")
            self.write(f"except Exception as e: r = {self.failure(op, op.check.expression)}")
        with self.block("if r is R:"), self.sleeping(not op.always):
            self.op(op.children[0])
        if op.always:
            with self.block(f"elif s[{op.slot}] is not None:"):
                self.write(f"{self.constant(op.children[0])}.halt(self)", _STOP)

    def _assign(self, op: Assign) -> None:
        with self.block("try:"):
            for place, value in op.assignments:
                if isinstance(value, Computed) and isinstance(value.type, Anything):
                    self.write(f"r = {self.expression(value.expression)}")
                    source = "copied(r) if type(r) in containers else r"
                else:
                    source = self.value(value, "r")
                if place.owner == "blackboard":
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
            elif all(map(_is_word, op.arguments.given)):  # these are the function's own names, not the asset's
                arguments = "".join(f", {name}={value}" for name, value in self._arguments(op).items())
            else:
                arguments = f", **{self.constant(op.arguments)}.evaluate(c)"
            self.write(f"r = {self.constant(op.extension.code)}(c{arguments})")
            if op.extension.returns_nothing:
                self.write(f"r = S if r is None else {this}.status_of(r)")
            else:
                self.write(f"r = S if r is True else F if r is False else {this}.status_of(r)")
        self.write(f"except Exception as e: r = {self.failure(op)}")

    def _task(self, op: TaskOp) -> None:
        with self.block("try:"):
            if op.traits.inline is None or self.traced or (op.has_holders and not op.traits.ends_last):
                self.tick(op)
            else:
                op.traits.inline(self, op)
            self.write(_STOP)
        self.write(f"except BaseException as e: r = {self.constant(op)}.crash(self, e)")

    def tick(self, op: TaskOp) -> None:
        """Tick a task through its own methods."""
        for child in op.children:
            self.function_for(child)
        task = self.enter(op)
        self.write(f"r = {self.constant(op)}.tick_task({task}, self)" if op.has_holders else f"r = {task}.tick(c)")
        self.finish(op)

    def finish(self, op: TaskOp) -> None:
        """Exit a task, and whatever it leaves running, if `r` says that it has finished."""
        with self.block("if True:" if op.extension.instant else "if r is not R:"):
            self.write(f"r = {self.constant(op)}.finish(self, r)", *(self.sleep("0.0") if op.children else ()))

    def enter(self, op: TaskOp) -> str:
        """Enter a task unless it is running. Returns the name of the variable that then holds it."""
        task = f"t{self._depth}{'' if op.children else '_'}"
        this = self.constant(op)
        cls = op.extension.code
        self.write(f"{task} = s[{op.slot}]")
        with self.block(f"if {task} is None:"):
            is_plain = is_bare(cls) and not (op.wraps or isinstance(op, ComputedSubtreeOp))
            if self.traced or not is_plain or not all(map(_is_word, op.arguments.given)):
                self.write(f"{task} = {this}.enter(self)")
                return task
            if op.displaces:
                room = f"make_room(self, {self.constant(op.reactive_parents)})"
                self.write(room if op.reactive_parents else f"if self.displaces: {room}")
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
                self.write(f"r = {task}.enter(c)", f"if r is not None: {this}.check_entry(r)")
            self.write(*[_STOP] * (bool(op.arguments.dynamic) or cls.enter is not BaseTask.enter))
        return task
