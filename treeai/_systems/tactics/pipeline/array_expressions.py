"""An expression over every pair of units and targets, in NumPy.

A part that depends on the unit alone or the target alone is evaluated by Python, once for each. Only the parts that
mix the two become array operations, and only those whose results are bit for bit Python's. Beside its values, each
array has a mask of the pairs for which Python would raise, which follows the short circuits.
"""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from typing import Any

import numpy

from treeai._core.actors import ORIGIN, Actor, Target, distance, flat_coordinates, given_position, position_of
from treeai._core.runtime import BaseContext
from treeai._language.expressions import functions
from treeai._language.expressions.expression import CheckedExpression

_EXACT = 2**53  # whole numbers up to here are the same as floats
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_CODED = (str, int, bool, type(None))  # with actors, the types whose values can be told apart by a dictionary
_SIDES = frozenset({"unit", "target"})


class NotVectorizable(Exception):
    """The scalar path must do this one."""


@dataclass(frozen=True)
class Array:
    """Gives the values and the error mask, or None, for a slice of the units."""

    compute: Callable[[slice], tuple[Any, Any]]
    whole: bool = False  # every value is a whole number
    bound: int | None = None  # the largest whole number among them; None if all are floats

    def __post_init__(self) -> None:
        if self.bound is not None and self.bound > _EXACT:
            raise NotVectorizable

    def __call__(self, span: slice) -> tuple[Any, Any]:
        return self.compute(span)

    @property
    def dtype(self) -> Any:
        return _dtype(self.whole, self.bound)


def _dtype(whole: bool, bound: int | None) -> Any:
    if not whole or bound is None:
        return numpy.float64
    return numpy.int16 if bound < 2**14 else numpy.int32 if bound < 2**30 else numpy.int64


def _either(*masks: Any) -> Any:
    present = [mask for mask in masks if mask is not None]
    return reduce(operator.or_, present) if present else None


def _apply(function: Callable[..., Any], *parts: Array, whole: bool = False, bound: int | None = None) -> Array:
    def compute(span: slice) -> tuple[Any, Any]:
        values, errors = zip(*[part(span) for part in parts], strict=True)
        return function(*values), _either(*errors)

    return Array(compute, whole, bound)


def _test(function: Callable[..., Any], *parts: Array) -> Array:
    return _apply(function, *parts, whole=True, bound=1)


def _failing(array: Array, where: Array) -> Array:
    def compute(span: slice) -> tuple[Any, Any]:
        (values, errors), (fails, _) = array(span), where(span)
        return values, _either(errors, fails if fails.any() else None)

    return Array(compute, array.whole, array.bound)


def _choose(test: Array, yes: Array, no: Array) -> Array:
    """Only the errors of the side that is taken count."""

    def compute(span: slice) -> tuple[Any, Any]:
        (holds, errors), (a, a_errors), (b, b_errors) = test(span), yes(span), no(span)
        taken = (None if a_errors is None else holds & a_errors, None if b_errors is None else ~holds & b_errors)
        values = (holds & a) | (~holds & b) if a.dtype == bool == b.dtype else numpy.where(holds, a, b)
        return values, _either(errors, *taken)

    bounds = [part.bound for part in (yes, no) if part.bound is not None]
    return Array(compute, yes.whole and no.whole, max(bounds, default=None))


def _truth(array: Array) -> Array:
    return _test(lambda values: values if values.dtype == bool else values != 0, array)


