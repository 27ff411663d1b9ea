"""A brain as a `py_trees.trees.BehaviourTree`."""

from __future__ import annotations

from typing import Any

from py_trees.trees import BehaviourTree

from treeai._behavior.engines.on_py_trees import PyTreesRunner
from treeai._behavior.running.run import Run
from treeai._behavior.running.ticking import tick_run
from treeai._core.status import Status


class LiveTree(BehaviourTree):
    def __init__(self, run: Run) -> None:
        runner = run.runner
        if not isinstance(runner, PyTreesRunner):
            runner = run.runner = PyTreesRunner(runner.program, run, runner.ctx.blackboard, earlier=runner)
        super().__init__(runner.root)
        self.ticker = _Ticker(self, runner)
        self._run = run

    def follow_root(self) -> None:
        self.root = self.ticker.runner.root

    def tick(self, pre_tick_handler: Any = None, post_tick_handler: Any = None) -> None:
        """Tick this brain alone, without advancing the world's clock."""
        self.ticker.handlers = (pre_tick_handler, post_tick_handler)
        run = self._run
        usual = run.ticker
        run.ticker = self.ticker
        run.wake_up()
        try:
            with run.runtime.deferred_errors():
                if not run.closed:
                    tick_run(run)
        finally:
            self.ticker.handlers = (None, None)
            run.ticker = usual


class _Ticker:
    def __init__(self, tree: BehaviourTree, runner: PyTreesRunner) -> None:
        self.tree = tree
        self.runner = runner
        self.handlers: tuple[Any, Any] = (None, None)

    def tick(self) -> Status:
        BehaviourTree.tick(self.tree, *self.handlers)
        return self.runner.status
