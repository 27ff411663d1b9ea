"""Going straight to the node that has work, without walking down to it.

Compiled code that returns RUNNING leaves a *point* in `run.found`, which says what the next tick must do:

- `ASLEEP`, if its nodes only wait;
- a task's `tick` and its context, if all that is above the task only waits;
- a function and its runner, for a *busy* node, which has work of its own in every tick, as a `while` has;
- None, if it must be ticked as usual.

Whatever waits brings `run.due` forward to its next work. Until then the run is *quiet*, and its ticks start at the
point. A busy node keeps a point for each part below it in the same way. When a point gives anything but RUNNING, the
nodes above it have work again: they are ticked as usual, and get its `Outcome` in place of a second tick.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

Point: TypeAlias = tuple[Callable[[Any], Any] | None, Any]  # what to call, and its argument
ASLEEP: Point = (None, None)

# What a point called, what that returned or raised, and whether it stopped its run.
Outcome: TypeAlias = tuple[Any, Any, BaseException | None, bool]
