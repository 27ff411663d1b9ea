"""The base classes of long tasks and control nodes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol

from treeai._core.context import Context
from treeai._core.status import Status


class Parameterized:
    """A class whose annotated fields are its YAML parameters. Fields that start with `_` are its own."""

    def __init__(self, **parameters: Any) -> None:
        vars(self).update(parameters)

    def save_state(self) -> Any:
        """Override this and `restore_state` if an attribute is not plain data. Return what stands for them all."""

    def restore_state(self, ctx: Context, state: Any) -> None:
        """Given what `save_state` returned, on a new instance that has its parameters. `enter` is not called again."""


class Task(Parameterized):
    """A long task: it enters, ticks and exits. Each entry gets a new instance, so nothing is left over.

    Set `remembers = True` to keep one instance for each node and actor instead.
    """

    remembers: ClassVar[bool] = False

    def enter(self, ctx: Context) -> None:
        """Called once, just before the first tick."""

    def tick(self, ctx: Context) -> Status | bool:
        """Do one tick's work. By default the task runs until it is interrupted."""
        return Status.RUNNING

    def exit(self, ctx: Context, outcome: Status) -> None:
        """Called exactly once for each `enter`, however the task ends."""


class Child(Protocol):
    """A control node's handle on one of its children."""

    @property
    def running(self) -> bool:
        """Whether it has been entered and has not finished."""

    def tick(self) -> Status:
        """Tick it, entering it first unless it is running."""

    def interrupt(self) -> None:
        """Interrupt it, if it is running."""

    def score(self) -> float:
        """Its `score` now; 0 if it has none."""

    def weight(self) -> float:
        """Its `weight` now; 1 if it has none."""


class Control(Task):
    """A node with children. Those that still run when it ends are interrupted, first to last, before its `exit`."""

    children: Sequence[Child]
    _interrupts_own_children: ClassVar[bool] = False
