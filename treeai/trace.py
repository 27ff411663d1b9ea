"""The events that `World.subscribe` gives its listeners."""

from treeai._core.runtime import EventSent, OrderEnded, OrderStarted, Removed, Spawned
from treeai._systems.states.trace import StateChanged
from treeai._systems.tactics.pipeline.evaluation import Evaluated

__all__ = ["Evaluated", "EventSent", "OrderEnded", "OrderStarted", "Removed", "Spawned", "StateChanged"]
