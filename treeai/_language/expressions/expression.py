"""Checked expressions, and their translation to Python."""

from __future__ import annotations

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from treeai._core.diagnostics import Location
from treeai._core.runtime import BaseContext
from treeai._language.expressions import operations
from treeai._language.expressions.comprehensions import Meter
from treeai._language.expressions.python import compile_python

ACTOR_NAMES = frozenset({"self", "context", "unit", "target", "candidate"})
SOURCE = "__source__"  # among an expression's globals, its text and location for the profiler
_GUARDS: Mapping[type, str] = {ast.Add: "add", ast.Mult: "multiply", ast.Mod: "modulo", ast.Pow: "power"}
_HELPERS = {f"_{name}": getattr(operations, name) for name in (*_GUARDS.values(), "attribute", "bounded")}
INPUTS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.ListComp)  # the parts whose values explanations show
_FROM_CONTEXT = {"self": "actor", "context": "actor", "event": "event", "time": "_runtime.time", "dt": "_runtime.dt"}


@dataclass(frozen=True)
class Function:
    """A function that expressions can call. A pure one depends on its arguments alone and changes nothing."""

    call: Callable[..., Any]
    fewest: int
    most: float
    takes_context: bool
    pure: bool


class Expression(ABC):
    """An expression from an asset. Call it with a context, and then a value for each name that it `Sees`.

    Attributes:
        text: The expression, as it was written.
        location: Where it was written.
    """

    text: str
    location: Location

    @abstractmethod
    def __call__(self, ctx: BaseContext, *values: Any) -> Any: ...

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Expression {self.text}>"


class CheckedExpression(Expression):
    """An expression with its checked syntax tree, which the compilers translate."""

    def __init__(
        self, text: str, location: Location, tree: ast.expr, sees: tuple[str, ...], functions: Mapping[str, Function]
    ) -> None:
        self.text = text
        self.location = location
        self.tree = tree
        self.sees = sees
        self.functions = functions
        self._compiled: dict[ast.expr, Callable[..., Any]] = {}

    def __call__(self, ctx: BaseContext, *values: Any) -> Any:
        return self.evaluate(ctx, *values)

    @cached_property
    def evaluate(self) -> Callable[..., Any]:
        """The whole expression as a Python function."""
        return self.compiled(self.tree)

    @cached_property
    def is_pure(self) -> bool:
        return is_pure(self.tree, self.functions)

    @cached_property
    def passes_context(self) -> bool:
        """Whether it gives the context to a function, which may then read any key, or the event."""
        return any(function.takes_context for function in self.functions.values())

    @cached_property
    def names_in(self) -> dict[ast.AST, frozenset[str]]:
        """The names in each part of the expression."""
        names: dict[ast.AST, frozenset[str]] = {}
        for part in reversed(list(ast.walk(self.tree))):  # children first
            own = [part.id] if isinstance(part, ast.Name) else []
            names[part] = frozenset(own).union(*(names[child] for child in ast.iter_child_nodes(part)))
        return names

    @property
    def namespace(self) -> dict[str, Any]:
        """The globals that a translation of the expression needs."""
        functions = {f"_call_{name}": getattr(one.call, "plain", one.call) for name, one in self.functions.items()}
        return {"__builtins__": {}, **_HELPERS, "_Meter": Meter, **functions, SOURCE: (self.text, self.location)}

    def translate(self, blackboard: str, part: ast.expr | None = None) -> ast.expr:
        """As Python, where `c` is the context and the dotted name `blackboard` is its blackboard."""
        return Translator(self, blackboard).translate(part or self.tree)

    def compiled(self, part: ast.expr) -> Callable[..., Any]:
        """One part as a Python function, which takes what the whole does."""
        if part not in self._compiled:
            names = [ast.arg(name) for name in ("c", *(f"_sees_{name}" for name in self.sees))]
            signature = ast.arguments(posonlyargs=[], args=names, kwonlyargs=[], kw_defaults=[], defaults=[])
            tree = ast.Expression(ast.Lambda(signature, self.translate("c.blackboard", part)))
            code = compile_python(ast.fix_missing_locations(tree), f"<expression at {self.location}>")
            self._compiled[part] = eval(code, self.namespace)
        return self._compiled[part]

    def readings(self, ctx: BaseContext, *values: Any) -> dict[str, Any]:
        """The current values of the expression's inputs, found without side effects."""
        found = {}
        for text, read in self._inputs.items():
            with suppress(Exception):  # an input behind a short circuit need not exist
                found[text] = read(ctx, *values)
        return found

    @cached_property
    def _inputs(self) -> dict[str, Callable[..., Any]]:
        return {ast.unparse(part): self.compiled(part) for part in _inputs(self.tree, self.functions)}


