"""The py_trees engine: a tree as real py_trees composites, decorators and behaviours.

Sequences and selectors are py_trees' own. The adapters keep out what a game cannot have: they never touch its
global blackboard, clock or generator, and they pass on one `terminate` for each `initialise`, old before new.
"""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping, Sequence
from typing import Any

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy
from py_trees.common import Status as TheirStatus

from treeai._behavior.engines.interpreter import abort_if_stopping, report_end, report_start, tick_leaf
from treeai._behavior.hosting.task import BehaviourTask
from treeai._behavior.running import ops
from treeai._behavior.running.control_ops import ComputedSubtreeOp, ControlOp, SubtreeOp, TreeCall
from treeai._behavior.running.program import Program
from treeai._behavior.running.run import Run
from treeai._behavior.running.runner import Branch, Runner
from treeai._behavior.running.task_ops import Instant, TaskOp
from treeai._core.status import FAILURE, INTERRUPTED, RUNNING, SUCCESS, Status

_THEIRS = {SUCCESS: TheirStatus.SUCCESS, FAILURE: TheirStatus.FAILURE, RUNNING: TheirStatus.RUNNING}
_OURS = {theirs: ours for ours, theirs in _THEIRS.items()}


class PyTreesRunner(Runner):
    """A tree as py_trees objects. Given an `earlier` runner of the same program, it goes on where that one is."""

    def __init__(
        self,
        program: Program,
        run: Run,
        blackboard: MutableMapping[str, Any],
        caller: tuple[Runner, TreeCall] | None = None,
        earlier: Runner | None = None,
    ) -> None:
        self.program = program
        super().__init__(run, blackboard, caller)
        if earlier:
            self.take_place_of(earlier)
        self.behaviours: dict[ops.Op, Any] = {}
        self.root: Behaviour = self._build(program.root)
        if earlier:
            self.slots_changed()

    def tick(self) -> Status:
        self.root.tick_once()
        return self.status

    @property
    def status(self) -> Status:
        return _OURS[self.root.status]

    def halt(self, op: ops.Op) -> None:
        self.behaviours[op].stop(TheirStatus.INVALID)

    def branches(self, op: ControlOp) -> Sequence[Branch]:
        branches: Sequence[_Branch] = self.slots[op.branches_slot]
        if isinstance(op, ComputedSubtreeOp) and branches:
            control = self.behaviours[op]
            control.children = [branches[0].runner.root]
            control.children[0].parent = control
        return branches

    def new_call(self, op: TreeCall, program: Program) -> Branch:
        inner = PyTreesRunner(program, self.run, op.blackboard(self, {}), (self, op))
        return _Branch(inner, program.root, self.behaviours[op])

    def rebuild(self, program: Program, slots: list[Any]) -> None:
        self.program = program
        self.slots = slots
        self.behaviours = {}
        self.root = self._build(program.root)
        self.slots_changed()

    def slots_changed(self) -> None:
        for op, behaviour in self.behaviours.items():
            state = self.slots[op.slot]
            behaviour.status = TheirStatus.INVALID if state is None else TheirStatus.RUNNING
            if isinstance(op, ops.Chain):
                behaviour.current_child = None if state in (None, len(op.children)) else behaviour.children[state]
            elif isinstance(op, ControlOp) and state is not None:
                state.children = self.branches(op)

    def _build(self, op: ops.Op) -> Behaviour:
        children = [self._build(child) for child in op.children]
        name = _name(op)
        behaviour: _Adapter
        match op:
            case ops.Chain():
                chain = _Sequence if op.goes_on is SUCCESS else _Selector
                behaviour = chain(name, memory=not op.reactive, children=children)
            case ops.Guard():
                behaviour = _Guard(name, children[0])
            case ops.Rewrite():
                behaviour = _Rewrite(name, children[0])
            case ComputedSubtreeOp():
                behaviour = self._computed_call(op, name)
            case ControlOp():
                behaviour = self._control(op, name, children)
            case TaskOp() if issubclass(op.extension.code, BehaviourTask):
                behaviour = _Hosted(name)
            case _:
                behaviour = _Leaf(name)
        behaviour.op = op
        behaviour.runner = self
        self.behaviours[op] = behaviour
        return behaviour

    def _computed_call(self, op: ComputedSubtreeOp, name: str) -> Any:
        """Build the node for a computed subtree. Its child is the tree that it called last."""
        control = _Composite(name, [])
        control.visited = []
        made = self.slots[op.memory_slot] or {}
        current = op.inner(self)
        for tree, old in made.items():
            inner = PyTreesRunner(old.runner.program, self.run, {}, (self, op), old.runner)
            made[tree] = _Branch(inner, old.op, control)
            if old.runner is current:
                self.slots[op.branches_slot] = (made[tree],)
        return control

    def _control(self, op: ControlOp, name: str, children: list[Behaviour]) -> Any:
        runner = self
        child_ops = op.children
        if isinstance(op, SubtreeOp):
            runner = PyTreesRunner(op.callee, self.run, op.blackboard(self, {}), (self, op), op.inner(self))
            children = [runner.root]
            child_ops = [op.callee.root]
        control: _Control
        if op.traits.side_by_side:
            control = _Parallel(name, ParallelPolicy.SuccessOnAll(), children)
        elif len(children) == 1:
            control = _Decorator(name, children[0])
        else:
            control = _Composite(name, children)
        control.visited = []
        branches = self.slots[op.branches_slot]
        if branches and isinstance(branches[0], _Branch):  # which a game's control may hold on to
            for branch in branches:
                branch.runner = runner
                branch.control = control
        else:
            self.slots[op.branches_slot] = tuple(_Branch(runner, child, control) for child in child_ops)
        return control