def _arithmetic(op: ast.operator, a: Array, b: Array) -> Array:
    if isinstance(op, ast.Div):
        return _failing(_apply(lambda x, y: numpy.divide(x, y, dtype=numpy.float64), a, b), _test(lambda y: y == 0, b))
    whole, bound = a.whole and b.whole, None
    if a.bound is not None and b.bound is not None:
        bound = a.bound * b.bound if isinstance(op, ast.Mult) else a.bound + b.bound
        bound = max(bound, a.bound, b.bound)
    dtype = _dtype(whole, bound)
    operations: dict[type, Callable[[Any, Any], Any]] = {
        ast.Add: operator.add,
        ast.Sub: operator.sub,
        ast.Mult: operator.mul,
        ast.FloorDiv: operator.floordiv,
        ast.Mod: (lambda x, y: x - x // y * y) if whole else operator.mod,  # NumPy divides far faster than it takes %
    }
    if type(op) not in operations:
        raise NotVectorizable
    operation = operations[type(op)]
    result = _apply(
        lambda x, y: operation(x.astype(dtype, copy=False), y.astype(dtype, copy=False)), a, b, whole=whole, bound=bound
    )
    return _failing(result, _test(lambda y: y == 0, b)) if isinstance(op, ast.FloorDiv | ast.Mod) else result


def _extreme(beats: Callable[[Any, Any], Any], parts: Sequence[Array]) -> Array:
    """As Python's min and max, a later value wins only if it beats the one so far: that settles NaN."""
    bounds = [part.bound for part in parts if part.bound is not None]

    def pick(*values: Any) -> Any:
        return reduce(lambda best, value: numpy.where(beats(value, best), value, best), values)

    return _apply(pick, *parts, whole=all(part.whole for part in parts), bound=max(bounds, default=None))


def _place(thing: Any) -> tuple[float, ...]:
    try:
        return flat_coordinates(thing)
    except ValueError:
        return position_of(thing)


def _distance(p: Any, q: Any) -> Any:
    total = p[..., 0] - q[..., 0]
    total *= total
    for axis in range(1, p.shape[-1]):
        difference = p[..., axis] - q[..., axis]
        difference *= difference
        total += difference
    return numpy.sqrt(total, out=total)


def _chebyshev(p: Any, q: Any) -> Any:
    return reduce(numpy.maximum, (abs(p[..., axis] - q[..., axis]) for axis in range(p.shape[-1])))


def _manhattan(p: Any, q: Any) -> Any:
    return reduce(operator.add, (abs(p[..., axis] - q[..., axis]) for axis in range(p.shape[-1])))


_METRICS = ((distance, _distance), (functions.chebyshev, _chebyshev), (functions.manhattan, _manhattan))


class Vectorizer:
    """Turns the parts of one expression into arrays over some units and targets."""

    def __init__(
        self,
        expression: CheckedExpression,
        ctx: BaseContext,
        units: Sequence[Actor],
        targets: Sequence[Any],
        variant: int,
    ) -> None:
        if not expression.is_pure:
            raise NotVectorizable
        self.expression, self.ctx, self.units, self.targets, self.variant = expression, ctx, units, targets, variant

    def sides(self, node: ast.expr) -> frozenset[str]:
        return _SIDES & self.expression.names_in[node]

    def mixes(self, node: ast.expr) -> bool:
        return self.sides(node) == _SIDES

    def truth(self, node: ast.expr | None = None) -> Array:
        node = node or self.expression.tree
        if not self.mixes(node):
            values, errors = self.column(node, bool, False)
            return self.spread(node, numpy.array(values), errors, whole=True, bound=1)
        match node:
            case ast.UnaryOp(ast.Not(), operand):
                return _test(operator.invert, self.truth(operand))
            case ast.BoolOp(joiner, values):
                return _join(joiner, [self.truth(value) for value in values])
            case ast.IfExp(test, body, otherwise):
                return _choose(self.truth(test), self.truth(body), self.truth(otherwise))
        return _truth(self.number(node))

    def number(self, node: ast.expr | None = None) -> Array:
        if node is None:
            return _apply(lambda values: values.astype(numpy.float64, copy=False), self.number(self.expression.tree))
        if not self.mixes(node):
            return self.numbers(node)
        match node:
            case ast.BinOp(left, ast.Pow(), ast.Constant(2 as exponent)) if type(exponent) is int:
                return _arithmetic(ast.Mult(), *[self.number(left)] * 2)
            case ast.BinOp(left, op, right):
                return _arithmetic(op, self.number(left), self.number(right))
            case ast.UnaryOp(ast.Not()):
                return self.truth(node)
            case ast.UnaryOp(sign, operand):
                return self.signed(operator.neg if isinstance(sign, ast.USub) else operator.pos, operand)
            case ast.BoolOp(joiner, values):
                return _join(joiner, [self.number(value) for value in values])
            case ast.IfExp(test, body, otherwise):
                return _choose(self.truth(test), self.number(body), self.number(otherwise))
            case ast.Compare(left, ops, others):
                sides = zip([left, *others], ops, others, strict=False)
                return _join(ast.And(), [self.compare(*comparison) for comparison in sides])
            case ast.Call(ast.Name(name), arguments):
                return self.call(self.expression.functions[name].call, arguments)
        raise NotVectorizable

    def signed(self, function: Callable[[Any], Any], operand: ast.expr) -> Array:
        array = self.number(operand)
        return _apply(
            lambda x: function(x.astype(array.dtype, copy=False)), array, whole=array.whole, bound=array.bound
        )

    def call(self, function: Callable[..., Any], arguments: list[ast.expr]) -> Array:
        if metric := next((metric for plain, metric in _METRICS if function is plain), None):
            return self.distance(metric, *arguments)
        if function is functions.lerp:
            a, b, share = map(self.number, arguments)
            return _arithmetic(ast.Add(), a, _arithmetic(ast.Mult(), _arithmetic(ast.Sub(), b, a), share))
        if function is functions.absolute:
            return self.signed(numpy.abs, arguments[0])
        if function in (functions.smallest, functions.largest) and len(arguments) > 1:
            return _extreme(
                operator.lt if function is functions.smallest else operator.gt, list(map(self.number, arguments))
            )
        if function is functions.clamp:
            number, low, high = map(self.number, arguments)
            return _extreme(operator.gt, [low, _extreme(operator.lt, [number, high])])
        if function is functions.sqrt:
            number = self.number(arguments[0])
            return _failing(
                _apply(lambda x: numpy.sqrt(x, dtype=numpy.float64), number), _test(lambda x: x < 0, number)
            )
        raise NotVectorizable

    def distance(self, metric: Callable[[Any, Any], Any], a: ast.expr, b: ast.expr) -> Array:
        if self.mixes(a) or self.mixes(b):
            raise NotVectorizable
        columns = [self.column(node, _place, ORIGIN) for node in (a, b)]
        is_flat = all(set(map(len, positions)) == {2} for positions, _ in columns)
        points = []
        for node, (positions, errors) in zip((a, b), columns, strict=True):
            coordinates = chain.from_iterable(positions if is_flat else ((*p, 0.0)[:3] for p in positions))
            table = numpy.asfortranarray(numpy.fromiter(coordinates, float).reshape(len(positions), -1))
            points.append(self.spread(node, table, errors))
        return _apply(metric, *points)

    def compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Array:
        if type(op) not in _COMPARISONS:
            raise NotVectorizable
        try:
            return _test(_COMPARISONS[type(op)], self.number(left), self.number(right))
        except NotVectorizable:
            if not isinstance(op, ast.Eq | ast.NotEq) or self.mixes(left) or self.mixes(right):
                raise
        codes: dict[Any, int] = {}
        return _test(_COMPARISONS[type(op)], self.coded(left, codes), self.coded(right, codes))

    def coded(self, node: ast.expr, codes: dict[Any, int]) -> Array:
        """Names and actors as numbers that are equal just where they are."""
        values, errors = self.column(node, None, None)
        values = [v.actor if isinstance(v, Target) and v.actor and given_position(v) is None else v for v in values]
        if not all(kind in _CODED or issubclass(kind, Actor) for kind in set(map(type, values))):
            raise NotVectorizable
        return self.spread(node, numpy.array([codes.setdefault(value, len(codes)) for value in values]), errors)

    def numbers(self, node: ast.expr) -> Array:
        values, errors = self.column(node, None, 0)
        types = set(map(type, values))
        if not types <= {bool, int, float}:
            raise NotVectorizable
        whole = float not in types
        bound = (
            None
            if types == {float}
            else max(map(abs, values if whole else [v for v in values if type(v) is not float]))
        )
        if bound is not None and bound > _EXACT:
            raise NotVectorizable
        return self.spread(node, numpy.array(values, dtype=_dtype(whole, bound)), errors, whole, bound)

    def column(self, node: ast.expr, convert: Callable[[Any], Any] | None, blank: Any) -> tuple[list[Any], list[int]]:
        """A part's value for each unit, for each target, or just once; and where it raised."""
        sides = self.sides(node)
        evaluate = self.expression.compiled(node)
        ctx = self.ctx
        variant = self.variant
        things = self.units if "unit" in sides else self.targets if sides else [None]
        is_thing = isinstance(node, ast.Name) and sides
        with suppress(Exception):  # the part is pure, so it is safe to try again, one at a time
            values = list(things) if is_thing else [evaluate(ctx, thing, thing, variant) for thing in things]
            return values if convert is None else list(map(convert, values)), []
        values, errors = [], []
        for thing in things:
            try:
                value = evaluate(ctx, thing, thing, variant)
                values.append(value if convert is None else convert(value))
            except Exception:
                errors.append(len(values))
                values.append(blank)
        return values, errors

    def spread(
        self, node: ast.expr, values: Any, errors: list[int], whole: bool = False, bound: int | None = None
    ) -> Array:
        mask = numpy.isin(numpy.arange(len(values)), errors) if errors else None
        if "unit" in self.sides(node):
            return Array(lambda span: (values[span, None], None if mask is None else mask[span, None]), whole, bound)
        row = (values[None], None if mask is None else mask[None])
        return Array(lambda span: row, whole, bound)


def _join(joiner: ast.boolop, parts: list[Array]) -> Array:
    """`and` and `or` give one of their operands."""

    def step(rest: Array, first: Array) -> Array:
        def compute(span: slice) -> tuple[Any, Any]:
            once = first(span)  # it is both the test and a result
            known = Array(lambda _: once)
            return _choose(_truth(known), *((rest, known) if isinstance(joiner, ast.And) else (known, rest)))(span)

        shape = _choose(first, first, rest)
        return Array(compute, shape.whole, shape.bound)

    return reduce(step, reversed(parts))
