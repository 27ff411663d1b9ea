"""The outline of each kind of asset."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from treeai._assets.scenarios.scenario import Scenario
from treeai._behavior.nodes.definitions import Node, Tree
from treeai._behavior.nodes.reading import BehaviorTree
from treeai._language.schema.references import Asset
from treeai._outline.parts import Part, Setting
from treeai._outline.settings import description, node_settings, record_settings
from treeai._outline.variant_marks import mark_changes
from treeai._systems.states.chart import ResolvedTransition, StateNode
from treeai._systems.states.definitions import StateTree
from treeai._systems.tactics.definitions.capacity import CapacityPolicy
from treeai._systems.tactics.definitions.commands import CommandDefinition
from treeai._systems.tactics.definitions.plans import Batch, InlinePlan, Plan
from treeai._systems.tactics.definitions.units import IntentMapping, UnitType
from treeai._systems.tactics.tasks import plan_of

_NODE_KINDS = {
    **dict.fromkeys(("sequence", "reactive_sequence", "random_sequence"), "sequence"),
    **dict.fromkeys(("selector", "reactive_selector", "random_selector", "utility_selector"), "selector"),
    **dict.fromkeys(("parallel", "race"), "parallel"),
    "condition": "condition",
    "subtree": "subtree",
}
_STATE_PARTS = ("evaluators", "tasks", "transitions", "states")


def outline(asset: Asset) -> Part:
    """An asset as a tree of parts."""
    return Outliner(expand=False).asset(asset)


def heading(asset: Asset) -> Part:
    """The asset without its contents."""
    settings = {"description": description(asset.description)} if asset.description else {}
    kind = "declared_task" if asset.kind == "task" else asset.kind
    return Part(kind, asset.kind, asset.name, asset.at, settings, source=asset)


def node_kind(word: str, has_children: bool) -> str:
    """The kind of the part for a node."""
    return _NODE_KINDS.get(word, "control" if has_children else "task")


def mapping_part(mapping: IntentMapping) -> Part:
    settings = record_settings(mapping, leave_out=["command"])
    return Part("command", "command", mapping.command.name, mapping.written.at, settings)


@dataclass(frozen=True)
class Outliner:
    """Makes the outlines of one graph. With `expand`, it adds the subtrees and plans that nodes name."""

    expand: bool
    outlines: dict[Asset, Part] = field(default_factory=dict)

    def shared(self, asset: Asset) -> Part:
        """The one outline of an asset, however many parts call it. A tree's variant has its changes marked."""
        if asset not in self.outlines:
            self.outlines[asset] = self.asset(asset)
            self.outlines[asset].role = "calls"
            if isinstance(asset, Tree) and asset.extends and asset.extends.asset:
                mark_changes(self.outlines[asset], asset, asset.extends.asset)
        return self.outlines[asset]

    def asset(self, asset: Asset) -> Part:
        match asset:
            case StateTree():
                return self.state_tree(asset)
            case BehaviorTree():
                return _with(asset, root=[self.node(asset.root)])
            case CommandDefinition():
                return _with(asset, run=[self.node(asset.run)] if asset.run else [])
            case Plan():
                return _with(asset, batches=map(_batch, asset.batches))
            case UnitType():
                return _with(asset, intents=[_intent(asset, tag) for tag in sorted(asset.intents)])
            case CapacityPolicy():
                return _with(asset, rules=_entries("rule", asset.rules))
            case Scenario():
                actors = [_entry("actor", actor, actor.id) for actor in asset.actors]
                timeline = _entries("timeline", asset.timeline)
                expect = _entries("expect", asset.expect)
                return _with(asset, actors=actors, timeline=timeline, expect=expect)
        return _with(asset)

    def node(self, node: Node, role: str = "child") -> Part:
        plan = plan_of(node)
        is_inline = plan is not None and not isinstance(plan, Plan)
        kind = node_kind(node.kind, bool(node.children))
        settings = node_settings(node, leave_out=["inline_plan"] if is_inline else [])
        part = Part(kind, node.kind, node.modifiers.get("name", ""), node.at, settings, role=role, source=node)
        part.children += [self.node(service, "service") for service in node.services]
        part.children += [self.node(child) for child in node.children]
        part.children += [self.node(step, "on_exit") for step in node.on_exit]
        if plan and is_inline:
            part.children.append(_inline_plan(plan))
        elif self.expand and isinstance(named := plan or node.callee, Asset):
            part.children.append(self.shared(named))
        return part

    def state_tree(self, tree: StateTree) -> Part:
        parts = {state_node: self.state(state_node) for state_node in tree.chart.states}
        for state_node, part in parts.items():
            part.children += [self.transition(transition, parts) for transition in state_node.transitions]
            part.children += [parts[child] for child in state_node.children]
            for child, how in _starts(state_node):
                parts[child].start = f"{how}, if no history" if state_node.state.history else how
        root = parts[tree.chart.root]
        root.kind = root.type = tree.kind
        root.source = tree
        root.children[:0] = [self.node(evaluator, "evaluator") for evaluator in tree.evaluators]
        return root

    def state(self, state_node: StateNode) -> Part:
        state = state_node.state
        tasks = [self.node(task, "task") for task in state.tasks]
        settings = record_settings(state, _STATE_PARTS)
        return Part("state", "state", state.name, state_node.at, settings, tasks, "state", source=state_node)

    def transition(self, transition: ResolvedTransition, states: dict[StateNode, Part]) -> Part:
        definition = transition.definition
        settings = {key: replace(s, is_modifier=False) for key, s in record_settings(definition, ["do"]).items()}
        if "reenter" in settings and (definition.event or definition.after is not None) and not definition.outcome:
            # These reenter unless they are told not to, so here `false` is no default.
            settings["reenter"] = replace(settings["reenter"], meaning=None if definition.reenter else "False")
        target = Part("end", "finish", definition.finish) if definition.finish else None
        if transition.target:
            settings["to"] = Setting(transition.target.path, transition.target.state.name)
            target = states[transition.target]
        actions = [self.node(node) for node in definition.do]
        return Part(
            "transition", "transition", "", transition.at, settings, actions, "transition", target, source=transition
        )