def _name(op: ops.Op) -> str:
    node = op.node
    if op.innermost:
        return str(node.modifiers.get("name", node.label))
    if isinstance(op, ControlOp):
        keys = op.extension.name.split(", ")
    else:
        keys = ["result" if not isinstance(op, ops.Guard) else "while" if op.always else "if"]
    return ", ".join(key if key == "services" else f"{key}: {node.written.value[key].inline()}" for key in keys)


class _Adapter(Behaviour):
    op: Any
    runner: PyTreesRunner
    is_ticking = False

    def tick(self) -> Iterator[Behaviour]:
        op = self.op
        runner = self.runner
        if op.yields and runner.run.has_acted:
            self.status = TheirStatus.RUNNING
            yield self
            return
        if op.yields and runner.slots[op.slot] is None and self.status is TheirStatus.RUNNING:
            self.status = TheirStatus.INVALID  # it only waited for its turn
        trace = runner.run.trace
        if trace is not None and op.innermost and not op.outermost:
            trace.append(op.node.visits["started"])
        is_watched = trace is not None and report_start(op, runner)
        self.is_ticking = True
        try:
            for behaviour in self.work():
                if behaviour is self:
                    self.ticked()
                    break
                yield behaviour
        except BaseException:
            if is_watched:
                report_end(op, runner, INTERRUPTED)
            raise
        finally:
            self.is_ticking = False
        if op.ends_turn and self.status is not TheirStatus.FAILURE:
            op.acted(runner)
        if is_watched:
            report_end(op, runner, _OURS[self.status])
        if trace is not None and op.outermost:
            trace.append(op.node.visits[_OURS[self.status].value])
        if isinstance(op, Instant):
            abort_if_stopping(runner)
        yield self  # last, because its parent may never ask for more

    def work(self) -> Iterator[Behaviour]:
        return super().tick()

    def ticked(self) -> None:
        pass


class _Chain(_Adapter, composites.Composite):
    def work(self) -> Iterator[Behaviour]:
        self.memory = not self.op.reactive or self.op.child_holds(self.runner)
        if self.runner.slots[self.op.slot] != len(self.children):
            return super().work()
        self.stop(_THEIRS[self.op.goes_on])  # an edit has removed all that it had left to do
        return iter([self])

    def ticked(self) -> None:
        if self.status is TheirStatus.RUNNING and self.current_child:
            self.runner.slots[self.op.slot] = self.children.index(self.current_child)
        else:
            abort_if_stopping(self.runner)

    def terminate(self, new_status: TheirStatus) -> None:
        was_running = self.runner.slots[self.op.slot] is not None
        self.runner.slots[self.op.slot] = None
        if was_running and not self.is_ticking:
            self.runner.exited(self.op.node, INTERRUPTED)


class _Sequence(_Chain, composites.Sequence):
    pass


class _Selector(_Chain, composites.Selector):
    pass


class _Rewrite(_Adapter, decorators.Decorator):
    def update(self) -> TheirStatus:
        return _THEIRS[self.op.rewrite(_OURS[self.decorated.status])]


class _Guard(_Adapter, decorators.Decorator):
    def work(self) -> Iterator[Behaviour]:
        if self.op.admits(self.runner):
            yield from decorators.Decorator.tick(self)
        else:
            self.stop(TheirStatus.FAILURE)
            abort_if_stopping(self.runner)
            yield self

    def update(self) -> TheirStatus:
        return self.decorated.status


class _Leaf(_Adapter):
    def update(self) -> TheirStatus:
        return _THEIRS[tick_leaf(self.op, self.runner)]

    def terminate(self, new_status: TheirStatus) -> None:
        self.op.halt(self.runner)


class _Hosted(_Leaf):
    """A leaf whose task hosts a py_trees behaviour, and which shows that one's message."""

    @property
    def feedback_message(self) -> str:
        task: BehaviourTask | None = self.op.kept(self.runner)
        return task.feedback if task else ""

    @feedback_message.setter
    def feedback_message(self, message: str) -> None:
        """py_trees' constructor sets it."""


class _Control(_Adapter):
    """The control node decides which children tick; py_trees' visitors then see them in that order."""

    visited: list[Behaviour]

    def work(self) -> Iterator[Behaviour]:
        if self.status is not TheirStatus.RUNNING:
            self.stop(TheirStatus.INVALID)
        self.visited = []
        self.status = _THEIRS[self.op.tick(self.runner)]
        yield from self.visited
        yield self

    def update(self) -> TheirStatus:
        return self.status

    def stop(self, new_status: TheirStatus = TheirStatus.INVALID) -> None:
        self.op.halt(self.runner)
        for child in self.children:
            if child.status is not TheirStatus.INVALID:
                child.stop(TheirStatus.INVALID)
        self.status = new_status

    def tip(self) -> Behaviour | None:
        tips = (child.tip() for child in reversed(self.children) if child.status is self.status)
        return next(tips, None) or Behaviour.tip(self)


class _Decorator(_Control, decorators.Decorator):
    pass


class _Composite(_Control, composites.Composite):
    pass


class _Parallel(_Control, composites.Parallel):
    pass


class _Branch(Branch):
    __slots__ = ("control",)
    runner: PyTreesRunner

    def __init__(self, runner: PyTreesRunner, op: ops.Op, control: _Control) -> None:
        super().__init__(runner, op)
        self.control = control

    def tick(self) -> Status:
        abort_if_stopping(self.runner)
        behaviour = self.runner.behaviours[self.op]
        self.control.visited.extend(behaviour.tick())
        return _OURS[behaviour.status]
