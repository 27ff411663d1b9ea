"""The compiled engine: each tree becomes Python once, and an actor keeps only its slots."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any, ClassVar
from weakref import WeakValueDictionary

from treeai._behavior.compiling.codegen import Code, generate
from treeai._behavior.engines.interpreter import interpret, interpret_all, tick_chain
from treeai._behavior.running.control_ops import ControlOp, SubtreeOp, TreeCall
from treeai._behavior.running.ops import Chain, Op
from treeai._behavior.running.program import Program
from treeai._behavior.running.run import Abort
from treeai._behavior.running.runner import Branch, Runner
from treeai._core.runtime import Detail, Runtime
from treeai._core.status import Status

# Compiling takes a hundred times as long as interpreting once, so only so many ops are compiled before they have run.
# The rest are interpreted, in parts, and each part is compiled once it has proved to be hot.
COMPILED_AT_ONCE = 1000
_LARGEST_PART = 100
_SMALLEST_PART = 4
_HOT = 100  # ticks


class Compiler:
    """One world's compiled trees: a runner class for each, whose `tick` is the generated code itself."""

    def __init__(self, runtime: Runtime) -> None:
        self.kept: list[type] = []  # the classes to keep alive, even while no actor runs them
        self.is_lazy = False  # whether no op is compiled before it has proved to be hot
        self._runtime = runtime
        self._classes: WeakValueDictionary[Program, type[CompiledRunner]] = WeakValueDictionary()
        self._detail = runtime.probe.detail  # that the code was generated for
        self._compiled_in = -1  # the last tick in which a hot part was compiled

    def runner_class(self, program: Program) -> type[CompiledRunner]:
        """The class for a program. The first call compiles it and its subtrees, so that no tick has to."""
        if program not in self._classes:
            self._prepare(program, 0 if self.is_lazy else COMPILED_AT_ONCE)
        return self._classes[program]

    def recompile(self) -> None:
        """Swap the code under the running actors, for the probe. Their slots mean the same to every version."""
        if self._detail is not self._runtime.probe.detail:
            self._detail = self._runtime.probe.detail
            for cls in list(self._classes.values()):
                self._generate(cls)

    def _prepare(self, program: Program, budget: int) -> int:
        ops = program.ops
        members = {"__slots__": (), "program": program, "compiler": self, "is_whole": len(ops) <= budget, "tick": None}
        cls: Any = type("CompiledRunner", (CompiledRunner,), members)
        cls.followed = None
        self._generate(cls)
        self._classes[program] = cls  # only now, since Ctrl+C may cut the compiling short
        self.kept.append(cls)
        budget -= len(ops) * cls.is_whole
        for op in ops:
            if isinstance(op, SubtreeOp) and op.callee not in self._classes:
                budget = self._prepare(op.callee, budget)
        return budget

    def _generate(self, cls: Any) -> None:
        code = _Interpreted()
        root = cls.program.root
        detail = self._runtime.probe.detail
        if detail is not Detail.NODES and cls.is_whole:
            code.update(generate(root, traced=bool(detail)))
        elif detail is not Detail.NODES:
            code.update({part: self._warming(cls, part) for part in _parts(root)})
        cls.code = code
        cls.tick = code[root] if detail is not Detail.NODES and cls.is_whole else _tick_root

    def _warming(self, cls: Any, part: Op) -> Code:
        ticks = count()

        def tick(runner: Runner) -> Status:
            runtime = self._runtime
            if next(ticks) >= _HOT and self._compiled_in != runtime.ticks:  # one a tick, so that no frame stands out
                self._compiled_in = runtime.ticks
                cls.code.update(generate(part, traced=bool(runtime.probe.detail)))
            return interpret(part, _tick_child, runner)

        return tick


def _parts(root: Op) -> Iterator[Op]:
    """The largest branches that are small enough to compile within a frame, and large enough to be worth it."""
    sizes: dict[Op, int] = {}
    for op in reversed(list(root.walk())):
        sizes[op] = 1 + sum(sizes[child] for child in op.children)
    waiting = [root]
    while waiting:
        op = waiting.pop()
        if sizes[op] > _LARGEST_PART:
            waiting += op.children
        elif sizes[op] >= _SMALLEST_PART:
            yield op


class _Interpreted(dict[Op, Code]):
    """The code for each op. One that has none is interpreted."""

    def __missing__(self, op: Op) -> Code:
        return self.setdefault(op, partial(interpret, op, _tick_child))


def _tick_child(runner: Any, op: Op) -> Status:
    status: Status = runner.code[op](runner)
    runner.run.found = None  # only compiled code knows whether it may be passed over
    return status


def _tick_root(runner: Any) -> Status:
    runner.run.quiet = False
    return _tick_child(runner, runner.program.root)


class CompiledRunner(Runner):
    __slots__ = ()
    compiler: ClassVar[Compiler]
    code: ClassVar[dict[Op, Callable[[Runner], Status]]]
    followed: ClassVar[type[CompiledRunner] | None]  # the subclass that interprets, once an actor has needed it

    def follow_probe(self) -> None:
        cls = self.compiler.runner_class(self.program)
        if self.run.is_followed and cls.followed is None:
            members = {"__slots__": (), "tick": lambda runner: interpret_all(runner, runner.program.root)}
            cls.followed = type("CompiledRunner", (cls,), members)
        self.__class__ = cls.followed if self.run.is_followed and cls.followed and self.caller is None else cls

    def halt(self, op: Op) -> None:
        op.halt(self)

    def resume_chain(self, op: Chain) -> Status:
        """For generated code that has no way into the middle of a chain."""
        return tick_chain(op, interpret_all, self)

    def branches(self, op: ControlOp) -> Sequence[Branch]:
        if self.slots[op.branches_slot] is None:
            if isinstance(op, SubtreeOp):
                self.slots[op.branches_slot] = (self.new_call(op, op.callee),)
                self.slots[op.memory_slot] = op.inner(self)
            else:
                self.slots[op.branches_slot] = tuple([_CompiledBranch(self, child) for child in op.children])
        branches: Sequence[Branch] = self.slots[op.branches_slot]
        return branches

    def new_call(self, op: TreeCall, program: Program) -> Branch:
        inner = self.compiler.runner_class(program)(self.run, op.blackboard(self, {}), (self, op))
        return _CompiledBranch(inner, program.root)

    def rebuild(self, program: Program, slots: list[Any]) -> None:
        self.slots = slots
        self.__class__ = self.compiler.runner_class(program)
        self.follow_probe()


class _CompiledBranch(Branch):
    __slots__ = ()
    runner: CompiledRunner

    def tick(self) -> Status:
        runner = self.runner
        run = runner.run
        if run.stopping:
            raise Abort
        return interpret_all(runner, self.op) if run.is_followed else runner.code[self.op](runner)
