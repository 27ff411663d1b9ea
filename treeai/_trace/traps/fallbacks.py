"""A state tree that starts over because a task with `repeat: forever` failed, and no transition answered."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from treeai._behavior.nodes.checks import nodes_run_by
from treeai._behavior.nodes.definitions import Node
from treeai._behavior.running.trace import ForeverFailed
from treeai._core.actors import Actor
from treeai._core.diagnostics import Code
from treeai._core.runtime import Removed
from treeai._systems.states.trace import StateChanged
from treeai._trace.traps.detector import Clock, Detector
from treeai._world.inspection import Inspection


class Fallbacks(Detector):
    """Warns if the tree then goes elsewhere. A state that is only selected again does go on for ever."""

    def __init__(self, inspection: Inspection, clock: Clock) -> None:
        super().__init__(inspection, clock)
        self._failures: dict[Actor, dict[Node, float]] = {}

    def handlers(self) -> Mapping[type, Callable[[Any], None]]:
        return {ForeverFailed: self._note_failure, StateChanged: self._note_change, Removed: self._forget}

    def _forget(self, event: Removed) -> None:
        self._failures.pop(event.actor, None)

    def _note_failure(self, event: ForeverFailed) -> None:
        self._failures.setdefault(event.actor, {})[event.node] = self.clock.now(event.actor)

    def _note_change(self, change: StateChanged) -> None:
        failures = self._failures.get(change.actor)
        old = change.old_leaf
        if not failures or old is None or change.transition or "ended in failure" not in change.cause:
            return
        is_subtree = change.call != change.tree.root.id
        if change.new_leaf is old or (change.new_leaf is None and (is_subtree or old.parent is None)):
            return  # a subtree's failure is for its caller to answer
        tasks = [change.tree.chart.nodes[index] for state in old.from_root for index in state.foreground]
        for node, time in failures.items():
            if self.clock.is_recent(time, change.actor) and node in nodes_run_by(tasks) and self.is_new(node):
                result = f"fell back to '{change.after}'" if change.new_leaf else "ended"
                message = (
                    f"'{change.tree.name}' {result}, because {node.name} failed in '{change.before}' and no "
                    "transition answered. 'repeat: forever' ends at a failure: add 'attempts: forever' beside it, "
                    "or give the state a transition with 'outcome: failure'"
                )
                self.warn(Code.FOREVER_ENDED, message, change.actor, node.written.where("repeat"))