def _with(asset: Asset, **contents: Iterable[Part]) -> Part:
    """The asset, with some of its keys as children instead of settings."""
    part = heading(asset)
    part.settings |= record_settings(asset, leave_out=contents)
    part.children = [child for children in contents.values() for child in children]
    return part


def _starts(parent: StateNode) -> Iterator[tuple[StateNode, str]]:
    """The children that selection may go on to, and how."""
    select = parent.state.select
    if select == "in_order":
        for index, child in enumerate(parent.children):
            yield child, "else" if index else "first"
            if _is_always_selectable(child):
                return
    elif select != "self":
        yield from ((child, select) for child in _candidates(parent))


def _candidates(parent: StateNode) -> list[StateNode]:
    is_random = parent.state.select == "random"
    return [child for child in parent.children if not (is_random and getattr(child.state, "weight", 1) == 0)]


def _is_always_selectable(state_node: StateNode) -> bool:
    if state_node.state.if_ is not None:
        return False
    return state_node.can_be_leaf or any(map(_is_always_selectable, _candidates(state_node)))


def _inline_plan(plan: InlinePlan) -> Part:
    settings = record_settings(plan, leave_out=["batches"])
    return Part("plan", "inline_plan", "", plan.written.at, settings, list(map(_batch, plan.batches)))


def _batch(batch: Batch) -> Part:
    settings = record_settings(batch)
    if "allocator" in settings and batch.allocator_name == replace(batch, allocator=None).allocator_name:
        settings["allocator"] = replace(settings["allocator"], meaning=None)
    return Part("batch", "batch", batch.name, batch.written.at, settings, role="batch")


def _intent(unit: UnitType, tag: str) -> Part:
    at = unit.written.value["intents"].value[tag].key_at
    return Part("intent", "intent", tag, at, children=list(map(mapping_part, unit.intents[tag])), role="intent")


def _entries(word: str, records: Iterable[Any]) -> list[Part]:
    return [_entry(word, record) for record in records]


def _entry(word: str, record: Any, name: str = "") -> Part:
    settings = record_settings(record, leave_out=["id"])
    return Part("actor" if word == "actor" else "entry", word, name, record.written.at, settings, role=word)
