"""What every registry starts with. Each built-in comes in by the decorator that a user's own would."""

from __future__ import annotations

from typing import Any

from treeai._assets.systems import SYSTEMS
from treeai._behavior.nodes import built_in_tasks, composites, engine_nodes
from treeai._behavior.nodes.subtree import Subtree
from treeai._core.actors import distance
from treeai._language.expressions import functions


def register_built_ins(registry: Any) -> None:
    _register_nodes(registry)
    _register_functions(registry)
    for system in SYSTEMS:
        system.register(registry)


def _register_nodes(registry: Any) -> None:
    registry.control(engine_nodes.Sequence, name="sequence")
    registry.control(engine_nodes.Selector, name="selector")
    registry.control(engine_nodes.ReactiveSequence, name="reactive_sequence")
    registry.control(engine_nodes.ReactiveSelector, name="reactive_selector")
    registry.task(engine_nodes.Condition, name="condition", instant=True)
    registry.task(engine_nodes.Set, name="set", instant=True)
    registry.control(composites.Parallel, name="parallel")
    registry.control(composites.Race, name="race")
    registry.control(composites.RandomSelector, name="random_selector")
    registry.control(composites.RandomSequence, name="random_sequence")
    registry.control(composites.UtilitySelector, name="utility_selector")
    registry.task(built_in_tasks.succeed)
    registry.task(built_in_tasks.fail)
    registry.task(built_in_tasks.KeepRunning)
    registry.control(Subtree, name="subtree")
    registry.task(built_in_tasks.Wait, name="wait")
    registry.task(built_in_tasks.WaitFor, name="wait_for")
    registry.task(built_in_tasks.log, name="log")


def _register_functions(registry: Any) -> None:
    registry.function(functions.absolute, name="abs", pure=True)
    registry.function(functions.smallest, name="min", pure=True)
    registry.function(functions.largest, name="max", pure=True)
    registry.function(functions.length, name="len", pure=True)
    registry.function(functions.rounded, name="round", pure=True)
    for function in (functions.floor, functions.ceil, functions.sqrt, functions.clamp, functions.vector, distance):
        registry.function(function, pure=True)
    registry.function(functions.total, name="sum", pure=True)
    registry.function(functions.any_holds, name="any", pure=True)
    registry.function(functions.all_hold, name="all", pure=True)
    registry.function(functions.whole, name="int", pure=True)
    for other in (functions.exp, functions.lerp, functions.text, functions.chebyshev, functions.manhattan):
        registry.function(other, pure=True)
    registry.function(functions.pick)
    registry.function(functions.has_tag, pure=True)
    registry.function(functions.has_property, pure=True)
    registry.function(functions.actor, pure=True)
    registry.function(functions.in_state, pure=True)
    registry.function(functions.random)
