"""What tactics add to the tools: the events of orders and sessions, and a recording's claims and queues."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from treeai._core.actors import Actor, Order
from treeai._core.runtime import Runtime, TraceEvent, trace
from treeai._language.schema.codecs import Codecs
from treeai._language.schema.recorded_values import coordinates, encode
from treeai._language.schema.references import AssetTable
from treeai._systems.tactics.definitions.capacity import Physical, is_slot
from treeai._systems.tactics.orders.system import Orders
from treeai._systems.tactics.pipeline.capacity import TargetCapacity
from treeai._systems.tactics.pipeline.evaluation import Evaluated, report_of, target_data
from treeai._systems.tactics.pipeline.reasons import STAGES
from treeai._systems.tactics.session_api import Tactics
from treeai._systems.tactics.system import TacticalSystem
from treeai._systems.tactics.view.explanations import command_words
from treeai._systems.view import Entry, Sections, SystemView


class View(SystemView):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._tactics = Tactics(runtime.get(TacticalSystem))
        self._capacities: dict[Actor, Sequence[TargetCapacity]] = {}  # of each open session's latest evaluation
        self._stale = False
        self._on_actors: dict[Actor, list[int | None]] = {}
        self._on_places: list[dict[str, Any]] = []
        self._queues: dict[Actor, Sequence[Order]] = {}

    @staticmethod
    def entry(event: TraceEvent, codecs: Codecs) -> Entry | None:
        match event:
            case trace.OrderStarted(order):
                return {"kind": "order", "actor": order.unit.id, **_order_data(order, codecs)}
            case trace.OrderEnded(order, cause):
                how = {"outcome": order.status.value if order.status else None, "cause": cause}
                return {"kind": "order_ended", "actor": order.unit.id, "command": order.command.name, **how}
            case Evaluated(evaluation):
                return {"kind": "evaluation", "actor": evaluation.context.id, "evaluation": evaluation.to_dict()}
            case trace.SessionClosed(context):
                return {"kind": "session_closed", "actor": context.id}
        return None

    @staticmethod
    def caption(entry: Mapping[str, Any]) -> str | None:
        if entry["kind"] == "order_ended" and entry["cause"] != "replaced":
            return f"the order {entry['command']} ended: {entry['cause']}"
        return f"got the order {command_words(entry)}" if entry["kind"] == "order" else None

    @staticmethod
    def about(header: Mapping[str, Any]) -> dict[str, Any]:
        return {"stages": list(STAGES)}

    def notice(self, event: TraceEvent) -> None:
        self._stale = True
        match event:
            case Evaluated(evaluation):
                self._capacities.pop(evaluation.context, None)  # the latest word on a capacity holds
                self._capacities[evaluation.context] = list(report_of(evaluation).capacities)
            case trace.SessionClosed(context):
                self._capacities.pop(context, None)

    def sample(self, sections: Sections) -> None:
        if self._stale:
            self._sample_claims(sections)
        if queues := self.changed_queues():
            sections["queues"] = queues

    def changed_queues(self) -> dict[str, list[dict[str, Any]]]:
        """Each unit's whole queue, if that has changed since the last call."""
        before = self._queues
        units = self.runtime.get(Orders).units
        now = self._queues = {actor: unit.queue for actor, unit in units.items() if unit.queue}
        changed = [actor for actor in before | now if now.get(actor) != before.get(actor) and not actor.removed]
        codecs = self.runtime.get(AssetTable).catalog.codecs
        return {actor.id: [_order_data(order, codecs) for order in now.get(actor, ())] for actor in changed}

    def _sample_claims(self, sections: Sections) -> None:
        """Add how much of each target's capacity is used, and how much it has."""
        # A target that is divided, by team, by intent or into a formation's slots, has the sum of its shares.
        shares: defaultdict[Physical, dict[Any, TargetCapacity]] = defaultdict(dict)
        for capacity in chain.from_iterable(self._capacities.values()):
            shares[capacity.physical][capacity.target if is_slot(capacity.target) else capacity.share] = capacity
        on_actors = {}
        on_places = []
        for physical, parts in shares.items():
            target = next(iter(parts.values())).target
            total = sum(part.capacity for part in parts.values())
            use = [self._tactics.claims(target), None if math.isinf(total) else int(total)]
            if isinstance(physical, Actor):
                on_actors[physical] = use
            else:
                on_places.append({"position": coordinates(target.position), "claims": use})
        for actor in self._on_actors | on_actors:
            if on_actors.get(actor) != self._on_actors.get(actor) and not actor.removed:
                sections["claims"][actor.id] = on_actors.get(actor)
        if on_places != self._on_places:
            sections["places"] = on_places
        self._on_actors = on_actors
        self._on_places = on_places
        self._stale = False


def _order_data(order: Order, codecs: Codecs) -> dict[str, Any]:
    return {
        "command": order.command.name,
        "variant": encode(order.variant, codecs),
        "target": target_data(order.target),
        "locked": bool(order.locked),
        "priority": order.priority,
        "owner": order.owner.id if order.owner else None,
    }
