"""Game AI in YAML: behavior trees, state trees, tactical assignment and lane spawning.

>>> import treeai
>>> assets = treeai.load_text({"guard.yaml": "{behavior_tree: guard, root: {wait: 2}}"})
>>> world = treeai.World(assets)
>>> npc = world.spawn("npc", brain="guard", position=(0, 0))

The other examples go on from these lines.

The names below, `treeai.trace` and the plugin `treeai.sandbox` are the whole public API. `treeai.__version__` is the
release's number. Any other name that starts with `_` is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from treeai._core.actors import Actor, Binding, Brain, Order, Position, Tags, Target, distance
from treeai._core.diagnostics import AssetError, Diagnostic, Error, Location, OrderError, RunError, SaveError
from treeai._core.runtime import Canvas, Child, Event
from treeai._core.status import Status
from treeai._core.version import __version__ as __version__

if TYPE_CHECKING:
    from treeai import trace
    from treeai._assets.assets import Assets
    from treeai._assets.loading.loader import load_text
    from treeai._assets.project import load, load_project
    from treeai._assets.registry import Registry
    from treeai._language.expressions.expression import Expression
    from treeai._language.schema.game_types import Sees
    from treeai._language.schema.references import TreeName, UnitName
    from treeai._language.schema.scalars import Duration, Tag
    from treeai._language.schema.values import Output
    from treeai._scenarios.result import run_scenario
    from treeai._systems.lanes.definitions import Lane
    from treeai._systems.lanes.system import Lanes
    from treeai._systems.senses.memory import Contact
    from treeai._systems.tactics.pipeline.evaluation import Evaluation, Record, Stop
    from treeai._systems.tactics.session_api import Session, Tactics
    from treeai._systems.tactics.solvers.problem import AllocationProblem, Candidate
    from treeai._tools.graphs import draw, graph
    from treeai._tools.studio.studio import Studio
    from treeai._trace.profiling.profiler import Profiler
    from treeai._trace.replay.recorder import Recorder
    from treeai._world.game import Game
    from treeai._world.tasks import Command, Context, Control, Source, Task
    from treeai._world.watching import Watcher
    from treeai._world.world import World
else:
    # The rest is imported when it is first used, so that a game never loads a tool that it does not call.
    _HOMES = {
        "treeai._assets.assets": ["Assets"],
        "treeai._assets.loading.loader": ["load_text"],
        "treeai._assets.project": ["load", "load_project"],
        "treeai._assets.registry": ["Registry"],
        "treeai._language.expressions.expression": ["Expression"],
        "treeai._systems.lanes.definitions": ["Lane"],
        "treeai._systems.lanes.system": ["Lanes"],
        "treeai._systems.senses.memory": ["Contact"],
        "treeai._tools.graphs": ["draw", "graph"],
        "treeai._trace.profiling.profiler": ["Profiler"],
        "treeai._trace.replay.recorder": ["Recorder"],
        "treeai._scenarios.result": ["run_scenario"],
        "treeai._language.schema.references": ["TreeName", "UnitName"],
        "treeai._language.schema.game_types": ["Sees"],
        "treeai._language.schema.scalars": ["Duration", "Tag"],
        "treeai._language.schema.values": ["Output"],
        "treeai._tools.studio.studio": ["Studio"],
        "treeai._systems.tactics.pipeline.evaluation": ["Evaluation", "Record", "Stop"],
        "treeai._systems.tactics.session_api": ["Session", "Tactics"],
        "treeai._systems.tactics.solvers.problem": ["AllocationProblem", "Candidate"],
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
    "Contact",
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
    "Profiler",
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