def is_pure(part: ast.expr, functions: Mapping[str, Function]) -> bool:
    calls = (node.func for node in ast.walk(part) if isinstance(node, ast.Call))
    return all(isinstance(name, ast.Name) and functions[name.id].pure for name in calls)


def _inputs(part: ast.expr, functions: Mapping[str, Function]) -> Iterator[ast.expr]:
    if isinstance(part, INPUTS):
        if is_pure(part, functions) and not (isinstance(part, ast.Name) and part.id in ACTOR_NAMES):
            yield part
        return
    for child in ast.iter_child_nodes(part):
        if isinstance(child, ast.expr):
            yield from _inputs(child, functions)


def _dotted(path: str) -> ast.expr:
    first, *rest = path.split(".")
    node: ast.expr = ast.Name(first, ast.Load())
    for name in rest:
        node = ast.Attribute(node, name, ast.Load())
    return node


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_dotted(name), list(arguments), [])


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and not isinstance(node.value, str)


def _is_float(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) is float


class Translator:
    """Builds new nodes only: the checked tree is shared, and a user's text becomes nothing but constants."""

    def __init__(self, expression: CheckedExpression, blackboard: str) -> None:
        self.expression = expression
        self.sees = expression.sees
        self.functions = expression.functions
        self.blackboard = blackboard

    def translate(self, node: ast.expr) -> ast.expr:
        go = self.translate
        match node:
            case ast.Constant(value):
                return ast.Constant(value)
            case ast.Name(name):
                return self.name(name)
            case ast.Attribute(ast.Name("shared"), key):
                return ast.Subscript(_dotted("c._runtime.shared"), ast.Constant(key), ast.Load())
            case ast.Attribute(ast.Name(name), key) if self.is_actor(name):
                return ast.Attribute(self.name(name), key, ast.Load())
            case ast.Attribute(ast.Attribute(ast.Name(name), "position") as place, "x" | "y" as axis) if self.is_actor(
                name
            ):
                return ast.Subscript(go(place), ast.Constant("xy".index(axis)), ast.Load())
            case ast.Attribute(owner, key):
                return _call("_attribute", go(owner), ast.Constant(key))
            case ast.Subscript(owner, index):
                return ast.Subscript(go(owner), go(index), ast.Load())
            case ast.Slice(lower, upper, step):
                return ast.Slice(*(bound and go(bound) for bound in (lower, upper, step)))
            case ast.List(elements):
                built = ast.List([go(element) for element in elements], ast.Load())
                return built if all(isinstance(e, ast.Constant) for e in elements) else _call("_bounded", built)
            case ast.BinOp(left, op, right):
                harmless = isinstance(op, ast.Add) and (_is_number(left) or _is_number(right))
                harmless |= isinstance(op, ast.Mult) and (_is_float(left) or _is_float(right))
                if type(op) in _GUARDS and not harmless:
                    return _call(f"_{_GUARDS[type(op)]}", go(left), go(right))
                return ast.BinOp(go(left), op, go(right))
            case ast.UnaryOp(sign, operand):
                return ast.UnaryOp(sign, go(operand))
            case ast.BoolOp(joiner, values):
                return ast.BoolOp(joiner, [go(value) for value in values])
            case ast.Compare(
                ast.Name() | ast.Attribute() as left, [ast.Eq() | ast.NotEq() as op], [ast.Constant(None)]
            ):
                is_ = ast.Is() if isinstance(op, ast.Eq) else ast.IsNot()  # a position's `==` is a call into Python
                return ast.Compare(go(left), [is_], [ast.Constant(None)])
            case ast.Compare(left, comparisons, others):
                return ast.Compare(go(left), comparisons, [go(other) for other in others])
            case ast.IfExp(test, body, otherwise):
                return ast.IfExp(go(test), go(body), go(otherwise))
            case ast.Call(ast.Name(name), arguments):
                context = [_dotted("c")] if self.functions[name].takes_context else []
                return _call(f"_call_{name}", *context, *map(go, arguments))
            case ast.ListComp():
                signature = ast.arguments([], [ast.arg("_meter")], None, [], [], None, [])
                return ast.Call(ast.Lambda(signature, _InLoop(self, ()).loop(node)), [_call("_Meter")], [])
        raise AssertionError(f"the checker let {ast.dump(node)} through")

    def is_actor(self, name: str) -> bool:
        return name in ACTOR_NAMES and (name in self.sees or name in _FROM_CONTEXT)

    def name(self, name: str) -> ast.expr:
        if name in self.sees:
            return _dotted(f"_sees_{name}")
        if name in _FROM_CONTEXT:
            return _dotted(f"c.{_FROM_CONTEXT[name]}")
        return ast.Subscript(_dotted(self.blackboard), ast.Constant(name), ast.Load())


