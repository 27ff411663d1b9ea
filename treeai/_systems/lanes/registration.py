"""What the lanes add to treeai."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from treeai._core.runtime import Runtime
from treeai._systems.lanes import spawning
from treeai._systems.lanes.definitions import Lane, LaneSettings
from treeai._systems.lanes.system import LaneSystem
from treeai._systems.registration import Registration


def _register(registry: Any) -> None:
    registry.task(spawning.choose_spawn_location)
    registry.function(spawning.lane, pure=True)
    registry.spawn_strategy(spawning.random)
    registry.spawn_strategy(spawning.unit_count)
    registry.spawn_strategy(spawning.power_balance)


def _start(runtime: Runtime, options: Mapping[str, Any]) -> list[LaneSystem]:
    return [LaneSystem(runtime, options["lanes"])]


SYSTEM = Registration(
    register=_register, start=_start, options=["lanes"], settings={"lanes": LaneSettings}, values=[Lane]
)
