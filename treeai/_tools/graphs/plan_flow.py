"""A plan among its neighbours: what trees give it, its capacity policies, and the commands that its intents become."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from treeai._assets.assets import Assets, library_of
from treeai._behavior.nodes.definitions import Node
from treeai._core.actors import fold, matches
from treeai._core.diagnostics import some
from treeai._language.schema.catalog import Use
from treeai._language.schema.references import Asset
from treeai._outline.meaning import meaning
from treeai._outline.outliner import Outliner, heading, mapping_part, outline
from treeai._outline.parts import Part, Setting, arrow
from treeai._outline.settings import record_settings, setting
from treeai._systems.tactics.definitions.plans import Batch, Plan
from treeai._systems.tactics.definitions.traits import FilterTraits, source_tags_of
from treeai._systems.tactics.definitions.units import IntentMapping, UnitType
from treeai._systems.tactics.tasks import plan_of

Call = tuple[Asset, Node]  # a node that runs the plan, and the asset that it is in


def plan_flow(assets: Assets, plan: Plan, outliner: Outliner) -> list[Part]:
    """The outlines of what a plan is given, then of the plan. If expanded, each command's own outline follows it."""
    part = outline(plan)
    batches = dict(zip(plan.batches, part.children, strict=True))
    resolver = _Resolver(sorted(library_of(assets).all("unit"), key=lambda unit: unit.name), outliner)
    for batch, batch_part in batches.items():
        batch_part.name = batch.label
        del batch_part.settings["intent"]
        batch_part.children.append(resolver.intent(batch.intent))
    calls = _calls(assets, plan)
    sources = []
    for role in ("assignee", "target"):
        for use, callers in _sources(calls, f"{role}_sources"):
            fed = [part] if role == "assignee" else [p for batch, p in batches.items() if _may_take(batch, use)]
            sources.append(_source(use, role, callers, [arrow(f"{role}s", target) for target in fed]))
    return [*sources, *_parameters(calls, part), *_policies(assets, calls, part), part]


def _calls(assets: Assets, plan: Plan) -> list[Call]:
    every = sorted(library_of(assets).by_name.values(), key=lambda asset: (asset.name, asset.kind))
    return [(asset, node) for asset in every for node in asset.nodes() if plan_of(node) is plan]


def _parameters(calls: list[Call], plan: Part) -> Iterator[Part]:
    """Each `with` that the plan is run with."""
    for asset, node in calls:
        if entries := node.written.value[node.kind].entries("with"):
            settings = {key: setting(item, None) for key, item in entries.items()}
            settings["given by"] = Setting(asset.name, None)
            yield Part("entry", "with", "", node.at, settings, [arrow("with", plan)])


def _policies(assets: Assets, calls: list[Call], plan: Part) -> Iterator[Part]:
    """The project's capacity policy, and those of the scenarios whose brains run the plan."""
    library = library_of(assets)
    callers = {asset for asset, _ in calls}
    users = {library.default_policy: ["the project"]} if library.default_policy else {}
    for scenario in sorted(library.all("scenario"), key=lambda scenario: scenario.name):
        if scenario.policy and not callers.isdisjoint(library.uses.get(scenario, ())):
            users.setdefault(scenario.policy.name, []).append(scenario.name)
    for name, names in users.items():
        if policy := library.by_name.get(("capacity_policy", name)):
            part = replace(heading(policy), kind="entry", children=[arrow("capacity", plan)])
            part.settings |= record_settings(policy) | {"used by": Setting(some(names), None)}
            yield part


def _sources(calls: list[Call], key: str) -> list[tuple[Use, list[str]]]:
    """Each distinct source, and the assets that run the plan with it."""
    found: dict[str, tuple[Use, list[str]]] = {}
    for asset, node in calls:
        for use in node.arguments.given.get(key, ()):
            found.setdefault(meaning(use), (use, []))[1].append(asset.name)
    return list(found.values())


def _source(use: Use, role: str, callers: list[str], arrows: list[Part]) -> Part:
    body = use.written.get(use.extension.name)
    settings: dict[str, Setting] = {}
    if body and isinstance(body.value, dict):
        settings |= {key: setting(item, None) for key, item in body.value.items()}
    elif body and body.value is not None:
        settings["value"] = setting(body, None, is_bare=True)
    settings |= {key: setting(use.written.value[key], None, is_modifier=True) for key in use.extras}
    settings["given by"] = Setting(", ".join(dict.fromkeys(callers)), None)
    return Part("source", f"{role} source", use.extension.name, use.at, settings, arrows)


def _may_take(batch: Batch, source: Use) -> bool:
    """Whether a batch may take a source's targets: false only if its `SourceTag` filters are sure to stop them all."""
    constant = (use for use in batch.target_filters if not use.arguments.dynamic)
    filters = [use for use in constant if FilterTraits.of(use.extension.code).allows_source_tags]
    tags = list(source_tags_of(source))
    if None in tags:
        return True
    may_be_untagged = "source_tag" not in source.extras
    return any(all(_passes(use, tag) for use in filters) for tag in [*tags, *[None] * may_be_untagged])


def _passes(source_tag_filter: Use, tag: str | None) -> bool:
    allowed, blocked = (source_tag_filter.arguments.given.get(key, ()) for key in ("allowed", "blocked"))
    return not any(matches(tag, q) for q in blocked) and (not allowed or any(matches(tag, q) for q in allowed))


@dataclass
class _Resolver:
    """The parts that lead from intents to commands. Batches share an intent's, and unit types an expanded command's."""

    units: list[UnitType]
    outliner: Outliner
    intents: dict[str, Part] = field(default_factory=dict)

    def intent(self, tag: str) -> Part:
        if fold(tag) not in self.intents:
            answers = [answer for unit in self.units for answer in self.answers(unit, tag)]
            self.intents[fold(tag)] = Part("intent", "intent", tag, children=answers, role="intent")
        return self.intents[fold(tag)]

    def answers(self, unit: UnitType, tag: str) -> Iterator[Part]:
        """A unit type's resolvers and rules for an intent, in order, up to one that always applies."""
        for use in unit.resolvers:
            yield Part("resolver", use.extension.name, unit.name, use.at, role="unit")
        for mapping in unit.mappings(tag):
            yield self.answer(unit, mapping)
            if mapping.if_ is None and mapping.source_tag is None:
                return

    def answer(self, unit: UnitType, mapping: IntentMapping) -> Part:
        command = mapping.command
        part = replace(mapping_part(mapping), type=command.name, name=unit.name, role="unit")
        if self.outliner.expand:
            part.children.append(self.outliner.shared(command.asset))
        return part
