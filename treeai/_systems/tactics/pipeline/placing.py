"""What a batch's intent comes to for one unit, before any target is looked at."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from treeai._core.actors import Actor
from treeai._core.diagnostics import Location
from treeai._language.expressions.expression import CheckedExpression
from treeai._systems.tactics.definitions.commands import bound
from treeai._systems.tactics.definitions.plans import Batch
from treeai._systems.tactics.definitions.units import UnitType
from treeai._systems.tactics.orders.unit import command_of, why_busy
from treeai._systems.tactics.pipeline.inputs import Inputs
from treeai._systems.tactics.pipeline.resolving import Resolution
from treeai._systems.tactics.pipeline.scoring import Rejection
from treeai._systems.tactics.solvers.table import NO_TARGET, Answer

_MOST_REMEMBERED = 256  # sets of source tags, for one unit type

Block = tuple[str, int, str | None]  # a command's name, its variant, and the source tag of the targets that it is for


class Placement(dict[str | None, Answer | None]):
    """A unit's answer for each source tag, and under `NO_TARGET`.

    Attributes:
        blocks: Those that it is scored in.
        is_answered: Whether the intent gave it a command that the batch's targets could be tried with.
        conditions: The answers whose `can_obey` was asked about the unit alone.
    """

    __slots__ = ("blocks", "conditions", "is_answered")
    blocks: tuple[Block, ...]
    is_answered: bool
    conditions: tuple[Answer, ...]

    def refused(self) -> Placement:
        """The same answers, for a unit that is ready for none of them."""
        placement = Placement(self | {NO_TARGET: None})
        placement.blocks = placement.conditions = ()
        placement.is_answered = self.is_answered
        return placement


def rows_by_block(placements: Sequence[Placement]) -> dict[Block, list[int]]:
    blocks: dict[Block, list[int]] = {}
    for row, placement in enumerate(placements):
        for block in placement.blocks:
            if block in blocks:
                blocks[block].append(row)
            else:
                blocks[block] = [row]
    return blocks


def is_typical(unit: Actor) -> bool:
    """Whether only its type says what a unit makes of an intent."""
    return not (unit.components or hasattr(unit.body, "resolve_intent"))


class Placer:
    """Places units in one batch, whose targets have the source tags `tags`.

    Attributes:
        refusals: For each unit that was not ready for a command, the first reason and its place; or, if `can_obey`
            did not hold, the answer and the rejection.
    """

    def __init__(self, batch: Batch, tags: Collection[str | None], inputs: Inputs) -> None:
        self.refusals: dict[Actor, tuple[Any, Any]] = {}
        self._batch = batch
        self._tags = tags
        self._inputs = inputs
        self._resolution = Resolution(batch.intent, inputs)

    def place_typical(self, unit: Actor, unit_type: UnitType, key: object) -> Placement:
        """Place a unit, and keep that for its whole type if only pure conditions were asked about it, which held."""
        placement = self.place(unit)
        rules = (answer.command.can_obey for answer in placement.conditions)
        if (
            unit not in self.refusals
            and self._resolution.is_fixed_for(unit_type)
            and all(isinstance(rule, CheckedExpression) and rule.is_pure for rule in rules)
            and len(unit_type.fixed_answers) < _MOST_REMEMBERED
        ):
            unit_type.fixed_answers[key] = placement
        return placement

    def place(self, unit: Actor) -> Placement:
        resolve = self._resolution.answer
        placement = Placement()
        placement.conditions = ()
        for tag in self._tags:
            placement[tag] = resolve(unit, tag)
        if None not in placement:
            placement[None] = resolve(unit, None)
        blocks: list[Block] = []
        targetless = []
        ready: dict[tuple[str, int], bool] = {}
        for tag, answer in placement.items():
            if answer is None or (answer.command.takes_target and tag not in self._tags):
                continue
            if (key := (answer.command.name, answer.variant)) not in ready:
                ready[key] = self.is_ready(unit, answer)
                if answer.command.can_obey is not None and not answer.command.obeys_by_target:
                    placement.conditions += (answer,)
            if ready[key] and answer.command.takes_target:
                blocks.append((*key, tag))
            elif ready[key]:
                targetless.append(answer)
        chosen = None
        if targetless:  # one that a source's tag has chosen is more specific than the one for any case
            chosen = min(targetless, key=lambda answer: answer == placement[None])
            blocks.append((chosen.command.name, chosen.variant, NO_TARGET))
        placement[NO_TARGET] = chosen
        placement.blocks = tuple(blocks)
        placement.is_answered = bool(ready)
        return placement

    def is_ready(self, unit: Actor, answer: Answer) -> bool:
        """Whether a unit passes the checks that do not depend on the target."""
        inputs = self._inputs
        orders = inputs.orders.units.get(unit)
        command = answer.command
        if orders is None:
            return self._refuse(unit, "it has no unit type, so it has no command system", None)
        if (current := orders.current) is not None and (busy := why_busy(orders, inputs.context)):
            if not current.command.cancelable:
                return self._refuse(unit, busy, command_of(current).written.where("cancelable"))
            at = inputs.opened_at(current.owner) if current.owner else self._batch.written.at
            return self._refuse(unit, busy, at)
        if command.name not in orders.unit_type.capabilities:
            at = orders.unit_type.written.where("commands")
            return self._refuse(unit, f"'{command}' is not among the commands of '{unit.unit}'", at)
        if not command.cancelable:
            at = command.written.where("cancelable")
            return self._refuse(unit, f"'{command}' is not cancelable, and a plan gives only commands that are", at)
        if command.can_obey is None or command.obeys_by_target:
            return True
        try:
            if bound(command.can_obey, inputs.ctx)(unit, None, answer.variant):
                return True
        except Exception as error:
            consequence = f"can_obey failed for {unit}, so '{command}' was ruled out"
            inputs.faults.note(command.can_obey.location, consequence, error)
        self.refusals.setdefault(unit, (answer, Rejection("can_obey", command.can_obey, -1)))
        return False

    def _refuse(self, unit: Actor, reason: str, at: Location | None) -> bool:
        self.refusals.setdefault(unit, (reason, at))
        return False
