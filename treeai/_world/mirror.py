"""A py_trees tree that treeai does not run, as a world that the tools can watch."""

from __future__ import annotations

import sys
import threading
import traceback
from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.trees import BehaviourTree
from py_trees.visitors import VisitorBase

from treeai._assets.assets import Sources
from treeai._assets.loading.loader import load_sources
from treeai._assets.registry import Registry
from treeai._behavior.hosting.rows import WATCHED, WATCHED_ACTOR
from treeai._behavior.hosting.tracing import Tracer
from treeai._behavior.running.trace import Ticked
from treeai._core.diagnostics import Diagnostic, describe
from treeai._core.diagnostics.errors import python_line
from treeai._core.runtime import Diagnosed, logger
from treeai._world.world import World, systems_of

_TICKED = Ticked({}, {})
_ADVICE = "Write tree = py_trees.trees.BehaviourTree(root), give treeai that, and call tree.tick() for root.tick_once()"


class Mirror(Tracer, VisitorBase):
    """A visitor of the tree, from `attach` until `close`. Its `world` has one actor, and counts its time in ticks.

    Another thread than the one that ticks may use the world while it holds `lock`, unless `is_in_tick`.

    Args:
        before_tick: Called as each tick starts, before the tree's own handlers.
    """

    def __init__(self, tree: object, before_tick: Callable[[], None] = lambda: None) -> None:
        if isinstance(tree, Behaviour):
            raise TypeError(f"py_trees tells nobody of the ticks of a bare behaviour, such as '{tree.name}'. {_ADVICE}")
        if not isinstance(tree, BehaviourTree):
            raise TypeError(f"expected a treeai.World or a py_trees.trees.BehaviourTree, not {tree!r}")
        self._tree = tree
        self._before_tick = before_tick
        self.world: World = World(load_sources(Sources((), Registry())), on_error="fail")
        self._runtime = systems_of(self.world).runtime
        self._runtime.advance(tree.count)
        Tracer.__init__(self, tree.root, WATCHED, self.world.spawn(WATCHED_ACTOR), self._runtime.probe)
        VisitorBase.__init__(self, full=False)
        self.world.game = self
        self.lock = threading.RLock()
        self._is_closed = False
        self._ticker: int | None = None  # the thread whose tick has begun and not ended
        self._first_status: object = tree.root.status  # until the first tick
        self._first_count = tree.count

    def attach(self) -> None:
        tree = self._tree
        # New lists, here and in `close`, since the tree may be going through the old ones.
        tree.visitors = [*tree.visitors, self]
        tree.pre_tick_handlers = [self._start, *tree.pre_tick_handlers]

    def _start(self, tree: BehaviourTree) -> None:
        if self._ticker is not None:
            with self.lock:
                if self._ticker is not None:
                    self.end_broken_tick(None)
        self._before_tick()

    def initialise(self) -> None:
        with self.lock:
            if not self._is_closed:
                self._ticker = threading.get_ident()
                self._first_status = None
                self._runtime.time += 1
                self._runtime.ticks += 1
                self.begin(self._tree.root, WATCHED, WATCHED)

    def finalise(self) -> None:
        with self.lock:
            if self._ticker is not None:
                self._ticker = None
                self.end()
                # Not `emit`, which takes as long as ticking a node. No task is here to be spared a listener's error.
                for listener, _, _ in self._probe.listeners:
                    listener(_TICKED)

    def _announce(self, behaviour: Behaviour, entered: set[int]) -> None:
        with self.lock:
            if self._ticker is not None:
                super()._announce(behaviour, entered)

    @property
    def is_in_tick(self) -> bool:
        """Whether a tick is under way. One that has begun and not ended may also have raised."""
        top = sys._current_frames().get(self._ticker) if self._ticker else None
        frames = traceback.walk_stack(top) if top else ()
        return any(frame.f_code is BehaviourTree.tick.__code__ for frame, _ in frames)

    def end_broken_tick(self, error: BaseException | None) -> None:
        """py_trees tells a visitor nothing of an exception, so `error` is None if the program has handled that."""
        if isinstance(error, Exception | None):  # Ctrl+C is no fault
            row = self.blame(error) if error else None
            message = (
                describe(error) if error else "this tick did not finish, as when an exception is caught outside it"
            )
            node, call = (row.id, WATCHED) if row else (None, None)
            self._probe.emit(Diagnosed(Diagnostic("error", message), self._actor, node, call, python_line(error)))
        self.finalise()

    def check_ticked(self) -> None:
        """Warn, once, if the root has run although the tree has never ticked."""
        if self._tree.count == self._first_count and self._first_status not in (None, self._tree.root.status):
            self._first_status = None
            logger.warning("the root has been ticked without its tree, so treeai sees nothing. Call tree.tick()")

    def close(self) -> None:
        tree = self._tree
        tree.visitors = [visitor for visitor in tree.visitors if visitor is not self]
        tree.pre_tick_handlers = [handler for handler in tree.pre_tick_handlers if handler != self._start]
        with self.lock:
            self._is_closed = True
            if self.is_in_tick:  # which goes on unseen
                self._ticker = None
            elif self._ticker is not None:
                self.end_broken_tick(sys.exception())
        self.check_ticked()
