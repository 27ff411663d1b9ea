"""The task with which a brain says when its actor's orders run."""

from __future__ import annotations

from treeai._behavior.nodes.built_in_tasks import inline_keep_running
from treeai._behavior.nodes.traits import NodeTraits
from treeai._behavior.running.runner import runner_of
from treeai._core.diagnostics import Error
from treeai._core.runtime import BaseContext, BaseTask, Data, Decoder, Encoder, runtime_of
from treeai._core.status import Status
from treeai._language.schema.instances import Linked
from treeai._systems.tactics.orders.system import Orders

_MISPLACED = "it must be in a brain, or in a subtree that the brain names without an expression"


@NodeTraits(results=[], saved={}, gates_orders=True, inline=inline_keep_running)
class ObeyOrders(BaseTask, Linked):
    """Runs until it is interrupted. An actor whose brain has this carries its orders out only while it runs."""

    _obeys = False

    def enter(self, ctx: BaseContext) -> None:
        program = runner_of(ctx).run.runner.program
        if program.root.node.place == "command" or not program.gates_orders:
            raise Error(_MISPLACED)
        self._obeys = True
        runtime_of(ctx).get(Orders).obedience.start(ctx.actor)

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        if self._obeys:
            runtime_of(ctx).get(Orders).stop_obeying(ctx.actor)

    def save_links(self, encode: Encoder, owner: str) -> Data:
        return {}

    def restore_links(self, data: Data, decode: Decoder, ctx: BaseContext) -> None:
        self.enter(ctx)
