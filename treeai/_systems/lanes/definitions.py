"""How a field is cut into lanes, and what a lane holds."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from treeai._core.actors import Actor, Ground
from treeai._core.diagnostics import Location, asset_error
from treeai._language.schema.scalars import Duration, Number
from treeai._language.schema.traits import Traits


@Traits(noun="lanes")
@dataclass(frozen=True, kw_only=True)
class LaneSettings:
    """How the field is cut into lanes.

    Attributes:
        count: How many lanes.
        report_interval: How often each unit reports its lane and its power.
        axis: The axis of the ground that the lanes cut. By default y, or z where y is up.
    """

    count: Annotated[int, Number(1, 10_000, whole=True)] = 8
    report_interval: Duration = 3.0
    axis: Literal["x", "y", "z"] | None = None

    def check_on(self, ground: Ground, where: Callable[[str], Location]) -> None:
        """Raises `AssetError` unless the axis lies on the ground. `where` gives the place of a key."""
        if self.axis == ground.up:
            message = f"lanes cannot cut {ground.up}, which is up. Give {' or '.join(ground.axes)}"
            raise asset_error(message, where("axis"))


@dataclass(frozen=True)
class Lane:
    """A lane is one strip of the field, from `low` to `high`. Its figures are those that its units last reported.

    Attributes:
        index: Its number, from 0.
        low: Its lower edge, on the axis that the lanes cut.
        high: Its upper edge.
        left_count: How many units of the left side are in it.
        right_count: How many of the right side.
        left_power: The total `power` of the left side's units in it.
        right_power: That of the right side's.
    """

    index: int
    low: float
    high: float
    left_count: int
    right_count: int
    left_power: float
    right_power: float

    _visible = (
        "index",
        "low",
        "high",
        "left_count",
        "right_count",
        "left_power",
        "right_power",
        "count_balance",
        "power_balance",
    )

    @property
    def count_balance(self) -> float:
        """The right side's share of the units; 0.5 if there are none."""
        return share_of(self.right_count, self.left_count)

    @property
    def power_balance(self) -> float:
        """The right side's share of the power; 0.5 if there is none."""
        return share_of(self.right_power, self.left_power)


def share_of(ours: float, theirs: float) -> float:
    return ours / (ours + theirs) if ours + theirs else 0.5


def power_of(actor: Actor) -> float | None:
    """Raises `ValueError` unless it is missing or a number of at least 0."""
    power = getattr(actor, "power", None)
    if power is not None and not (isinstance(power, numbers.Real) and 0 <= float(power) < math.inf):
        raise ValueError(f"power must be a number and cannot be negative, but that of '{actor}' is {power!r}")
    return None if power is None else float(power)
