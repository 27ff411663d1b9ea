"""Writing the code by which a run resumes at its point, as `running/resuming.py` describes.

Where the code `may_rest`, an op that returns RUNNING also leaves its point. Below a busy op it does not, until an op
that has a slot for its point.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from treeai._behavior.compiling.refusals import PASSED, refusals_of
from treeai._behavior.compiling.source import Source
from treeai._behavior.running.control_ops import ControlOp, SubtreeOp
from treeai._behavior.running.ops import NEVER_RUNS, Chain, Guard, Op
from treeai._behavior.running.task_ops import TaskOp

_MOST_NESTED = 8  # Python allows twenty nested blocks in one function, and an op may need two and the innermost more
STOP = "if run.stopping: raise Abort"


def is_written_out(op: TaskOp) -> bool:
    return op.traits.inline is not None and (op.traits.ends_last or not op.has_holders)


def may_run(op: Op) -> bool:
    """Whether an op can return RUNNING. Even an instant one does, while it waits for its turn."""
    return op.slot != NEVER_RUNS or op.yields


def _polls(op: Op) -> bool:
    """Whether an op has work of its own in every tick, even while all its children wait."""
    if isinstance(op, Chain):
        return op.reactive and any(map(may_run, op.children[1:]))
    if isinstance(op, Guard):
        return op.always and op.slot != NEVER_RUNS
    if not isinstance(op, ControlOp):
        return False
    return not is_written_out(op) or (op.traits.polls is not None and op.traits.polls(op))


def _is_busy(op: Op) -> bool:
    """Whether the point of an op's child cannot stand for the op."""
    return _polls(op) or (isinstance(op, ControlOp) and (op.traits.side_by_side or op.traits.binds is not None))


def _may_be_point(op: Op) -> bool:
    return _is_busy(op) or (isinstance(op, ControlOp) and op.traits.restarts)


class PointWriter(Source):
    """Decides how each op is reached: in line, through a function of its own, or at its point."""

    def __init__(self, traced: bool) -> None:
        super().__init__()
        self.traced = traced
        self.functions: dict[Op, str] = {}
        self.may_rest = not traced
        self._depth = 0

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
        is_own = f"getattr(run.outcome[0], 'op', None) is {self.constant(op)}"  # `point` marks its functions
        self.write(f"if run.outcome is not None and {is_own}: {how} run.take_outcome()")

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
        self.write(STOP)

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
        if isinstance(op, SubtreeOp) and not (self.traced or op.yields) and self._refuse(op):
            with self.block("if r is None:"):
                self._admitted(op)
        else:
            self._admitted(op)

    def _refuse(self, op: SubtreeOp) -> bool:
        """Leave `r` FAILURE if a subtree need not be entered, and else None. False if there are no such tests."""
        if not (refusals := refusals_of(op, self.constant(op.callee.asset.blackboard.given))):
            return False
        self.write("r = None")
        with self.block(f"if s[{op.slot}] is None:"):
            with self.block("try:"):
                self.value(op.arguments.given.get("with_"), PASSED)
                for index, (expression, tree) in enumerate(refusals):
                    self.write(f"{'el' * bool(index)}if {self.graft(expression, tree)}: r = F")
            self.write("except Exception: pass")  # the subtree will meet it again, and report it
        return True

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
        """Write the op itself."""
        raise NotImplementedError
