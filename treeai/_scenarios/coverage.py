"""Which nodes, states, transitions and batches the scenarios reached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from treeai._assets.assets import Assets, library_of
from treeai._behavior.nodes.definitions import GATES, GUARDS, Node, Visit
from treeai._behavior.nodes.reading import BehaviorTree
from treeai._behavior.running.trace import Ticked
from treeai._core.diagnostics import Location
from treeai._core.runtime import Detail, TraceEvent
from treeai._language.schema.references import Asset
from treeai._systems.states.definitions import StateTree
from treeai._systems.states.trace import Reacted, StateChanged
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.plans import InlinePlan
from treeai._systems.tactics.pipeline.evaluation import Evaluated, report_of
from treeai._world.world import World, probe_of

KINDS = {"node": "nodes", "state": "states", "transition": "transitions", "batch": "batches"}
_NEVER = {"node": "never ran", "state": "was never entered", "transition": "was never taken"}


class Coverable(NamedTuple):
    at: Location
    kind: str
    label: str
    asset: str

    def __str__(self) -> str:
        return f"{self.at}: the {self.kind} {self.label} {_NEVER.get(self.kind, 'never assigned a unit')}"


class Coverage:
    """The parts that runs reached. A part is known by its place, so it counts once across loads and aliases."""

    def __init__(self) -> None:
        self._parts: dict[tuple[str, Location], Coverable] = {}
        self._reached: set[tuple[str, Location]] = set()
        self._visits: set[Visit] = set()
        self.assets: dict[Location, tuple[Assets, Asset]] = {}  # those that have parts

    def follow(self, world: World) -> None:
        self.include(world.assets, library_of(world.assets).by_name.values())
        self.listen(world)

    def include(self, assets: Assets, some: Iterable[Asset]) -> None:
        """Count the parts of some of those assets."""
        for asset in some:
            if asset.at not in self.assets and (parts := list(parts_of(asset))):
                self.assets[asset.at] = (assets, asset)
                self._parts |= {(part.kind, part.at): part for part in parts}

    def listen(self, world: World) -> None:
        probe_of(world).attach(self._note, Detail.VISITS)

    def add(self, reached: Iterable[tuple[str, Location]]) -> None:
        """Take in what another has `reached`."""
        self._reached.update(reached)

    def _note(self, event: TraceEvent) -> None:
        match event:
            case Ticked(brains=brains, orders=orders):
                for visits in (*brains.values(), *orders.values()):
                    self._visits.update(visits)
            case StateChanged(entered=entered, transition=transition):
                self._reached.update(("state", state_node.at) for state_node in entered)
                self._reached.update([("transition", transition.at)] if transition else [])
            case Reacted(transition=transition):
                self._reached.add(("transition", transition.at))
            case Evaluated(evaluation=evaluation):
                self._reached.update(
                    ("batch", done.batch.written.at) for done in report_of(evaluation).batches if done.picks
                )

    @property
    def reached(self) -> set[tuple[str, Location]]:
        ran = (visit.node for visit in self._visits if visit.status is None or not gates_of(visit.node))
        return self._reached | {("node", node.at) for node in ran}

    @property
    def unreached(self) -> list[Coverable]:
        reached = self.reached
        return sorted(part for key, part in self._parts.items() if key not in reached)

    @property
    def percent(self) -> float:
        """The share of parts reached, rounded down to a tenth so that only everything is 100."""
        total = len(self._parts)
        return (total - len(self.unreached)) * 1000 // total / 10 if total else 100.0

    def counts(self) -> dict[str, tuple[int, int]]:
        """For each kind, how many were reached and how many there are."""
        every = [kind for kind, _ in self._parts]
        missed = [part.kind for part in self.unreached]
        return {many: (every.count(one) - missed.count(one), every.count(one)) for one, many in KINDS.items()}

    def report(self) -> str:
        counts = ", ".join(f"{reached}/{total} {kind}" for kind, (reached, total) in self.counts().items())
        return "\n".join([*map(str, self.unreached), f"coverage {self.percent:g}%: {counts}"])

    def to_dict(self) -> dict[str, Any]:
        return {
            "percent": self.percent,
            **{kind: {"reached": reached, "total": total} for kind, (reached, total) in self.counts().items()},
            "unreached": [
                {"kind": part.kind, "label": part.label, "asset": part.asset, **part.at._asdict()}
                for part in self.unreached
            ],
        }


def gates_of(node: Node) -> list[str]:
    """The modifiers that can give the node a result without letting it run."""
    return [key for key in GUARDS + GATES if key in node.modifiers]


def parts_of(asset: Asset) -> Iterator[Coverable]:
    plans = [asset] if isinstance(asset, InlinePlan) else list[InlinePlan]()
    for node in (node for root in _roots(asset) for node in root.walk()):
        name = node.modifiers.get("name")
        yield Coverable(node.at, "node", f"{name} ({node.kind})" if name else node.kind, asset.name)
        plans += [value for value in node.arguments.given.values() if isinstance(value, InlinePlan)]
    for batch in (batch for plan in plans for batch in plan.batches):
        yield Coverable(batch.written.at, "batch", batch.label, asset.name)
    if isinstance(asset, StateTree):
        yield from (
            Coverable(state_node.at, "state", state_node.path, asset.name) for state_node in asset.chart.states[1:]
        )
        for transition in asset.chart.transitions:
            goal = transition.target.path if transition.target else transition.definition.finish or "itself"
            label = f"from {transition.source.path or asset.name} to {goal} ({transition.definition.trigger})"
            yield Coverable(transition.at, "transition", label, asset.name)


def _roots(asset: Asset) -> tuple[Node, ...]:
    if isinstance(asset, StateTree):
        return asset.chart.nodes
    if isinstance(asset, BehaviorTree):
        return (asset.root,)
    written = asset.written.get("run")  # a command in Python has none
    if not (isinstance(asset, CommandDefinition) and asset.run and written):
        return ()
    is_inherited = asset.extends and asset.extends.asset.written.get("run") is written
    return () if is_inherited else (asset.run,)
