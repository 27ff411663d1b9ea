"""Game AI in YAML: behavior trees, state trees, tactical assignment and lane spawning.

>>> import treeai
>>> assets = treeai.load_text({"guard.yaml": "{behavior_tree: guard, root: {wait: 2}}"})
>>> world = treeai.World(assets)
>>> npc = world.spawn("npc", brain="guard", position=(0, 0))

The examples in the other docstrings go on from these lines.

The names below, `treeai.trace` and the plugin `treeai.sandbox` are the whole public API. All with `_` is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeai._core.actor import Actor
from treeai._core.binding import Binding
from treeai._core.brain import Brain
from treeai._core.canvas import Canvas
from treeai._core.errors import AssetError, Diagnostic, Error, Location, OrderError, RunError, SaveError
from treeai._core.events import Event
from treeai._core.geometry import Position, distance
from treeai._core.order import Order
from treeai._core.status import Status
from treeai._core.tags import Tags
from treeai._core.target import Target
from treeai._core.task import Child

if TYPE_CHECKING:
    from treeai import trace
    from treeai._assets.assets import Assets
    from treeai._assets.loader import load_text
    from treeai._assets.project import load, load_project
    from treeai._assets.registry import Registry
    from treeai._expressions.expression import Expression
    from treeai._lanes.definitions import Lane
    from treeai._lanes.lanes import Lanes
    from treeai._review.graphs import draw, graph
    from treeai._review.replay.recorder import Recorder
    from treeai._scenarios.result import run_scenario
    from treeai._schema.asset_names import TreeName, UnitName
    from treeai._schema.game_types import Sees
    from treeai._schema.scalars import Duration, Tag
    from treeai._schema.values import Output
    from treeai._studio.studio import Studio
    from treeai._tactics.pipeline.evaluation import Evaluation, Record, Stop
    from treeai._tactics.session import Session, Tactics
    from treeai._tactics.solvers.problem import AllocationProblem, Candidate
    from treeai._world.game import Game
    from treeai._world.tasks import Command, Context, Control, Source, Task
    from treeai._world.watching import Watcher
    from treeai._world.world import World
else:
    # The rest is imported when it is first used, so that a game never loads a tool that it does not call.
    _HOMES = {
        "treeai._assets.assets": ["Assets"],
        "treeai._assets.loader": ["load_text"],
        "treeai._assets.project": ["load", "load_project"],
        "treeai._assets.registry": ["Registry"],
        "treeai._expressions.expression": ["Expression"],
        "treeai._lanes.definitions": ["Lane"],
        "treeai._lanes.lanes": ["Lanes"],
        "treeai._review.graphs": ["draw", "graph"],
        "treeai._review.replay.recorder": ["Recorder"],
        "treeai._scenarios.result": ["run_scenario"],
        "treeai._schema.asset_names": ["TreeName", "UnitName"],
        "treeai._schema.game_types": ["Sees"],
        "treeai._schema.scalars": ["Duration", "Tag"],
        "treeai._schema.values": ["Output"],
        "treeai._studio.studio": ["Studio"],
        "treeai._tactics.pipeline.evaluation": ["Evaluation", "Record", "Stop"],
        "treeai._tactics.session": ["Session", "Tactics"],
        "treeai._tactics.solvers.problem": ["AllocationProblem", "Candidate"],
        "treeai._world.game": ["Game"],
        "treeai._world.tasks": ["Command", "Context", "Control", "Source", "Task"],
        "treeai._world.watching": ["Watcher"],
        "treeai._world.world": ["World"],
    }

    def __getattr__(name: str) -> Any:
        if name == "trace":
            return import_module("treeai.trace")
        for module, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(module), name))
        raise AttributeError(f"module 'treeai' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Actor",
    "AllocationProblem",
    "AssetError",
    "Assets",
    "Binding",
    "Brain",
    "Candidate",
    "Canvas",
    "Child",
    "Command",
    "Context",
    "Control",
    "Diagnostic",
    "Duration",
    "Error",
    "Evaluation",
    "Event",
    "Expression",
    "Game",
    "Lane",
    "Lanes",
    "Location",
    "Order",
    "OrderError",
    "Output",
    "Position",
    "Record",
    "Recorder",
    "Registry",
    "RunError",
    "SaveError",
    "Sees",
    "Session",
    "Source",
    "Status",
    "Stop",
    "Studio",
    "Tactics",
    "Tag",
    "Tags",
    "Target",
    "Task",
    "TreeName",
    "UnitName",
    "Watcher",
    "World",
    "distance",
    "draw",
    "graph",
    "load",
    "load_project",
    "load_text",
    "run_scenario",
    "trace",
]
