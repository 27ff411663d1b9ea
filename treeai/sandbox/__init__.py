"""A small headless 2D game for scenarios to play in. It is an ordinary plugin, built on the public API alone."""

import treeai
from treeai.sandbox import _bases, _combat, _movement, _perception, _spawning, _walls
from treeai.sandbox._walls import Sandbox

__all__ = ["Sandbox", "register"]


def register(registry: treeai.Registry) -> None:
    """Add the sandbox's tasks, its expression functions and its game."""
    registry.task(_movement.MoveTo)
    registry.task(_movement.March)
    registry.task(_combat.Attack)
    registry.task(_combat.Heal)
    registry.task(_combat.TakeCover)
    registry.task(_perception.count_actors)
    registry.task(_perception.find_nearest)
    registry.task(_spawning.spawn)
    registry.task(_bases.strike_base)
    for function in (_perception.alive, _perception.ordered_at, _bases.base, _bases.winner):
        registry.function(function, pure=True)
    registry.task(_movement.Face, fallback=True)
    registry.function(_walls.line_of_sight, pure=True, fallback=True)
    registry.game(Sandbox, fallback=True)
