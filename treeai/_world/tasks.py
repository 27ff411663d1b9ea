"""The classes that a game's own code derives from, and the context that it is given.

They add nothing to their bases but the types of `world` and `ctx`, which the layers below cannot name.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic

from treeai._core.runtime import BaseContext, BaseControl, BaseTask
from treeai._core.status import Status
from treeai._systems.tactics.definitions.commands import BaseCommand
from treeai._systems.tactics.sources.source import BaseSource
from treeai._world.game import GameT

if TYPE_CHECKING:
    from treeai._world.world import World


class Context(BaseContext, Generic[GameT]):
    """Every task is given a context, `ctx`, through which it reaches its actor, its blackboard and the world.

    Each tree that an actor runs has its own. The hint `Context[MyGame]` gives `ctx.world.game` its type.

    Attributes:
        actor: Who runs the tree. In a command, the unit.
        world: The world that it is in.
        blackboard: This tree's keys. In a command, these include `unit`, `target` and `variant`.
        event: In a state tree, the event that entered the task's state, or None.
    """

    __slots__ = ()
    world: World[GameT]


class Task(BaseTask):
    """Subclass this to write a task that takes more than one tick. Its annotated fields are its YAML parameters.

    >>> class Stroll(treeai.Task):  # in YAML, once registered: `Stroll: {speed: 2}`
    ...     speed: float = 1.0
    ...     def tick(self, ctx):
    ...         ctx.actor.position += (self.speed * ctx.dt, 0)
    ...         return treeai.Status.RUNNING

    Each entry gets a new instance. Set `remembers = True` to keep one instance for each node and actor instead.
    """

    if TYPE_CHECKING:

        def enter(self, ctx: Context) -> None: ...
        def tick(self, ctx: Context) -> Status | bool: ...
        def exit(self, ctx: Context, outcome: Status) -> None: ...
        def restore_state(self, ctx: Context, state: Any) -> None: ...


class Control(Task, BaseControl):
    """Subclass this to write a node with children. Its `tick` chooses which of `self.children` to tick.

    When the control ends, children that are still running are interrupted, first to last, before its `exit`.

    Attributes:
        children: A `Child` for each of the node's children, in order.
    """


class Command(Task, BaseCommand):
    """Subclass this to write a command in Python. `enter`, `tick` and `exit` carry out one order.

    Each order gets its own instance, and finds `unit`, `target` and `variant` in `ctx.blackboard`. The rules that plans
    ask about (`can_obey`, `valid_target` and `score`) are called on one shared instance, so keep no state in them.

    Attributes:
        target_type: Set it on the class. What the command is aimed at: "actor", "location", "any", or "none" or
            "passive". By default "actor".
        cancelable: Set it on the class. Whether another order may replace it. True by default.
    """


class Source(BaseSource):
    """Subclass this to write a source of units or targets that keeps state. Its `gather` returns them.

    Its annotated fields are its YAML parameters, and one instance lasts for a whole session.
    """

    if TYPE_CHECKING:

        def validate(self, ctx: Context) -> None: ...
        def tick(self, ctx: Context) -> None: ...
        def gather(self, ctx: Context) -> Iterable[Any] | None: ...
        def restore_state(self, ctx: Context, state: Any) -> None: ...
