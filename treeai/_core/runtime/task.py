"""The bases of long tasks, control nodes and games. The public classes add what needs a world."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol

from treeai._core.status import Status


class Parameterized:
    """A class whose annotated fields are its YAML parameters. Fields that start with `_` are its own."""

    def __init__(self, **parameters: Any) -> None:
        vars(self).update(parameters)

    def save_state(self) -> Any:
        """Override this and `restore_state` if an attribute is not plain data. Return what stands for them all."""

    def restore_state(self, ctx: Any, state: Any) -> None:
        """Take back what `save_state` returned. The new instance has its parameters, and `enter` is not called."""


class BaseGame(Parameterized):
    """The base of `treeai.Game`, by which the registry knows one."""


class BaseTask(Parameterized):
    """The base of `treeai.Task` and of the built-in long tasks."""

    remembers: ClassVar[bool] = False

    def enter(self, ctx: Any) -> None:
        """Called once, just before the first tick."""

    def tick(self, ctx: Any) -> Status | bool:
        """Do one tick's work. By default the task runs until it is interrupted."""
        return Status.RUNNING

    def exit(self, ctx: Any, outcome: Status) -> None:
        """Called exactly once for each `enter`, however the task ends."""


class Child(Protocol):
    """A `Control` ticks and interrupts each of its children through one of these handles."""

    @property
    def running(self) -> bool:
        """Whether the child has been entered and has not finished."""

    @property
    def uninterruptible(self) -> bool:
        """Whether an uninterruptible node is running in the child, which should then go on being ticked."""

    def tick(self) -> Status:
        """Tick the child, entering it first unless it is running."""

    def interrupt(self) -> None:
        """Interrupt the child, if it is running and not uninterruptible."""

    def score(self) -> float:
        """Work out the `score` that the YAML gives the child. It is 0 if there is none."""

    def weight(self) -> float:
        """Work out the `weight` that the YAML gives the child. It is 1 if there is none."""


class BaseControl(BaseTask):
    """The base of `treeai.Control` and of the built-in control nodes."""

    children: Sequence[Child]
