"""Wrappers that run generators and py_trees behaviours as tasks."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import Any, ClassVar

from treeai._behavior.nodes.definitions import Node
from treeai._core.runtime import BaseContext, BaseTask
from treeai._core.status import INTERRUPTED, RUNNING, SUCCESS, Status


class WrappedTask(BaseTask):
    """Runs a generator or a behaviour as a task. Its parameters are kept apart from the wrapper's attributes."""

    code: ClassVar[Callable[..., Any]]
    parameters: dict[str, Any]
    node: Node

    def rewind(self, ctx: BaseContext) -> bool:
        """Interrupt the code, so that its next tick starts it over. False if it had not begun."""
        raise NotImplementedError

    def drop_unsavable(self) -> str | None:
        """Forget all that the code remembers, if some of that cannot be saved. Returns the name of such a part."""
        return None

    def save_state(self) -> Any:
        return None


class SetupKeywords(dict[str, Any]):
    """What a world gives to the `setup` of each py_trees behaviour that it hosts."""


class GeneratorTask(WrappedTask):
    """A generator as a task: `yield` is running, `return` finishes, and `finally` is the exit."""

    _steps: Generator[Any, None, Any] | None = None
    _has_begun = False

    def enter(self, ctx: BaseContext) -> None:
        self._steps = type(self).code(ctx, **self.parameters)
        self._has_begun = False

    def tick(self, ctx: BaseContext) -> Any:
        assert self._steps is not None
        self._has_begun = True
        try:
            status = next(self._steps)
        except StopIteration as end:
            if end.value is RUNNING:
                raise TypeError("a generator that returns has finished, so it cannot return RUNNING") from None
            return SUCCESS if end.value is None else end.value
        return RUNNING if status is None else status

    def exit(self, ctx: BaseContext, outcome: Status) -> None:
        if self._steps is not None:
            self._steps.close()

    def rewind(self, ctx: BaseContext) -> bool:
        has_begun = self._has_begun
        self.exit(ctx, INTERRUPTED)
        self.enter(ctx)
        return has_begun
