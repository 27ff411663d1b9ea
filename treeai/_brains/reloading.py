"""Switching brains to edited assets."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from treeai._behavior.nodes import Tree
from treeai._behavior.patching import carry_over, stop_lost
from treeai._brains.brain import RunningBrain
from treeai._core.errors import asset_error, describe
from treeai._core.patch import Patch
from treeai._core.system import Reload

if TYPE_CHECKING:
    from treeai._brains.system import Brains


class BrainsReload(Reload):
    """Each brain goes on in its tree's successor. One whose tree is gone is taken away."""

    def __init__(self, brains: Brains, patch: Patch) -> None:
        self._brains = brains
        self._patch = patch
        self._trees: dict[RunningBrain, Tree | None] = {
            brain: patch.needed(brain.tree, actor) for actor, brain in brains.of.items()
        }
        for brain, tree in self._trees.items():
            if tree is not None:
                brains.engine.compile(brains.engine.program_of(tree))
                if patch.can_refuse and patch.is_stale(brain.tree):
                    self._try_defaults(brain, tree)

    def _try_defaults(self, brain: RunningBrain, tree: Tree) -> None:
        """Refuse an edit that adds a key whose default fails."""
        actor = brain.run.actor
        kept = set(self._patch.new_keys(brain.tree).values())
        if kept.issuperset(tree.blackboard.given):
            return
        random = self._brains.runtime.random
        state = random.getstate()
        try:
            self._brains.defaults(actor, tree, without=kept)
        except Exception as error:
            message = f"a default failed for '{actor}': {describe(error)}"
            raise asset_error(message, tree.written.where("blackboard")) from error
        random.setstate(state)

    def stop(self) -> None:
        for brain, tree in self._trees.items():
            if brain.run.closed:  # by another's exit
                continue
            if tree is None:
                self._brains.replace(brain.run.actor, None)
            else:
                stop_lost(brain.run, self._brains.engine.program_of(tree), self._patch)

    def apply(self) -> None:
        for brain, tree in self._trees.items():
            if tree is not None and not brain.run.closed:
                if self._patch.restarts and self._patch.is_stale(brain.tree):
                    self._patch.later(partial(self._restart, brain))
                carry_over(brain.run, self._brains.engine.program_of(tree), self._patch)
                brain.follow_edit(tree)

    def _restart(self, brain: RunningBrain) -> None:
        actor = brain.run.actor
        brain.run.close()
        if self._brains.of.get(actor) is brain:  # an exit may remove the actor, or give it another brain
            self._brains.restart(actor)
            self._patch.restarted.append(actor)