class _InLoop(Translator):
    """Translates a comprehension for any other translator, which is asked only about the names from outside it."""

    def __init__(self, outer: Translator, variables: tuple[str, ...]) -> None:
        super().__init__(outer.expression, outer.blackboard)
        self._outer = outer
        self._variables = variables
        self._measured: set[ast.AST] = set()

    def loop(self, node: ast.ListComp) -> ast.expr:
        [clause] = node.generators
        assert isinstance(clause.target, ast.Name)
        inner = _InLoop(self._outer, (*self._variables, clause.target.id))
        parts = [part for top in (node.elt, *clause.ifs) for part in ast.walk(top) if isinstance(part, ast.expr)]
        inner._measured = {costly for part in parts for costly in _costly_parts(part)}
        items = _call("_meter.each", self.translate(clause.iter), ast.Constant(len(parts)))
        variable = ast.Name(f"_each_{clause.target.id}", ast.Store())
        clauses = [ast.comprehension(variable, items, list(map(inner.translate, clause.ifs)), 0)]
        return _call("_bounded", ast.ListComp(inner.translate(node.elt), clauses))

    def translate(self, node: ast.expr) -> ast.expr:
        tree = self.loop(node) if isinstance(node, ast.ListComp) else super().translate(node)
        return _call("_meter.use", tree) if node in self._measured and not _is_number(node) else tree

    def name(self, name: str) -> ast.expr:
        return _dotted(f"_each_{name}") if name in self._variables else self._outer.name(name)


def _costly_parts(node: ast.expr) -> list[ast.expr]:
    """The values whose size says how long one operation takes: its operands, or its result."""
    match node:
        case ast.Call(ast.Name(name), arguments) if name != "len":
            return arguments
        case ast.Compare(left, operators, others):
            is_search = any(isinstance(operator, ast.In | ast.NotIn) for operator in operators)
            return [left, *others] if is_search or not all(map(_is_number, others)) else []
        case ast.BinOp(_, ast.Add() | ast.Mult()) | ast.Subscript(_, ast.Slice()) | ast.List() | ast.ListComp():
            return [node]
    return []
