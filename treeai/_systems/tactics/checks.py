"""Warnings about plans that are valid, but cannot do what they seem to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from treeai._behavior.nodes.definitions import Node
from treeai._core.actors import matches
from treeai._core.diagnostics import Code, Diagnostic, closest, listed, warning
from treeai._language.schema.catalog import Use
from treeai._language.schema.references import Asset
from treeai._language.yaml.items import Item
from treeai._systems.tactics.definitions.plans import InlinePlan, Plan
from treeai._systems.tactics.definitions.traits import FilterTraits, source_tags_of
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.tasks import plan_of


def plan_warnings(assets: Sequence[Asset], nodes: Sequence[Node]) -> Iterator[Diagnostic]:
    plans = [asset for asset in assets if isinstance(asset, Plan)]
    units = [asset for asset in assets if isinstance(asset, UnitType)]
    sources: dict[InlinePlan, list[Use]] = {}
    for node in nodes:
        if plan := plan_of(node):
            sources.setdefault(plan, []).extend(node.arguments.given.get("target_sources", ()))
    for plan in dict.fromkeys([*plans, *sources]):
        if units and not any(unit.resolvers for unit in units):
            yield from _unmapped_intents(plan, units)
            yield from _uncancelable_intents(plan, units)
        if plan in sources:
            yield from _tags_never_emitted(plan, sources[plan])


def _unmapped_intents(plan: InlinePlan, units: Sequence[UnitType]) -> Iterator[Diagnostic]:
    for batch in plan.batches:
        if not any(unit.mappings(batch.intent) for unit in units):
            message = f"no unit maps the intent '{batch.intent}'"
            advice = _guess(batch.intent, [intent for unit in units for intent in unit.intents])
            yield warning(Code.UNMAPPED_INTENT, message + advice, batch.written.where("intent"))


def _uncancelable_intents(plan: InlinePlan, units: Sequence[UnitType]) -> Iterator[Diagnostic]:
    for batch in plan.batches:
        commands = {mapping.command.asset: None for unit in units for mapping in unit.mappings(batch.intent)}
        if commands and all(command and not command.cancelable for command in commands):
            message = (
                f"the intent '{batch.intent}' leads only to {listed((command.name for command in commands), 'and')}, "
                "and a plan never gives a command that is not cancelable. To keep a part of a command from being "
                "cut short, give that node 'uninterruptible: true' instead"
            )
            yield warning(Code.NOT_CANCELABLE, message, batch.written.where("intent"))


def _tags_never_emitted(plan: InlinePlan, sources: list[Use]) -> Iterator[Diagnostic]:
    emitted = [tag for source in sources for tag in source_tags_of(source)]
    if None in emitted:
        return
    for use in (use for batch in plan.batches for use in batch.target_filters):
        key = FilterTraits.of(use.extension.code).allows_source_tags
        parameters = use.written.get(use.extension.name)
        for entry in _entries(parameters.get(key) if key and parameters else None):
            if not entry.is_expression and not any(matches(tag, entry.text) for tag in emitted):
                message = f"this filter allows the source tag '{entry.text}', which no target source emits"
                yield warning(Code.UNKNOWN_SOURCE_TAG, message + _guess(entry.text, emitted), entry.at)


def _entries(item: Item | None) -> list[Item]:
    return item.value if item and isinstance(item.value, list) else []


def _guess(word: str, options: Sequence[Any]) -> str:
    match = closest(word, options)
    return f". Did you mean '{match}'?" if match else ""
