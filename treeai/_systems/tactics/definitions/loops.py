"""Pure rules, written out inside a loop over many units, targets or points.

A loop only ever gives the answer of rules that raise nothing. If one raises, the caller asks the rules one at a time,
which is sound because they are pure, and reports the fault with its place.
"""

from __future__ import annotations

import ast
import math
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from treeai._core.actors import coordinates, distance, flat_coordinates, fold
from treeai._language.expressions import functions
from treeai._language.expressions.expression import CheckedExpression, Translator
from treeai._language.expressions.python import compile_python, parse_python

_FILE = "<loop>"
_AXES = "xyz"
_HELPERS = {
    "float": float,
    "int": int,
    "type": type,
    "len": len,
    "enumerate": enumerate,
    "sqrt": math.sqrt,
    "isnan": math.isnan,
    "coordinates": coordinates,
    "flat_coordinates": flat_coordinates,
}
# What `flat_coordinates` and `coordinates` do for most actors and targets, without the call.
_READ_FLAT = (
    "{0}x, {0}y = {1}._raw_position",
    "if not type({0}x) is type({0}y) is float or ({0}x + {0}y) * 0.0:",  # which is NaN, and true, unless finite
    "    {0}x, {0}y = flat_coordinates({1})",
)
_READ_SOLID = (
    "{0}x, {0}y, {0}z = raw if len(raw := (*{1}._raw_position,)) == 3 else (*raw, 0.0)",
    "if not type({0}x) is type({0}y) is type({0}z) is float or ({0}x + {0}y + {0}z) * 0.0:",
    "    {0}x, {0}y, {0}z = coordinates({1})",
)


class Source(ast.NodeTransformer):
    """The text of one function, in which names stand for the rules' parts. Those are grafted in as syntax trees.

    Attributes:
        is_flat: Whether it takes all positions to have two coordinates, and raises for one that has three.
        reads_places: Whether it reads any coordinates.
    """

    def __init__(self, is_flat: bool) -> None:
        self.is_flat = is_flat
        self.reads_places = False
        self.namespace: dict[str, Any] = dict(_HELPERS)
        self._trees: dict[str, ast.expr] = {}

    def graft(self, tree: ast.expr) -> str:
        name = f"part{len(self._trees)}"
        self._trees[name] = tree
        return name

    def constant(self, value: object) -> str:
        name = f"constant{len(self.namespace)}"
        self.namespace[name] = value
        return name

    def rule(self, rule: CheckedExpression) -> str:
        return self.graft(Inlining(rule, self).translate(rule.tree))

    def axes(self, stem: str) -> list[str]:
        """The variables that hold one place's coordinates."""
        self.reads_places = True
        return [stem + axis for axis in _AXES[: 2 if self.is_flat else 3]]

    def read_place(self, stem: str, thing: str, is_actor: bool) -> list[str]:
        """The lines that set those variables. `is_actor` says that `thing` is an actor or a target."""
        axes = ", ".join(self.axes(stem))
        if is_actor:
            return [line.format(stem, thing) for line in (_READ_FLAT if self.is_flat else _READ_SOLID)]
        return [f"{axes} = {'flat_' * self.is_flat}coordinates({thing})"]

    def distance(self, first: str, second: str) -> str:
        """`distance` between two places that have been read, to the last bit."""
        pairs = zip(self.axes(first), self.axes(second), strict=True)
        return f"sqrt({' + '.join(f'(gap := {a} - {b}) * gap' for a, b in pairs)})"

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self._trees.get(node.id, node)

    def function(self, text: str) -> Callable[..., Any]:
        """Compile the text, which defines `loop`."""
        exec(compile_python(ast.fix_missing_locations(self.visit(parse_python(text))), _FILE), self.namespace)
        return self.namespace.pop("loop")  # type: ignore[no-any-return]


def indented(lines: Sequence[str], depth: int) -> str:
    """Lines for a place in a template that is already at that depth."""
    return ("\n" + "    " * depth).join(lines) or "pass"


def code(text: str) -> ast.expr:
    tree: ast.expr = parse_python(text, "eval").body
    return tree


def conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    """The parts of a condition that must all hold, in the order in which they are asked."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for value in node.values:
            yield from conjuncts(value)
    else:
        yield node


class Inlining(Translator):
    """Translates a rule without the calls that its most common parts would make."""

    def __init__(self, rule: CheckedExpression, source: Source) -> None:
        super().__init__(rule, "c.blackboard")
        self.rule = rule
        self.source = source
        source.namespace |= rule.namespace

    def translate(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Call(ast.Name(function), [ast.Name(name) as thing, ast.Constant(str(tag))]) if self.functions[
                function
            ].call is functions.has_tag and self.is_actor(name):
                tags = ast.Attribute(self.translate(thing), "tags", ast.Load())
                return ast.Compare(ast.Constant(fold(tag)), [ast.In()], [ast.Attribute(tags, "_queries", ast.Load())])
        return super().translate(node)

    def is_distance(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Call) and self.functions[node.func.id].call is distance  # type: ignore[attr-defined]

    def is_thing(self, node: ast.expr) -> bool:
        """Whether a part is the name of an actor or a target."""
        return isinstance(node, ast.Name) and self.is_actor(node.id)


class Loop:
    """A function that `write` gives the text of. It is written for flat positions, and for any once that has raised."""

    __slots__ = ("_flat", "_solid", "_write")

    def __init__(self, write: Callable[[Source], str]) -> None:
        source = Source(is_flat=True)
        self._flat = source.function(write(source))
        self._solid: Callable[..., Any] | None = None
        self._write = write if source.reads_places else None

    def run(self, *arguments: Any) -> Any:
        """The function's result, or None if a rule raised."""
        try:
            return self._flat(*arguments)
        except Exception as error:  # rules call the game's code, which may raise anything
            _check_writing(error)
        if self._write is None:
            return None
        if self._solid is None:
            source = Source(is_flat=False)
            self._solid = source.function(self._write(source))
        try:
            return self._solid(*arguments)
        except Exception as error:
            _check_writing(error)
        return None


def _check_writing(error: Exception) -> None:
    if isinstance(error, NameError) and traceback.extract_tb(error.__traceback__)[-1].filename == _FILE:
        raise error  # no rule can cause this, so the function was written wrongly


def sieve(rule: CheckedExpression) -> Loop | None:
    """A loop that takes a context and candidates, and gives those for which a rule holds. None if that is impure."""
    kept = vars(rule)  # so that it lasts as long as the assets do
    if "sieve" not in kept:
        kept["sieve"] = Loop(partial(_write_sieve, rule)) if rule.is_pure else None
    return kept["sieve"]  # type: ignore[no-any-return]


def _write_sieve(rule: CheckedExpression, source: Source) -> str:
    one = f"_sees_{rule.sees[0]}"
    return f"def loop(c, candidates): return [{one} for {one} in candidates if {source.rule(rule)}]"
