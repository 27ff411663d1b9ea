"""An actor's brain: the tree that it runs."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import TYPE_CHECKING, Any

from treeai._behavior.nodes.definitions import Tree
from treeai._behavior.running.run import Run, Ticker
from treeai._core.actors import Brain
from treeai._core.diagnostics import Error
from treeai._core.runtime import EPSILON
from treeai._core.status import Status

if TYPE_CHECKING:
    from py_trees.trees import BehaviourTree

    from treeai._systems.brains.py_trees_view import LiveTree


class Throttle:
    """Ticks a brain only as often as its interval says.

    Attributes:
        offset: How long after its first tick it first thinks.
        due: When it next thinks, once it has been ticked.
        last: When it last thought.
    """

    __slots__ = ("due", "inner", "interval", "last", "offset", "run")
    run: Run
    inner: Ticker

    def __init__(self, interval: float, offset: float, due: float | None, last: float) -> None:
        self.interval = interval
        self.offset = offset
        self.due = due
        self.last = last

    def successor(self, now: float) -> Throttle:
        """That of the actor's next brain, which thinks at once and then keeps the actor's place in the stagger."""
        due = None if self.due is None else now - (now - self.due) % self.interval
        return Throttle(self.interval, self.offset, due, now)

    def wrap(self, run: Run) -> None:
        self.run = run
        self.inner = run.ticker
        run.ticker = self

    def postpone(self, seconds: float) -> None:
        self.last += seconds
        if self.due is not None:
            self.due += seconds

    def tick(self) -> Status | None:
        runtime = self.run.runtime
        now = runtime.time
        frame = runtime.dt
        if self.due is None:
            self.due = now + self.offset
        try:
            if now < self.due - EPSILON:
                self.run.turn = -1
                return self.run.status
            self.due += self.interval * ((now - self.due + EPSILON) // self.interval + 1)
            runtime.dt = now - self.last
            self.last = now
            return self.inner.tick()
        finally:
            runtime.dt = frame
            self.run.found = None
            self.run.wake = self.due - EPSILON  # whatever its nodes wait for, since each thought moves `last` on


class RunningBrain(Brain):
    """A brain and its run."""

    __slots__ = ("_handed_out", "_py_tree", "run", "throttle", "tree")

    def __init__(self, tree: Tree, run: Run, throttle: Throttle | None, handed_out: dict[RunningBrain, None]) -> None:
        self.throttle = throttle
        self._handed_out = handed_out
        self.start(tree, run)

    def start(self, tree: Tree, run: Run) -> None:
        """Be a new run of a tree from now on."""
        self.tree = tree
        self.run = run
        self._py_tree: LiveTree | None = None
        if self.throttle is not None:
            self.throttle.wrap(run)
        if tree.hears_events:
            run.runner.open_inbox().permanent = True

    def change_throttle(self, new: Throttle | None) -> None:
        """Think at another interval, or in every tick. The old throttle may be in the middle of its `tick`."""
        run = self.run
        if (old := self.throttle) is not None:
            run.ticker = old.inner
            old.due = run.runtime.time  # so that it does not put the run to sleep as it ends
        if new is not None:
            new.last = old.last if old else new.last
            new.due = run.runtime.time + new.offset
            new.wrap(run)
        self.throttle = new
        run.wake_up()

    def follow_edit(self, tree: Tree) -> None:
        """Take note that the brain's run has been carried over to an edited tree."""
        runner = self.run.runner
        self.tree = tree
        if tree.hears_events:
            runner.open_inbox().permanent = True
        elif runner.inbox:
            runner.close_inbox()
        if self._py_tree is not None:
            self._py_tree.follow_root()

    def let_go(self) -> None:
        """Drop all that a removed actor's tree remembers but its keys, since any of it may name other actors."""
        run = self.run
        runner = run.runner
        self._handed_out.pop(self, None)
        runner.ctx.event = runner.inbox = None
        runner.rebuild(runner.program, [None] * runner.program.size)
        run.notes = []
        run.last_notes = []

    @property
    def _gates_orders(self) -> bool:
        return self.run.runner.program.gates_orders

    @property
    def name(self) -> str:
        return self.tree.name

    @property
    def blackboard(self) -> MutableMapping[str, Any]:
        self._handed_out[self] = None
        return self.run.runner.ctx.blackboard

    @property
    def status(self) -> Status | None:
        return self.run.status

    @property
    def state(self) -> str | None:
        for inbox in self.run.runtime.inboxes.get(self.run.actor, ()):
            if inbox.run is self.run and inbox.machine:
                return inbox.machine.path
        return None

    def restart(self) -> None:
        with self.run.runtime.deferred_errors():
            self.run.interrupt()

    def as_py_trees(self) -> BehaviourTree:
        if self._py_tree is None:
            if self.run.ticking:
                raise Error("a brain cannot change engines during its own tick")
            from treeai._systems.brains.py_trees_view import LiveTree

            self._py_tree = tree = LiveTree(self.run)
            if self.throttle is None:
                self.run.ticker = tree.ticker
            else:
                self.throttle.inner = tree.ticker
            self.run.wake_up()
        return self._py_tree
