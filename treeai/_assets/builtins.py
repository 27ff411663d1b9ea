"""What every registry starts with. Each built-in comes in by the decorator that a user's own would."""

from __future__ import annotations

from typing import Any

from treeai._assets.systems import SYSTEMS
from treeai._behavior.nodes import composites, leaves, primitives
from treeai._behavior.nodes.subtree import Subtree
from treeai._core.actors import distance
from treeai._language.expressions import functions


def register_built_ins(registry: Any) -> None:
    _register_nodes(registry)
    _register_functions(registry)
    for system in SYSTEMS:
        system.register(registry)


def _register_nodes(registry: Any) -> None:
    registry.control(primitives.Sequence, name="sequence")
    registry.control(primitives.Selector, name="selector")
    registry.control(primitives.ReactiveSequence, name="reactive_sequence")
    registry.control(primitives.ReactiveSelector, name="reactive_selector")
    registry.task(primitives.Condition, name="condition", instant=True)
    registry.task(primitives.Set, name="set", instant=True)
    registry.control(composites.Parallel, name="parallel")
    registry.control(composites.Race, name="race")
    registry.control(composites.RandomSelector, name="random_selector")
    registry.control(composites.RandomSequence, name="random_sequence")
    registry.control(composites.UtilitySelector, name="utility_selector")
    registry.control(composites.ForEach, name="for_each")
    registry.task(leaves.succeed)
    registry.task(leaves.fail)
    registry.task(leaves.KeepRunning)
    registry.control(Subtree, name="subtree")
    registry.task(leaves.Wait, name="wait")
    registry.task(leaves.WaitFor, name="wait_for")
    registry.task(leaves.log, name="log")


def _register_functions(registry: Any) -> None:
    registry.function(functions.absolute, name="abs", pure=True)
    registry.function(functions.smallest, name="min", pure=True)
    registry.function(functions.largest, name="max", pure=True)
    registry.function(functions.length, name="len", pure=True)
    registry.function(functions.rounded, name="round", pure=True)
    for function in (functions.floor, functions.ceil, functions.sqrt, functions.clamp, functions.vector, distance):
        registry.function(function, pure=True)
    registry.function(functions.has_tag, pure=True)
    registry.function(functions.has_property, pure=True)
    registry.function(functions.actor, pure=True)
    registry.function(functions.in_state, pure=True)
    registry.function(functions.random)
