"""The nodes that compare ports: Switch, and version 3's BlackboardCheck."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import partial

from treeai._tools.importer.library import SUBTREES
from treeai._tools.importer.literals import exact_number, is_inexact, key_in, number_in, starts_with_number
from treeai._tools.importer.node_context import NodeContext
from treeai._tools.importer.scripts import TOLERANCE, negated
from treeai._tools.importer.signatures import Port
from treeai._tools.importer.topics import Topic
from treeai._tools.importer.yaml_nodes import YamlNode, assign, condition, group, unless

_Operand = tuple[str, str | None]  # a port's text, and the key that it points at
_DECIMALS = 6  # that a number has when a Switch reads it as text


def _operands(ctx: NodeContext, *ports: str) -> list[_Operand]:
    return [(text := ctx.text(port), key_in(text, port)) for port in ports]


def _switch(count: int, ctx: NodeContext) -> YamlNode:
    ctx.expect_children(count + 1, count + 1)
    variable, *cases = _operands(ctx, "variable", *(f"case_{n}" for n in range(1, count + 1)))
    key = variable[1]
    tests = [_case(ctx, variable, case) for case in cases]
    for text, other in cases:
        if key and other is None and number_in(text) is None and "number" in ctx.keys.types_of(key):
            message = f"the case '{text}' is text, but '{key}' holds a number. If it is an enum, write its number"
            ctx.warn(Topic.VALUES, message)
    _warn_of_near_matches(ctx, variable, cases)
    children = ctx.children(ctx.skip_as)
    ctx.skips = any(ctx.skipping)
    is_distinct = len({v if number_in(v) is None else number_in(v) for v, other in cases if other is None}) == count
    if key is not None and is_distinct and not _is_mentioned_below(ctx, key):
        guards = [*tests, " and ".join(map(negated, tests))]
        return group("reactive_selector", *(c.under("while", g) for c, g in zip(children, guards, strict=True)))
    # Chosen once a tick, so that a case that changes the variable and then fails does not start another.
    chosen = ctx.add_key("case", "the case that matched, or 0", 0)
    choose = "=" + "".join(f"{number} if {test} else " for number, test in enumerate(tests, 1)) + "0"
    guarded = [child.under("while", f"{chosen} == {n % (count + 1)}") for n, child in enumerate(children, 1)]
    return group("reactive_sequence", assign(chosen, choose), group("reactive_selector", *guarded))


def _case(ctx: NodeContext, one: _Operand, other: _Operand) -> str:
    """Return the test of whether two ports match as text or, from version 4, as numbers."""
    (text, key), (value, second_key) = (one, other) if one[1] else (other, one)
    if key and second_key:
        return _same_keys(ctx, key, second_key)
    number = exact_number(value)
    reads_numbers = ctx.version.major > 3
    if key is None:
        return str(text == value or (reads_numbers and number is not None and number == exact_number(text))).lower()
    name = ctx.read(key)
    if number is None or not math.isfinite(number):
        return f"{name} == {value!r}"
    if ctx.keys.types_of(key) == {"number"}:
        if reads_numbers and ctx.keys.may_be(key, "inexact"):
            return f"{name} != null and round({name}, {_DECIMALS}) == {number}"
        return f"{name} == {number}"
    spellings = sorted(text for text in ctx.keys.texts_of(key) if reads_numbers and exact_number(text) == number)
    return f"{name} in {[number, *dict.fromkeys([value, *spellings])]}"


def _same_keys(ctx: NodeContext, key: str, other: str) -> str:
    """Return the test of whether two keys are equal. One that has no value matches nothing."""
    ctx.keys.is_like(key, other)
    return f"{ctx.read(key)} != null and {ctx.read(key)} == {ctx.read(other)}"


def _warn_of_near_matches(ctx: NodeContext, variable: _Operand, cases: list[_Operand]) -> None:
    def any_inexact(operands: list[_Operand]) -> bool:
        return bool(operands) and any(
            ctx.keys.may_be(key, "inexact") if key else is_inexact(text) for text, key in (variable, *operands)
        )

    if ctx.version.matches_prefixes:
        if any_inexact([(text, key) for text, key in cases if key or starts_with_number(text)]):
            ctx.warn(
                Topic.VALUES,
                "a case matches only its exact value. Before 4.10, BehaviorTree.CPP compares the whole numbers that "
                "the two start with, so that 1, '1st' and 1.5 all match",
            )
    elif ctx.version.major > 3 and variable[1] and any_inexact([(text, key) for text, key in cases if key]):
        message = "two keys match only if they are equal. BehaviorTree.CPP reads their texts as numbers"
        ctx.warn(Topic.VALUES, f"{message}, so that 1 and '01' match")


def _is_mentioned_below(ctx: NodeContext, key: str) -> bool:
    word = re.compile(rf"(?<!\w){re.escape(key.removeprefix('@'))}(?!\w)")
    modelled = ctx.conversion.signatures.by_id
    for element in (element for child in ctx.element.children for element in child.walk()):
        signature = modelled.get(element.attributes.get("ID", element.tag))
        defaults = [f"{port.name} {port.default}" for port in signature.ports.values()] if signature else []
        if element.tag in SUBTREES or word.search(
            " ".join([*element.attributes, *element.attributes.values(), *defaults])
        ):
            return True
    return False


def _blackboard_check(type: str, ctx: NodeContext) -> YamlNode:
    """Convert a BlackboardCheck, which compares in every tick and halts its child on a mismatch."""
    ctx.expect_children(1, 1)
    on_mismatch = ctx.fixed("return_on_mismatch", "FAILURE") or "FAILURE"
    if on_mismatch not in ("FAILURE", "SUCCESS", "RUNNING"):
        message = f"return_on_mismatch is '{on_mismatch}', and not FAILURE, SUCCESS or RUNNING, so a mismatch fails"
        ctx.warn(Topic.VALUES, message)
    operands = _operands(ctx, "value_A", "value_B")
    test = _case(ctx, *operands) if type == "text" else _same_numbers(ctx, type, operands)
    child = ctx.only_child(ctx.skip_as)
    if on_mismatch == "SUCCESS":
        return unless(condition(negated(test)), True, child, always=True)
    guard = condition(test).under("attempts", "forever") if on_mismatch == "RUNNING" else condition(test)
    return group("reactive_sequence", guard, child)


def _same_numbers(ctx: NodeContext, type: str, operands: list[_Operand]) -> str:
    sides: list[str] = []
    has_values: list[str] = []
    for text, key in operands:
        if key is not None:
            ctx.keys.is_a(key, "number")
            sides.append(ctx.read(key))
            has_values.append(f"{sides[-1]} != null")
        elif (value := Port("", "in", type).value(text)) is not None and math.isfinite(value):
            sides.append(str(value).lower())
        else:
            raise ctx.error(f"{ctx.id} cannot compare '{text}'")
    if type == "number":
        return " and ".join([*has_values, f"abs({sides[0]} - {sides[1]}) <= {TOLERANCE}"])
    return " and ".join([*has_values[1:], " == ".join(sides)])


SWITCHES: dict[str, Callable[[NodeContext], YamlNode]] = {f"Switch{n}": partial(_switch, n) for n in range(2, 7)}
BLACKBOARD_CHECKS: dict[str, Callable[[NodeContext], YamlNode]] = {
    "BlackboardCheckInt": partial(_blackboard_check, "integer"),
    "BlackboardCheckDouble": partial(_blackboard_check, "number"),
    "BlackboardCheckBool": partial(_blackboard_check, "boolean"),
    "BlackboardCheckString": partial(_blackboard_check, "text"),
}
