"""Turning an intent into one unit's command."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from treeai._core.actors import Actor
from treeai._core.diagnostics import Location
from treeai._core.runtime import runtime_of
from treeai._language.schema.references import AssetTable
from treeai._systems.tactics.definitions.commands import code_location, with_values
from treeai._systems.tactics.definitions.units import IntentMapping, UnitType
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.reasons import Why
from treeai._systems.tactics.solvers.table import Answer


class Resolution:
    """One batch's intent, resolved for any unit: by its body, its components, its type's resolvers, its mappings."""

    def __init__(self, intent: str, inputs: Inputs) -> None:
        self.intent = intent
        self._ctx = inputs.ctx
        self._faults = inputs.faults
        self._units = inputs.orders.units
        self._mappings: dict[tuple[UnitType, str | None], list[tuple[IntentMapping, Answer]]] = {}

    def _type_of(self, unit: Actor) -> UnitType | None:
        return self._units[unit].unit_type if unit in self._units else None

    def answer(self, unit: Actor, source_tag: str | None) -> Answer | None:
        unit_type = self._type_of(unit)
        if unit.body is not None or unit.components or (unit_type and unit_type.resolvers):
            for resolve, at in self._resolvers(unit, unit_type):
                try:
                    if (given := resolve(unit, self.intent, source_tag)) is not None:
                        return self._as_answer(given, unit_type)
                except Exception as error:
                    self._faults.note(at, f"a resolver of {unit} was skipped", error)
        if unit_type is None:
            return None
        mappings = self._mappings.get((unit_type, source_tag))
        if mappings is None:
            applicable = unit_type.mappings_for(self.intent, source_tag)
            mappings = [(mapping, Answer(mapping.command.asset, mapping.variant)) for mapping in applicable]
            self._mappings[unit_type, source_tag] = mappings
        for mapping, answer in mappings:
            try:
                if mapping.if_ is None or mapping.if_.evaluate(self._ctx, unit):
                    return answer
            except Exception as error:
                self._faults.note(mapping.written.at, f"a mapping of {unit} was skipped", error)
        return None

    def is_fixed_for(self, unit_type: UnitType) -> bool:
        """Whether all units of the type get the same answers, unless a body or a component resolves for them."""
        return not unit_type.resolvers and all(mapping.if_ is None for mapping in unit_type.mappings(self.intent))

    def _resolvers(self, unit: Actor, unit_type: UnitType | None) -> Iterator[tuple[Callable[..., Any], Location]]:
        for part in (unit.body, *unit.components):
            if (method := getattr(part, "resolve_intent", None)) is not None:
                yield method, code_location(method)
        for use in unit_type.resolvers if unit_type else ():
            yield partial(use.call, self._ctx), use.at

    def _as_answer(self, given: Any, unit_type: UnitType | None) -> Answer:
        name, variant = given if isinstance(given, tuple) and len(given) == 2 else (given, 0)
        if not isinstance(name, str) or not isinstance(variant, numbers.Integral):
            raise TypeError(f"a resolver gives a command's name, (name, variant) or None, not {given!r}")
        command = unit_type.capabilities.get(name) if unit_type else None
        return Answer(command or runtime_of(self._ctx).get(AssetTable).find("command", name), int(variant))

    def may_need_a_target(self, unit: Actor) -> bool:
        """Whether only the lack of a target may have kept the unit from an answer."""
        unit_type = self._type_of(unit)
        mappings = unit_type.mappings(self.intent) if unit_type else []
        return any(mapping.source_tag is not None for mapping in mappings)

    def why_not(self, unit: Actor, source_tags: list[str | None]) -> Why:
        unit_type = self._type_of(unit)
        if unit_type is None:
            return f"it has no unit type, so nothing resolves {self.intent} for it", None
        if not unit_type.mappings(self.intent):
            return f"the unit type '{unit_type.name}' has no mapping for {self.intent}", unit_type.written.where(
                "intents"
            )
        for mapping in (mapping for tag in source_tags for mapping in unit_type.mappings_for(self.intent, tag)):
            if mapping.if_ is not None:
                condition = with_values(mapping.if_, self._ctx, unit)
                opening = f"its mapping of {self.intent} to '{mapping.command}' needs "
                return partial(_joined, opening, condition), mapping.written.at
        first = unit_type.mappings(self.intent)[0]
        lack = "none comes from the sources and passes the batch's filters"
        return f"it maps {self.intent} only for targets from {first.source_tag}, and {lack}", first.written.at


def _joined(opening: str, rest: Callable[[], str]) -> str:
    return opening + rest()
